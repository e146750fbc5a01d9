"""The linked worktrees in which tickets are built. Hooks call this, so only `smudge` and `restore` run filters."""

import os
import shutil
import tempfile
import time
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from podium.git.repo import Repo
from podium.git.survey import inert_env, joined, split
from podium.model.places import is_there


def cut(repo: Repo, path: Path, commit: str) -> Repo:
    """Whatever is at `path` is taken for the remains of an earlier try."""
    remove(repo, path)
    path.parent.mkdir(parents=True, exist_ok=True)
    repo.git("worktree", "add", "--quiet", "--detach", "--no-checkout", "--", str(path), commit)
    worktree = Repo(path, repo.common)
    worktree.git("read-tree", "--reset", "-u", "--no-recurse-submodules", commit, env=inert_env(path))
    return worktree


def rewrite(worktree: Repo, old_tree: str, new_tree: str, head: str) -> None:
    """Turn files that are as `old_tree`, or part of the way there, into `new_tree`, uncommitted on top of `head`."""
    env = _unlocked(worktree)
    worktree.git("read-tree", "--reset", old_tree, env=env)
    worktree.git("read-tree", "--reset", "-u", "--no-recurse-submodules", new_tree, env=env)
    rest_on(worktree, head)


def rest_on(worktree: Repo, head: str) -> None:
    """Move HEAD and the index, and leave the files."""
    env = _unlocked(worktree)
    worktree.git("read-tree", "--reset", head, env=env)
    worktree.git("update-ref", "--no-deref", "HEAD", head, env=env)


def _unlocked(worktree: Repo) -> dict[str, str]:
    """No agent is at work there, so a lock is one that a killed process left."""
    own = _own_folders(worktree, worktree.root)
    top = worktree.git("rev-parse", "--show-toplevel").rstrip("\n")
    if not own or Path(top) != worktree.root.resolve():
        raise FileNotFoundError(f"{worktree.root} is no longer a worktree of this repository.")
    for name in ("index.lock", "HEAD.lock"):
        (own[0] / name).unlink(missing_ok=True)
    return inert_env(worktree.root)


def filtered(repo: Repo, paths: Collection[str]) -> list[str]:
    """Those of `paths` that pass through a filter, such as Git LFS's, on their way into and out of git."""
    fields = split(repo.git("check-attr", "-z", "--stdin", "filter", stdin=joined(paths)))
    drivers = {
        key.split(".")[1]
        for key in split(repo.git("config", "--list", "--name-only", "-z"))
        if key.startswith("filter.")
    }
    return [path for path, driver in zip(fields[::3], fields[2::3], strict=True) if driver in drivers]


def smudge(worktree: Repo) -> None:
    """Check filtered files out again, through their filters. That is project code."""
    paths = filtered(worktree, split(worktree.git("ls-files", "-z")))
    if not paths:
        return
    _unlocked(worktree)
    for path in paths:
        (worktree.root / path).unlink(missing_ok=True)
    worktree.git("checkout-index", "--index", "-z", "--stdin", stdin=joined(paths))
    # Git rereads files that are as new as the index, and a snapshot, with no filter, would then see them as changed.
    earlier = time.time() - 2
    for path in paths:
        os.utime(worktree.root / path, (earlier, earlier), follow_symlinks=False)
    worktree.git("update-index", "-q", "--ignore-submodules", "--refresh")


def restore(
    worktree: Repo, old_tree: str, new_tree: str, only: Sequence[str] = (), env: Mapping[str, str] = {}
) -> None:
    """Put back the files of `old_tree`, or `only` these, that were changed or deleted on the way to `new_tree`.

    It runs filters, unless `env` turns them off.
    """
    options = ("-r", "-z", "--name-only", "--diff-filter=a", "--ignore-submodules")
    if paths := worktree.git("--literal-pathspecs", "diff-tree", *options, old_tree, new_tree, "--", *only):
        with tempfile.TemporaryDirectory(prefix="podium-") as scratch:
            env = {**env, "GIT_INDEX_FILE": f"{scratch}/index"}
            worktree.git("read-tree", old_tree, env=env)
            worktree.git("checkout-index", "--force", "-z", "--stdin", stdin=os.fsencode(paths), env=env)


def is_locked(repo: Repo, path: Path) -> bool:
    return any(is_there(folder / "locked") for folder in _own_folders(repo, path))


def remove(repo: Repo, path: Path) -> None:
    """The caller has made sure that nothing in it is unsaved. It goes at one stroke, so a crash leaves no half."""
    trash = path.with_name(f".{path.name}.gone")
    shutil.rmtree(trash, ignore_errors=True)
    if is_there(path):
        path.rename(trash)
    for folder in (trash, *_own_folders(repo, path)):
        shutil.rmtree(folder, ignore_errors=True)


def listed(repo: Repo) -> list[Path]:
    """Every linked worktree that git has a record of, whether or not its folder is still there."""
    return sorted(_target(record).parent for record in repo.common.glob("worktrees/*/gitdir"))


def _own_folders(repo: Repo, path: Path) -> list[Path]:
    """Git's records of this one worktree. `git worktree prune` would also drop the user's, on an unmounted disk."""
    link = path.resolve() / ".git"
    records = repo.common.glob("worktrees/*/gitdir")
    return [record.parent for record in records if _target(record) == link]


def _target(record: Path) -> Path:
    try:
        return (record.parent / os.fsdecode(record.read_bytes()).rstrip("\n")).resolve()
    except FileNotFoundError:  # another step's worktree has just been removed
        return record
