"""The one exception that is shown without a traceback."""


class UserError(Exception):
    """An expected failure. Its message names the cause and the next step."""


def explained(error: UserError | OSError) -> str:
    """The system's refusals are expected too, but name no next step."""
    if not (isinstance(error, OSError) and error.strerror):
        return str(error)
    return f"{error.strerror}{f': {error.filename}' if error.filename else ''}. Fix that, then retry."
