"""Build the commits of a run's branch from snapshots, without a work tree."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from podium.git.names import is_bookkeeping
from podium.git.repo import GitError, Repo, git
from podium.git.snapshot import FIXED_IDENTITY
from podium.git.survey import inert_env, joined, split
from podium.model.errors import UserError


class Sides(NamedTuple):
    """The blobs of a path in conflict. None where that side has no file there."""

    landed: str | None
    ours: str | None


def create(repo: Repo, name: str, start: str) -> str:
    """Gives the name, with a number added if a branch elsewhere has it."""
    for number in range(1, 1000):
        free = f"{name}-{number}" if number > 1 else name
        if repo.resolve(f"refs/heads/{free}") in (None, start) and not _is_checked_out(repo, free):
            break
    move(repo, free, start, None)
    return free


def tip(repo: Repo, name: str, holding: str) -> str:
    """Others may add to the branch, but `holding`, where the run left it, has to be on it still."""
    commit = repo.resolve(f"refs/heads/{name}")
    if commit and contains(repo, commit, holding):
        return commit
    state = f"was moved to {commit[:12]}, which drops commits" if commit else "is gone"
    raise UserError(f"The run's branch {name} {state}. Restore it with `git branch -f {name} {holding[:12]}`.")


def contains(repo: Repo, commit: str, ancestor: str) -> bool:
    return commit == ancestor or not repo.git("rev-list", "--max-count=1", ancestor, f"^{commit}", "--")


def move(repo: Repo, name: str, new: str, old: str | None) -> None:
    """Compare and swap. Repeating it changes nothing."""
    ref = f"refs/heads/{name}"
    if repo.resolve(ref) == new:
        return
    if _is_checked_out(repo, name):
        raise UserError(f"The run's branch {name} is checked out, so Podium will not move it. Switch away from it.")
    repo.update_ref(ref, new, old or "")


def unmerged(repo: Repo, pattern: str) -> list[str]:
    """The branches of that pattern with commits that HEAD lacks."""
    beyond = ("--no-merged=HEAD",) if repo.resolve("HEAD") else ()
    return repo.git("for-each-ref", *beyond, "--format=%(refname:lstrip=2)", f"refs/heads/{pattern}").split()


def _is_checked_out(repo: Repo, name: str) -> bool:
    return bool(repo.git("for-each-ref", "--format=%(worktreepath)", f"refs/heads/{name}").strip())


def identity(repo: Repo) -> dict[str, str]:
    """The variables by which commits are the user's. Raises UserError if git does not know who that is."""
    env = {k: v for k, v in os.environ.items() if k.startswith(("GIT_AUTHOR_", "GIT_COMMITTER_"))}
    try:
        for who in ("AUTHOR", "COMMITTER"):
            repo.git("var", f"GIT_{who}_IDENT", env=env)
    except GitError:
        raise UserError("Git does not know who you are. Set `user.name` and `user.email` with `git config`.") from None
    return env


def commit(repo: Repo, tree: str, parent: str, message: str, at: float) -> str:
    """With the time given, repeating it gives the same commit."""
    dates = {f"GIT_{who}_DATE": f"@{int(at)}" for who in ("AUTHOR", "COMMITTER")}
    text = f"{message}\n".encode(errors="replace")
    return repo.git("commit-tree", "-p", parent, tree, stdin=text, env=identity(repo) | dates).strip()


def with_change(repo: Repo, parent: str, old_tree: str, new_tree: str) -> str:
    """The tree of `parent` with what differs between two snapshots, which lack some files that a commit may have."""
    fields = split(repo.git("diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", old_tree, new_tree))
    entries = [(record.split(), path) for record, path in zip(fields[::2], fields[1::2], strict=True)]
    with _index_of(repo, parent) as env:
        lines = joined(f"{record[1]} {record[3]}\t{path}" for record, path in entries)
        repo.git("update-index", "-z", "--index-info", stdin=lines, env=env)
        return repo.git("write-tree", env=env).strip()


def as_snapshot(repo: Repo, tree: str) -> str:
    """The tree that a snapshot of a checkout of `tree` has."""
    dropped = joined(filter(is_bookkeeping, split(repo.git("ls-tree", "-r", "-z", "--name-only", tree))))
    if not dropped:
        return repo.git("rev-parse", f"{tree}^{{tree}}").strip()
    with _index_of(repo, tree) as env:
        repo.git("update-index", "--force-remove", "-z", "--stdin", stdin=dropped, env=env)
        return repo.git("write-tree", env=env).strip()


def merge(repo: Repo, onto: str, parent: str, tree: str, label: str) -> tuple[str, dict[str, Sides]]:
    """Carry the change from `parent` to `tree` over to `onto`. Gives the tree, markers and all, and the conflicts.

    Git labels a marker with the name by which it was given that side, so each gets a ref: LABEL.landed, LABEL.yours.
    """
    ours = repo.git("commit-tree", "-p", parent, "-m", "Podium", tree, env=FIXED_IDENTITY).strip()
    names = {f"{label}.landed": onto, f"{label}.yours": ours}
    for name, commit in names.items():
        repo.update_ref(f"refs/{name}", commit, env=FIXED_IDENTITY)
    options = ("--write-tree", "-z", "--no-messages")
    merged, *entries = split(git(repo.root, "merge-tree", *options, *names, env=inert_env(repo.root), fine=(1,)))
    stages: dict[str, dict[str, str]] = {}
    for entry in entries:
        details, _, path = entry.partition("\t")
        _, blob, stage = details.split()
        stages.setdefault(path, {})[stage] = blob
    return merged, {path: Sides(blobs.get("2"), blobs.get("3")) for path, blobs in stages.items()}


def without(repo: Repo, tree: str, before: str, after: str) -> str | None:
    """`tree` with the edit from `before` to `after` taken out. None if later edits overlap it."""

    def wrapped(revision: str, *parent: str) -> str:
        return repo.git("commit-tree", *parent, "-m", "Podium", f"{revision}^{{tree}}", env=FIXED_IDENTITY).strip()

    base = wrapped(after)
    sides = (wrapped(tree, "-p", base), wrapped(before, "-p", base))
    options = ("--write-tree", "-z", "--no-messages")
    merged, *conflicts = split(git(repo.root, "merge-tree", *options, *sides, env=inert_env(repo.root), fine=(1,)))
    return None if conflicts else merged


def subjects(repo: Repo, old: str, new: str, path: str) -> list[str]:
    """Of the commits between the two that touch the path, oldest first."""
    options = ("--reverse", "--no-commit-header", "--format=%s")
    return repo.git("rev-list", *options, f"{old}..{new}", "--", f":(literal){path}").splitlines()


@contextmanager
def _index_of(repo: Repo, tree: str) -> Iterator[dict[str, str]]:
    with tempfile.TemporaryDirectory(prefix="podium-") as scratch:
        env = inert_env(repo.root) | {"GIT_INDEX_FILE": f"{scratch}/index"}
        repo.git("read-tree", tree, env=env)
        yield env
