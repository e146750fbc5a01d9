"""The calls that need no prompt during a run: those of Podium's helpers that run no project code, and their inbox."""

import re
import shlex
from itertools import pairwise
from pathlib import Path

from podium.hosts.claude.payload import Answer, Payload
from podium.hosts.claude.session import Marker, Session
from podium.hosts.claude.shell_text import PLAIN_JOINT, PLAIN_WORD, simple_commands
from podium.model.places import INBOX, SCRIPT, launcher
lazy from podium.engine.live import opened
lazy from podium.hosts.claude.client import repo_of

_FOR_THE_LEAD = ("team", "tell", "next", "status", "pause", "resume")
_IN_INBOX = re.compile(rf"{re.escape(INBOX)}/[\w-][\w.-]*")


def allow(payload: Payload, session: Session) -> Answer | None:
    if payload.tool == "Write" and payload.from_lead:
        path = Path(payload.cwd, payload.input.get("file_path", ""))
        is_ours = path.parent.name == INBOX and path.resolve().parent == payload.cwd.resolve() / INBOX
    elif payload.tool == "Read" and not payload.from_lead:
        # Git's directory is outside a session that was started in a subfolder or a linked worktree.
        path, marker = Path(payload.cwd, payload.input.get("file_path", "")).resolve(), session.marker()
        is_ours = path.name.endswith(".rest.md") and bool(marker and Path(marker.common, "podium") in path.parents)
    else:
        command = payload.input.get("command", "")
        parts = simple_commands(command, PLAIN_WORD, PLAIN_JOINT) if "/podium" in command else []
        is_ours = bool(parts) and all(_is_helper(shlex.split(part), payload.from_lead) for part in parts)
    if (
        is_ours
        and re.search(r"/podium\S? (?:tell|resume)\b", payload.input.get("command", ""))
        and _lacks_word(session.marker())
    ):
        return payload.decide("ask", "Podium is waiting for your own answer, and you have typed none since it asked.")
    return payload.decide("allow", "Podium's own helper") if is_ours else None


def _lacks_word(marker: Marker | None) -> bool:
    """Whether the run waits for the user, who has not spoken since. The lead must not answer in their place."""
    if not marker:
        return False
    with opened(repo_of(marker), marker.run) as live:
        asked = [hold for hold in live.holds() if hold.wants != "a resume" and hold.id in live.run.announced]
        return bool(asked) and not live.run.interjected


def _is_helper(words: list[str], from_lead: bool) -> bool:
    program, *rest = words[1:] if words[0] == "sh" and words[1:] else words
    if program not in (str(launcher()), str(SCRIPT)) or not rest:
        return False
    # Any other file would reach the agents without passing the user's rules for reading.
    files = [word for before, word in pairwise(rest) if before == "--file"]
    if any(word.startswith("--file=") for word in rest) or not all(map(_IN_INBOX.fullmatch, files)):
        return False
    return rest[0] in _FOR_THE_LEAD if from_lead else rest[:2] == ["team", "search_document"]
