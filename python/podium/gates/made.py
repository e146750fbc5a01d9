"""The files outside git, ignored or not, that set-up and checks have made in a worktree."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from podium.gates.store import Store
from podium.git.names import is_secret_like, readable
from podium.git.survey import ignored_entries, split

# What tools leave behind when an agent runs them by hand.
_CACHE = re.compile(
    r"(?:^|/)(?:(?:__pycache__|\.\w+_cache|\.hypothesis|\.cache|node_modules|[^/]+\.egg-info)/"
    r"|\.coverage$|\.DS_Store$|\.eslintcache$|[^/]+\.(?:pyc|tsbuildinfo)$)"
)
# The first is the convention by which Cargo and others mark a folder as safe to lose.
_CACHE_MARKS = ("CACHEDIR.TAG", "pyvenv.cfg")


@contextmanager
def recording(store: Store, *, afresh: bool = False) -> Iterator[None]:
    """Note what appears during the block and may go with the worktree. With `afresh`, that is all there is."""
    if not afresh and store.load("made", set[str]) is None:
        yield
        return
    before = set() if afresh else _outside_git(store)
    try:
        yield
    finally:
        if afresh:
            expect(store, _others(store, "--exclude-standard", "--directory", "--no-empty-directory"))
        work = unexpected(store, _others(store, "--exclude-standard"))
        store.add("made", _outside_git(store) - before - set(map(readable, work)))


def expect(store: Store, paths: Iterable[str]) -> None:
    """Files, or folders with a final slash, that turn up whatever the ticket is."""
    store.add("expected", map(_shape, paths))


def unexpected(store: Store, paths: Iterable[str]) -> list[str]:
    """Those that a check wrote because of the ticket, such as golden files or a first lock file."""
    expected = store.members("expected")
    return [path for path in paths if not _CACHE.search(path) and not _is_among(_shape(path), expected)]


def note_private(store: Store, copies: Iterable[str]) -> None:
    """Call it after set-up, before anybody can change what git ignores."""
    hidden = _spread(store, ignored_entries(store.repo.root))
    store.add("private", [*(path for path, _ in hidden), *map(readable, copies)])


def private(store: Store, paths: Iterable[str]) -> list[str]:
    """Those that set-up brought, and that are not for a commit."""
    known = store.members("private") | set(filter(is_secret_like, store.members("made")))
    return [path for path in paths if _is_among(readable(path), known)]


def by_others(store: Store) -> list[str]:
    return sorted(_outside_git(store) - store.members("made"))


def _shape(path: str) -> str:
    """Logs and reports are named by the time or the process."""
    return re.sub(r"\d+", "0", readable(path))


def _is_among(path: str, known: set[str]) -> bool:
    return path in known or any(path[: slash.end()] in known for slash in re.finditer("/", path))


def _others(store: Store, *options: str) -> list[str]:
    return split(store.repo.git("ls-files", "-z", "--others", *options))


def _outside_git(store: Store) -> set[str]:
    found = _spread(store, _others(store, "--directory", "--no-empty-directory"))
    return {path for path, is_cache in found if not is_cache}


def _spread(store: Store, todo: list[str]) -> Iterator[tuple[str, bool]]:
    """File by file, since somebody's work can lie in a folder that set-up made. A cache is one entry, and marked."""
    root = store.repo.root
    while todo:
        path = todo.pop()
        is_folder = path.endswith("/")
        if _CACHE.search(path) or (is_folder and any((root / path / mark).is_file() for mark in _CACHE_MARKS)):
            yield readable(path), True
        elif is_folder:
            with os.scandir(root / path) as entries:
                todo += [path + entry.name + "/" * entry.is_dir(follow_symlinks=False) for entry in entries]
        else:
            yield readable(path), False
