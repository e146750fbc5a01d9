"""Starting and taking over runs on behalf of the client that this process belongs to."""

import os
from collections.abc import Mapping
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from podium.engine.journal import Journal
from podium.engine.live import Live, opened
from podium.engine.ownership import require_free
from podium.git.repo import Repo
from podium.hosts.claude.session import Marker, Session
from podium.model.events import Owned, Owner, Teams
lazy from podium.engine.start import start

TEAMS_VARIABLE = "CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS"


def teams(env: Mapping[str, str] = os.environ) -> Teams:
    value = env.get(TEAMS_VARIABLE, "").strip().lower()
    if value in ("1", "true", "yes", "on"):
        return Teams(True, f"Agent Teams feature is available ({TEAMS_VARIABLE}={value})")
    return Teams(False, f"Agent Teams feature is not available (set {TEAMS_VARIABLE}=1 and restart Claude Code)")


def is_headless() -> bool:
    return os.environ.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk")


def has_teammates(live: Live) -> bool:
    """A headless client makes a plain subagent of a named one."""
    return live.run.mode == "team" and teams().available and not is_headless()


def owner_of(session: Session | None) -> Owner | None:
    return Owner(session.pid, session.id) if session else None


def marker_of(live: Live) -> Marker:
    return Marker(str(live.repo.root), str(live.repo.common), live.run.id)


def repo_of(marker: Marker) -> Repo:
    return Repo(Path(marker.root), Path(marker.common))


def begin(directory: Path, command: str, arguments: str, session: Session | None) -> tuple[Repo, str]:
    repo, id = start(directory, command, arguments, teams(), owner_of(session))
    _mark(session, Marker(str(repo.root), str(repo.common), id))
    return repo, id


def open_run(
    directory: Path, session: Session | None, id: str | None = None, *, ended: bool = False
) -> AbstractContextManager[Live]:
    """By default the session's own run (if it is live, or `ended` will do), or else the checkout's current one."""
    repo, marker = Repo.around(directory), session.marker() if session else None
    if not id and marker and marker.common == str(repo.common) and (ended or Journal(repo.home).is_live(marker.run)):
        id = marker.run
    return opened(repo, id)


def claim(live: Live, session: Session | None) -> None:
    if (owner := owner_of(session)) and owner != live.run.owner:
        live.append(Owned(owner))
    _mark(session, marker_of(live))


def resume(live: Live, session: Session | None, words: str = "") -> None:
    require_free(live, owner_of(session))
    live.resume(owner_of(session), words)
    claim(live, session)


def _mark(session: Session | None, marker: Marker) -> None:
    # In a sandboxed Bash call the folder is read-only. The run then goes on as it does with hooks off.
    with suppress(OSError):
        if session:
            session.mark(marker)
