"""The effects by which work is done in a worktree and ends up on a branch."""

from dataclasses import dataclass
from typing import Any

from msgspec import Struct

from podium.model.snapshot import Snapshot
from podium.workflows.actions import Effect, Site


@dataclass(frozen=True, kw_only=True)
class CreateBranch(Effect[str]):
    """Gives the name of the run's branch."""

    returns: Any = str
    start: str


class Worktree(Struct, frozen=True):
    directory: str
    snapshot: Snapshot


@dataclass(frozen=True, kw_only=True)
class CutWorktree(Effect[Worktree]):
    """A checkout of the branch's tip, outside the project."""

    returns: Any = Worktree
    branch: str
    name: str


@dataclass(frozen=True, kw_only=True)
class CatchUp(Effect[Site]):
    """Carry a worktree's change over to the branch's tip. Conflicts are left marked in the files."""

    returns: Any = Site
    site: Site
    branch: str


class Landing(Struct, frozen=True):
    commit: str | None
    obstacle: str | None = None


@dataclass(frozen=True, kw_only=True)
class Land(Effect[Landing]):
    """Commit a site's last snapshot on the branch, whose tip is the site's base."""

    returns: Any = Landing
    site: Site
    branch: str
    message: str
    at: float


@dataclass(frozen=True, kw_only=True)
class RemoveWorktree(Effect[list[str]]):
    """Gives the unsaved files for whose sake the worktree stays."""

    returns: Any = list[str]
    directory: str
