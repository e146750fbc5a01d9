"""The effects by which work is done in a worktree and ends up on a branch."""

from typing import Any, Literal

from msgspec import Raw, Struct

from podium.model.snapshot import Snapshot
from podium.workflows.actions import Effect, Site

_NO_EVIDENCE = Raw(b"null")


class CreateBranch(Effect[str], frozen=True, kw_only=True):
    """Gives the name of the run's branch."""

    returns: Any = str
    start: str


class Worktree(Struct, frozen=True):
    directory: str
    snapshot: Snapshot


class CutWorktree(Effect[Worktree], frozen=True, kw_only=True):
    """A checkout of the branch's tip, outside the project."""

    returns: Any = Worktree
    branch: str
    name: str


class CatchUp(Effect[Site], frozen=True, kw_only=True):
    """Carry a worktree's change over to the branch's tip. Conflicts are left marked in the files."""

    returns: Any = Site
    site: Site
    branch: str


class Landing(Struct, frozen=True):
    commit: str | None
    obstacle: str | None = None
    overtaken: bool = False
    """Whether somebody has added to the branch since the site's base, so that nothing was done."""


class Land(Effect[Landing], frozen=True, kw_only=True):
    """Commit a site's last snapshot on the branch, whose tip is the site's base."""

    returns: Any = Landing
    site: Site
    branch: str
    message: str
    at: float


class RemoveWorktree(Effect[list[str]], frozen=True, kw_only=True):
    """Gives the unsaved files for whose sake the worktree stays."""

    returns: Any = list[str]
    directory: str


class Account(Struct, frozen=True, kw_only=True):
    """All that a backlog still needs to know of a ticket that is over."""

    status: Literal["landed", "unproven", "failed", "not started"]
    entry: str
    """For the closing summary."""
    obstacle: str = ""
    notes: tuple[str, ...] = ()
    work: str = ""
    """Loid's summary, for the tickets that build on it."""
    commit: str | None = None
    evidence: Raw = _NO_EVIDENCE
    """Its `Work`. Every replay reads each account, and only the last needs this."""
