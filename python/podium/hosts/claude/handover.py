"""Agents see nothing of the conversation, so a task that leans on it has to be handed over first."""

import re

from podium.hosts.claude.payload import Payload
from podium.model.events import Spec
from podium.model.places import INBOX, launcher

_ELSEWHERE = re.compile(r"#\d|https?://|\b[A-Z]{2,}-\d|\b(?i:issue|ticket|screenshot|image|picture|attached)")


def request(payload: Payload, spec: Spec) -> str:
    """What to tell the lead as a run starts, if anything."""
    words = spec.assignment.target.goal if spec.assignment else spec.task
    if not (_ELSEWHERE.search(words) or _has_history(payload)):
        return ""
    return (
        "Podium: the agents get only the command's own words. If those rest on this conversation, an issue, a link, "
        f"or an image or file that the user supplied, hand that over first: Write it to {INBOX}/words, and run "
        f"`{launcher()} tell --file {INBOX}/words` first, and in the same message make any calls below. Give the goal, "
        "the decisions and the non-goals, in the user's words where you can, and nothing that they did not settle. "
        "Fetch and quote an issue. For an image or file give its path, if it has one, and what it shows.\n"
    )


def _has_history(payload: Payload) -> bool:
    if not payload.transcript.is_file():
        return False
    with payload.transcript.open("rb") as lines:
        return any(b'"type":"assistant"' in line for line in lines)
