"""Open a run's worktrees to the session, so that the user's rules apply there as they do in the project.

Only an answer to a permission request can add a working directory. So the lead writes a file under git's directory,
which the client asks about whatever its rules allow, and the hook's answer to that one request adds the folder.
"""

from pathlib import Path
from typing import Any

from podium.engine import worktrees
from podium.engine.live import Live
from podium.hosts.claude import path_rules
from podium.hosts.claude.payload import Answer, Payload
from podium.hosts.claude.session import Session

_NEVER_ASKING = ("auto", "bypassPermissions", "dontAsk")


def key(live: Live) -> Path:
    """One for each session, since that is how long the folder stays open."""
    owner = live.run.owner
    return live.folder / f"{live.run.id}.open.{f'{owner.pid}-{owner.session[:4]}' if owner else 0}"


def is_due(live: Live, payload: Payload, dispatch: list[dict[str, Any]]) -> bool:
    in_worktree = any(call["cwd"] not in (None, live.run.spec.root) for call in dispatch)
    return in_worktree and payload.mode not in _NEVER_ASKING and key(live).name not in live.run.announced


def grant(payload: Payload, live: Live, session: Session) -> Answer | None:
    if payload.tool != "Write" or payload.input.get("file_path") != str(key(live)):
        return None
    folder = worktrees.folder_of(live.run)
    updates: list[dict[str, Any]] = [{"type": "addDirectories", "directories": [str(folder)]}]
    for rule in path_rules.restrictions(live.repo.root):
        copy = {"toolName": rule.tool, "ruleContent": f"/{folder}/*/{rule.pattern}"}
        updates.append({"type": "addRules", "behavior": rule.decision, "rules": [copy]})
    return payload.permit(behavior="allow", updatedPermissions=[one | {"destination": "session"} for one in updates])
