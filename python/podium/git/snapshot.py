"""Record a work tree without touching the user's index, HEAD, stash or files.

Hooks take snapshots and may run no project code, so clean and process filters are off. A Git LFS file that git
knows to be untouched keeps its pointer. One that was written or touched is stored as its real bytes, as is any
other filtered file, so a snapshot's tree is for comparing and recovering, and not for pushing as it is.
"""

import os
import tempfile
from collections.abc import Collection, Mapping
from pathlib import Path

from podium.git import aside
from podium.git.names import is_bookkeeping, is_bytecode, is_secret_like
from podium.git.repo import GitError, Repo
from podium.git.survey import Survey, is_blob, joined, lstat, split, survey
from podium.model.snapshot import Snapshot

# A fixed identity and date need no git configuration, and give the same commit when `keep` is repeated.
FIXED_IDENTITY = {
    f"GIT_{who}_{what}": value
    for who in ("AUTHOR", "COMMITTER")
    for what, value in (("NAME", "Podium"), ("EMAIL", "podium@localhost"), ("DATE", "2000-01-01T00:00:00Z"))
}


def take(
    repo: Repo,
    previous: Snapshot | None = None,
    *,
    adopt: bool = False,
    wary: bool = False,
    leave_out: Collection[str] = (),
) -> Snapshot:
    """The tree holds the tracked files as they are on disk, and those of `previous` that still exist.

    Other untracked files are set aside: fingerprinted, but not stored. `adopt` moves into the tree those that are new
    or changed since `previous` or, without one, all that are neither secret-like nor huge. `leave_out` names untracked
    files, or folders with a final slash, that count nowhere. Nor does untracked Python bytecode.

    New secret-like and huge files also stay aside if `wary`, or if a `.gitignore` has been edited since `previous`.
    """
    index, head, branch = _position(repo)
    folders = tuple(path for path in leave_out if path.endswith("/"))
    files = frozenset(leave_out)

    def counts(path: str) -> bool:
        return path not in files and not path.startswith(folders) and not is_bytecode(path)

    with tempfile.TemporaryDirectory(prefix="podium-") as scratch:
        copy = Path(scratch, "index")
        _copy_index(index, copy)
        found = survey(repo.root, {"GIT_INDEX_FILE": str(copy)})
        carried = set(filter(counts, _carried(repo, previous, found.env))) if previous else set()
        loose = {path for path in found.untracked - carried if counts(path)}
        marks = {path: aside.fingerprint(repo.root, path) for path in loose if not path.endswith("/")}
        adopted, doubtful = _adopted(repo, previous, marks) if adopt else (set(), set())
        stored = carried | adopted
        tree = _write_tree(repo, found, stored)
        # Once an ignore rule has gone, the user's old `.env` looks like a file that an agent has just made.
        if doubtful and previous and not wary and not _ignore_rules_changed(repo, previous.tree, tree):
            stored |= doubtful
            tree = _write_tree(repo, Survey(found.env), doubtful)

    for path in found.submodules | {path for path in loose if path.endswith("/")}:
        marks |= aside.inner(repo.root, path.rstrip("/"), with_head=path.endswith("/"))
    marks = {path: mark for path, mark in marks.items() if path not in stored and counts(path)}
    return Snapshot(tree, head, branch, aside.save(repo, marks))


def untracked(repo: Repo, snapshot: Snapshot) -> list[str]:
    """The paths set aside. They include a nested repository, as `path/`, and what is uncommitted in a submodule."""
    return sorted(aside.load(repo, snapshot.aside))


def differing(repo: Repo, old: Snapshot, new: Snapshot) -> list[str]:
    """Every path that differs, in the tree or aside."""
    paths: set[str] = set()
    if old.tree != new.tree:
        paths.update(
            split(
                repo.git("diff-tree", "-r", "-z", "--name-only", "--ignore-submodules=none", old.tree, new.tree, "--")
            )
        )
    if old.aside != new.aside:
        paths.update(path for path, _ in aside.load(repo, old.aside).items() ^ aside.load(repo, new.aside).items())
    return sorted(paths)


def keep(repo: Repo, snapshot: Snapshot, ref: str) -> None:
    """Point `ref` at a commit of the tree, so that `git gc` spares it and the user can get it back."""
    parent = ("-p", snapshot.head) if snapshot.head else ()
    commit = repo.git(
        "commit-tree", "--no-gpg-sign", *parent, "-m", "Podium snapshot", snapshot.tree, env=FIXED_IDENTITY
    )
    repo.update_ref(ref, commit.strip(), env=FIXED_IDENTITY)


def _position(repo: Repo) -> tuple[Path, str | None, str | None]:
    """The index file, the commit and the branch."""
    where = ("rev-parse", "--path-format=absolute", "--git-path", "index")
    head: str | None
    try:
        index, head, ref, _ = repo.git(*where, "HEAD", "--symbolic-full-name", "HEAD", "--").rstrip().rsplit("\n", 3)
    except GitError:
        index, head, ref = repo.git(*where).rstrip("\n"), None, repo.git("symbolic-ref", "HEAD").rstrip("\n")
    return Path(index), head, None if ref == "HEAD" else ref.removeprefix("refs/heads/")


def _copy_index(index: Path, copy: Path) -> None:
    try:
        with index.open("rb") as file:
            copy.write_bytes(file.read())
            times = os.fstat(file.fileno())
    except FileNotFoundError:
        return
    # Git rereads files that are as new as the index. A newer copy would hide an edit made in that same instant.
    os.utime(copy, ns=(times.st_atime_ns, times.st_mtime_ns))


def _carried(repo: Repo, previous: Snapshot, env: Mapping[str, str]) -> list[str]:
    """The files of `previous` that the index lacks and the disk has, even if they are ignored by now."""
    lacking = repo.git("diff-index", "--cached", "--diff-filter=D", "--name-only", "-z", previous.tree, "--", env=env)
    return [path for path in split(lacking) if is_blob(repo.root, path) and not is_bookkeeping(path)]


def _adopted(repo: Repo, previous: Snapshot | None, marks: Mapping[str, str]) -> tuple[set[str], set[str]]:
    """The new and edited files, and apart from them the new ones that are secret-like or huge."""
    before = aside.load(repo, previous.aside) if previous else {}
    fresh = {
        path for path, mark in marks.items() if aside.is_storable(mark) and aside.was_edited(before.get(path), mark)
    }
    doubtful = {path for path in fresh - before.keys() if is_secret_like(path) or aside.is_huge(marks[path])}
    return fresh - doubtful, doubtful


def _ignore_rules_changed(repo: Repo, old_tree: str, new_tree: str) -> bool:
    return bool(repo.git("diff-tree", "-r", "--diff-filter=a", old_tree, new_tree, "--", ":(glob)**/.gitignore"))


def _write_tree(repo: Repo, found: Survey, added: set[str]) -> str:
    def update(paths: set[str], *options: str) -> None:
        if paths:
            repo.git("update-index", *options, "-z", "--stdin", stdin=joined(sorted(paths)), env=found.env)

    present = {
        path
        for path in found.stale
        if is_blob(repo.root, path) or (path in found.submodules and lstat(repo.root, path))
    }
    # One call applies only one of these options.
    update(found.masked, "--no-assume-unchanged")
    update(found.masked, "--no-skip-worktree")
    update(found.bookkeeping | (found.stale - present), "--force-remove")
    update(present | added, "--add", "--remove", "--replace")
    return repo.git("write-tree", env=found.env).strip()
