"""Which run a client is driving. `hooks/gate` looks for these markers before it starts Python."""

import json
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from podium.model.errors import UserError
from podium.model.places import data_home


class Marker(NamedTuple):
    root: str
    common: str
    run: str


class Session:
    """`/clear` keeps the pid and changes the session id, and `--resume` does the opposite, so both have a marker."""

    def __init__(self, pid: int, id: str) -> None:
        self.pid, self.id = pid, re.sub(r"[^\w-]", "_", id)
        self._by_pid, self._by_id = (data_home() / "live" / name for name in (str(pid), self.id))
        self._panes, self._past, self._confined = (data_home() / x / str(pid) for x in ("panes", "past", "confined"))

    @classmethod
    def current(cls, id: str | None = None) -> Session | None:
        """The client that this process belongs to, as a hook or through its Bash tool."""
        pid, id = os.environ.get("CLAUDE_PID", ""), id or os.environ.get("CLAUDE_CODE_SESSION_ID")
        return cls(int(pid), id) if pid.isdecimal() and id else None

    def marker(self) -> Marker | None:
        with suppress(UserError):
            if marker := _read(self._by_pid):
                return marker
        try:
            return _read(self._by_id) or _read(self._by_pid)
        except UserError:
            self.release()
            # Damaged or not, it keeps the gate looking out for a completion marker.
            self._past.parent.mkdir(exist_ok=True)
            self._past.touch()
            raise

    def past(self) -> Marker | None:
        """The session's last run, if it ended without earning the completion marker."""
        return _read(self._past)

    def mark(self, marker: Marker) -> None:
        self._past.unlink(missing_ok=True)
        _write(self._by_pid, marker)
        _write(self._by_id, marker)

    def expect_panes(self, marker: Marker) -> None:
        """A pane teammate is a client of its own, so the gate has to look further while there may be one."""
        _write(self._panes, marker)

    def confine(self, marker: Marker) -> None:
        """An agent in a worktree can outlast its run, and must not then find itself in the project."""
        _write(self._confined, marker)

    def confined(self) -> Marker | None:
        return _read(self._confined)

    @property
    def is_marked(self) -> bool:
        return self._by_pid.exists() or self._by_id.exists()

    @property
    def is_confined(self) -> bool:
        return self._confined.exists()

    def release(self, unearned: Marker | None = None) -> None:
        for path in (self._by_pid, self._by_id, self._panes, self._past):
            path.unlink(missing_ok=True)
        if unearned:
            _write(self._past, unearned)

    def leave(self) -> None:
        """The process is going, and its pid may be used again. The conversation can still be resumed."""
        for path in (self._by_pid, self._panes, self._past, self._confined):
            path.unlink(missing_ok=True)


def _read(path: Path) -> Marker | None:
    try:
        return Marker(*map(os.fspath, json.loads(path.read_bytes())))
    except FileNotFoundError:
        return None
    except ValueError, TypeError:
        raise UserError(f"The session's marker {path} is damaged. The run itself is not harmed.") from None


def _write(path: Path, marker: Marker) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    spare = path.with_name(f".{path.name}.{os.getpid()}")
    spare.write_text(json.dumps(marker))
    spare.replace(path)
