"""The calls that need no prompt during a run: Podium's team helpers, which run no project code, and their inbox."""

import re
import shlex
from itertools import pairwise
from pathlib import Path

from podium.hosts.claude.payload import Answer, Payload
from podium.hosts.claude.shell_text import PLAIN_JOINT, PLAIN_WORD, simple_commands
from podium.model.places import INBOX, PLUGIN_ROOT, launcher

_IN_INBOX = re.compile(rf"{re.escape(INBOX)}/[\w-][\w.-]*")


def allow(payload: Payload) -> Answer | None:
    if payload.tool == "Write" and payload.from_lead:
        path = Path(payload.cwd, payload.input.get("file_path", ""))
        is_ours = path.parent.name == INBOX and path.resolve().parent == payload.cwd.resolve() / INBOX
    else:
        command = payload.input.get("command", "")
        parts = simple_commands(command, PLAIN_WORD, PLAIN_JOINT) if " team " in command else []
        is_ours = bool(parts) and all(_is_team_helper(shlex.split(part), payload.from_lead) for part in parts)
    return payload.decide("allow", "Podium's own helper") if is_ours else None


def _is_team_helper(words: list[str], from_lead: bool) -> bool:
    program, *rest = words[1:] if words[0] == "sh" and words[1:] else words
    if program not in (str(launcher()), str(PLUGIN_ROOT / "scripts/podium")) or rest[:1] != ["team"] or not rest[1:]:
        return False
    # Any other file would reach the agents without passing the user's rules for reading.
    files = [word for before, word in pairwise(rest) if before == "--file"]
    if any(word.startswith("--file=") for word in rest) or not all(map(_IN_INBOX.fullmatch, files)):
        return False
    return from_lead or rest[1] == "search_document"
