"""Fingerprints of the files that a snapshot notices but does not store."""

import hashlib
import json
import os
import stat
import tempfile
from collections.abc import Mapping
from pathlib import Path

from podium.git.repo import GitError, Repo, git
from podium.git.survey import lstat, split, survey
from podium.model.errors import UserError

HUGE = 5 * 1024 * 1024
"""Above this many bytes a file is known by its size and time, since reading it would hold up a hook."""


def fingerprint(root: Path, path: str) -> str:
    """`KIND:DETAIL`, or `gone`."""
    found = lstat(root, path)
    if found is None:
        return "gone"
    stamp = f"{found.st_size}@{found.st_mtime_ns}"
    try:
        if stat.S_ISLNK(found.st_mode):
            return f"link:{(root / path).readlink()}"
        if not stat.S_ISREG(found.st_mode):
            return "other:"
        if found.st_size > HUGE:
            return f"huge:{stamp}"
        kind = "program" if found.st_mode & stat.S_IXUSR else "file"
        return f"{kind}:{hashlib.sha256((root / path).read_bytes()).hexdigest()}"
    except FileNotFoundError:
        return "gone"
    except PermissionError:
        return f"unreadable:{stamp}"


def is_storable(mark: str) -> bool:
    return mark.startswith(("file:", "program:", "link:", "huge:"))


def is_huge(mark: str) -> bool:
    return mark.startswith("huge:")


def was_edited(before: str | None, now: str) -> bool:
    # A huge file with only a new time may just have been touched, which is too little reason to store it.
    if before and is_huge(before) and is_huge(now):
        return before.partition("@")[0] != now.partition("@")[0]
    return before != now


def inner(root: Path, path: str, *, with_head: bool) -> dict[str, str]:
    """What is uncommitted in the submodule or nested repository at `path`, by paths from `root`."""
    directory = root / path
    if lstat(root, f"{path}/.git") is None:
        return {}
    try:
        found = survey(directory, {})
        head = Repo(directory, directory / ".git").resolve("HEAD")
        if head:
            staged = git(directory, "diff-index", "--cached", "--name-only", "-z", head, "--", env=found.env)
        else:
            staged = git(directory, "ls-files", "-z", env=found.env)
    except GitError:
        # Git refuses a repository that is broken or another user's, and that must not stop work on this one.
        return {f"{path}/": "unreadable:"}
    marks: dict[str, str] = {}
    for name in {*found.stale, *found.untracked, *found.submodules, *split(staged)} - found.bookkeeping:
        if name.endswith("/") or name in found.submodules:
            marks |= inner(directory, name.rstrip("/"), with_head=name.endswith("/") or name in found.stale)
        else:
            marks[name] = fingerprint(directory, name)
    if with_head:
        marks[""] = f"repository:{head}"
    return {f"{path}/{name}": mark for name, mark in marks.items()}


def save(repo: Repo, marks: Mapping[str, str]) -> str:
    """The name under which `load` finds them again. With no fingerprints it is empty, and no file is written."""
    if not marks:
        return ""
    content = json.dumps(marks, sort_keys=True).encode()
    digest = hashlib.sha256(content).hexdigest()
    target = repo.home / "aside" / digest
    if not target.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        handle, draft = tempfile.mkstemp(dir=target.parent)
        with os.fdopen(handle, "wb") as file:
            file.write(content)
        Path(draft).replace(target)
    return digest


def load(repo: Repo, digest: str) -> dict[str, str]:
    if not digest:
        return {}
    source = repo.home / "aside" / digest
    try:
        marks: dict[str, str] = json.loads(source.read_bytes())
    except FileNotFoundError, ValueError:
        raise UserError(
            f"{source} is missing or damaged, so Podium cannot tell your untracked files from an agent's. "
            "Run `podium cancel`, then start again."
        ) from None
    return marks
