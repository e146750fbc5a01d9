"""The one exception that is shown without a traceback."""


class UserError(Exception):
    """An expected failure. Its message names the cause and the next step."""
