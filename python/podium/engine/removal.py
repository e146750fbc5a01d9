"""Whether a worktree can go without a loss."""

from pathlib import Path

from podium.gates import made
from podium.gates.store import Store
from podium.git import branch, linked, snapshot
from podium.git.names import readable
from podium.git.repo import Repo
from podium.git.survey import split
from podium.model.places import is_there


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
    return any(is_there(root / folder / ".git") for folder in Path(path).parents[:-1])


def remove_if_saved(repo: Repo, run: str, path: Path) -> list[str]:
    """Gives what keeps it."""
    if linked.is_locked(repo, path):
        return ["a lock (`git worktree lock`)"]
    if is_there(path):
        if not (path / ".git").exists():
            return ["files that git no longer follows"]
        if kept := unsaved(Repo(path, repo.common), run):
            return kept
    linked.remove(repo, path)
    if path.parent.exists() and not any(path.parent.iterdir()):
        path.parent.rmdir()
    return []
