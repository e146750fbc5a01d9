"""What the user's words mean to a run that has asked them something."""

import re

from podium.model.errors import UserError
from podium.workflows.actions import Hold

_POLITE = r"\W*(?:{})(?:\W+(?:please|thanks))?[^\w?]*"
_YES = re.compile(_POLITE.format("y|yes|ok|okay|sure|go|go ahead|approved?|lgtm|looks good"), re.IGNORECASE)
_NO = re.compile(_POLITE.format("n|no"), re.IGNORECASE)
# A question's default may be "no", so "yes" is an answer like any other.
_DEFAULTS = re.compile(_POLITE.format("(?:(?:use|take) the )?defaults?|ok|okay|go ahead"), re.IGNORECASE)


def plain_answer(hold: Hold, text: str) -> bool | None:
    """The hold's result, if the words are no more than that. Otherwise they are for the agents."""
    if hold.wants == "an answer":
        return True if _DEFAULTS.fullmatch(text) else None
    if hold.wants == "approval" and _NO.fullmatch(text):
        raise UserError("Say what to change in the plan, or end the run with `/podium cancel`.")
    return True if _YES.fullmatch(text) else False if _NO.fullmatch(text) else None
