"""Compare and read trees, in the same way whatever the user's git configuration says."""

import os
import re
from collections.abc import Collection, Iterable, Sequence
from typing import Literal

from msgspec import Struct

from podium.git.names import is_bookkeeping, is_generated, readable
from podium.git.repo import Repo
from podium.git.survey import config_env

Status = Literal["added", "modified", "deleted", "renamed"]

_STATUS: dict[str, Status] = {"A": "added", "D": "deleted", "R": "renamed"}
# Plumbing reads few of the diff settings; these overrule the rest.
_DIFF = ("diff-tree", "-r", "-z", "--raw", "--find-renames", "-l1000", "--ignore-submodules=none")
_PATCH = ("--patch", "--no-ext-diff", "--no-textconv", "--no-color", "--abbrev=7", "--indent-heuristic")
_CONFIG = {"diff.suppressBlankEmpty": "false", "core.attributesFile": os.devnull}
_NOTE_LENGTH = 400


class Change(Struct, frozen=True):
    status: Status
    path: str
    old_path: str | None = None
    """Only for a rename."""


def changed(repo: Repo, old_tree: str, new_tree: str) -> list[Change]:
    changes, _ = _compare(repo, old_tree, new_tree)
    return [change for change, _ in changes if _is_work(change)]


def touches(repo: Repo, old_tree: str, new_tree: str, patterns: Sequence[str]) -> bool:
    """Whether a path that fits one of the patterns differs. A pattern is a git pathspec: `*` crosses folders."""
    options = ("-r", "--name-only", "--ignore-submodules=none")
    return bool(repo.git("diff-tree", *options, old_tree, new_tree, "--", *patterns))


def patch(
    repo: Repo, old_tree: str, new_tree: str, paths: Collection[str] | None = None, limit: int | None = None
) -> str:
    """A unified diff, of everything or of `paths` (files or folders, not patterns). Bytes outside UTF-8 become U+FFFD.

    With `limit`, whole files are kept while they fit in that many characters, lock and generated files last,
    and a final line names the rest. That line is always there, even if the limit is too small for it.
    """
    parts = {change.path: part for change, part in patches(repo, old_tree, new_tree, paths).items()}
    if limit is None or sum(map(len, parts.values())) <= limit:
        return "".join(parts.values())
    return _fit(parts, limit)


def patches(
    repo: Repo, old_tree: str, new_tree: str, paths: Collection[str] | None = None, context: int = 3
) -> dict[Change, str]:
    """Each file's part of the diff."""
    parts = _parts(repo, old_tree, new_tree, paths, f"--unified={context}")
    return {change: readable(part) for change, part in parts.items()}


def applicable(repo: Repo, old_tree: str, new_tree: str, paths: Collection[str] | None = None) -> bytes:
    """The diff byte for byte, binary files included, as `git apply` takes it."""
    return os.fsencode("".join(_parts(repo, old_tree, new_tree, paths, "--binary").values()))


def _parts(repo: Repo, old_tree: str, new_tree: str, paths: Collection[str] | None, option: str) -> dict[Change, str]:
    changes, text = _compare(repo, old_tree, new_tree, *_PATCH, option)
    sections = iter(re.split(r"(?m)^(?=diff --git )", text)[1:])
    files = {change: "".join(next(sections) for _ in range(count)) for change, count in changes}
    return {change: part for change, part in files.items() if _is_work(change) and _is_among(change, paths)}


def read(repo: Repo, tree: str, paths: Iterable[str]) -> dict[str, str]:
    """The text of each of `paths` that is a file in `tree`. Bytes outside UTF-8 become U+FFFD."""
    # Git dies on a relative path that leaves the repository, and a tree holds no such name.
    names = [path for path in dict.fromkeys(paths) if "\0" not in path and not path.startswith(("./", "../"))]
    if not names:
        return {}
    requests = [os.fsencode(f"{tree}:{path}") for path in names]
    # `-z` needs git 2.38, so it is kept for the names that cannot do without.
    options, end = (["-z"], b"\0") if any("\n" in path or "\r" in path for path in names) else ([], b"\n")
    output = os.fsencode(repo.git("cat-file", "--batch", *options, stdin=end.join(requests) + end))
    texts, at = {}, 0
    for path, request in zip(names, requests, strict=True):
        if output.startswith(request + b" ", at):
            at = output.index(b"\n", at + len(request)) + 1
            continue
        start = output.index(b"\n", at) + 1
        _, kind, *size = output[at:start].split()
        at = start + int(size[0]) + 1 if size else start
        if kind == b"blob":
            texts[path] = output[start : at - 1].decode(errors="replace")
    return texts


def read_before(repo: Repo, old_tree: str, new_tree: str, paths: Iterable[str]) -> dict[str, str]:
    """The text that each of `paths` had in `old_tree`, under whatever name it had there."""
    former = {change.path: change.old_path for change in changed(repo, old_tree, new_tree)}
    names = {path: former.get(path) or path for path in paths}
    texts = read(repo, old_tree, names.values())
    return {path: texts[name] for path, name in names.items() if name in texts}


def _compare(repo: Repo, old_tree: str, new_tree: str, *options: str) -> tuple[list[tuple[Change, int]], str]:
    """Each change with the number of sections that it has in the patch, and the patch."""
    output = repo.git(*_DIFF, *options, "--end-of-options", old_tree, new_tree, "--", env=config_env(_CONFIG))
    changes, at = [], 0
    record = re.compile(r":[^\0]* (?:R\d*\0([^\0]*)|([A-Z])\d*)\0([^\0]*)\0")
    while match := record.match(output, at):
        old_path, letter, path = match.groups()
        # A file that became a link is shown as a deletion and then an addition.
        changes.append((Change(_STATUS.get(letter or "R", "modified"), path, old_path), 2 if letter == "T" else 1))
        at = match.end()
    return changes, output[at + 1 :]


def _is_work(change: Change) -> bool:
    # Snapshots drop these files, so against a commit that tracks one it would seem to have been deleted.
    return not (change.status == "deleted" and is_bookkeeping(change.path))


def _is_among(change: Change, paths: Collection[str] | None) -> bool:
    return any(is_under(name, paths) for name in (change.path, change.old_path) if name)


def is_under(name: str, paths: Collection[str] | None) -> bool:
    """Whether it is one of these files, or in one of these folders. None stands for everything."""
    return paths is None or any(f"{readable(name)}/".startswith(f"{readable(path).rstrip('/')}/") for path in paths)


def _fit(parts: dict[str, str], limit: int) -> str:
    note_length = min(_NOTE_LENGTH, limit // 4)
    room = limit - max(note_length, len(_note(list(parts), 0)))
    kept = set()
    for path in sorted(parts, key=is_generated):
        if len(parts[path]) <= room:
            kept.add(path)
            room -= len(parts[path])
    text = "".join(part for path, part in parts.items() if path in kept)
    left_out = sorted((path for path in parts if path not in kept), key=is_generated)
    return text + _note(left_out, min(_NOTE_LENGTH, limit - len(text)))


def _note(paths: Sequence[str], length: int) -> str:
    note = f"[Left out for length: {len(paths)} of the files]\n"
    names = []
    for path in paths:
        names.append(path if path.isprintable() else repr(path))
        more = f" and {len(paths) - len(names)} more" if len(names) < len(paths) else ""
        longer = f"[Left out for length: {', '.join(names)}{more}]\n"
        if len(longer) > length:
            break
        note = longer
    return note
