"""Where a run's worktrees are."""

import re
from pathlib import Path
from typing import Any

from podium.model.places import is_there, worktrees_home
from podium.model.run import Run
from podium.workflows.actions import Action, Site
lazy from podium.gates.output import digest

_FOLDER = re.compile(r".*-(r\d+)-[0-9a-f]{6}")


def folder_of(run: Run) -> Path:
    """Outside the project, whose tools would otherwise collect a worktree's files and lend it their settings."""
    project = re.sub(r"[^A-Za-z0-9_.-]", "-", Path(run.spec.root).name)[:30]
    return worktrees_home() / f"{project}-{run.id}-{digest(run.spec.root, run.began)[:6]}"


def of_run(run: Run) -> list[Path]:
    return sorted(path.parent for path in folder_of(run).glob("[!.]*/.git"))


def run_at(root: Path) -> str | None:
    """The run that a checkout belongs to, if it is one of Podium's worktrees."""
    found = _FOLDER.fullmatch(root.parent.name) if root.parent.parent.name == "worktrees" else None
    return found[1] if found else None


def loss(action: Action[Any]) -> str | None:
    """Why the action cannot be done, if somebody has deleted the worktree that it needs."""
    site: Site | None = getattr(action, "site", None)
    if not site or not site.isolated or is_there(Path(site.directory, ".git")):
        return None
    old, new = site.base.tree[:12], site.last.tree[:12]
    return "Its worktree was deleted." + (f" `git diff {old} {new}` shows the work so far." if old != new else "")
