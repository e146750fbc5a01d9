"""Where a run's worktrees are, and whether one can go."""

import re
from pathlib import Path
from typing import Any

from podium.gates import made
from podium.gates.output import digest
from podium.gates.store import Store
from podium.git import branch, linked, snapshot
from podium.git.names import readable
from podium.git.repo import Repo
from podium.git.survey import split
from podium.model.places import worktrees_home
from podium.model.run import Run
from podium.workflows.actions import Action, Site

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
    if not site or not site.isolated or Path(site.directory, ".git").exists():
        return None
    old, new = site.base.tree[:12], site.last.tree[:12]
    return "Its worktree was deleted." + (f" `git diff {old} {new}` shows the work so far." if old != new else "")


def unsaved(worktree: Repo, run: str) -> list[str]:
    """What would be lost with it: all but commits on a branch, and what set-up, checks and caches made."""
    now = snapshot.take(worktree)
    assert now.head
    committed = branch.as_snapshot(worktree, now.head)
    found = worktree.git("diff-tree", "-r", "-z", "--name-only", "--ignore-submodules=none", committed, now.tree)
    staged = worktree.git("diff-index", "--cached", "-z", "--name-only", now.head, "--")
    paths = [*split(found), *split(staged), *made.by_others(Store(worktree, run))]
    # A submodule's commits are kept inside it.
    inner = [path for path in snapshot.untracked(worktree, now) if _is_in_submodule(worktree.root, path)]
    if not worktree.git("for-each-ref", "--count=1", "--contains", now.head, "refs/heads", "refs/remotes", "refs/tags"):
        paths.append(f"commit {now.head[:8]}")
    return [readable(path) for path in dict.fromkeys([*paths, *inner])]


def _is_in_submodule(root: Path, path: str) -> bool:
    return any((root / folder / ".git").exists() for folder in Path(path).parents[:-1])


def remove_if_saved(repo: Repo, run: str, path: Path) -> list[str]:
    """Gives what keeps it."""
    if linked.is_locked(repo, path):
        return ["a lock (`git worktree lock`)"]
    if path.exists():
        if not (path / ".git").exists():
            return ["files that git no longer follows"]
        if kept := unsaved(Repo(path, repo.common), run):
            return kept
    linked.remove(repo, path)
    if path.parent.exists() and not any(path.parent.iterdir()):
        path.parent.rmdir()
    return []
