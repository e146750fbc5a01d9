"""The files outside git, ignored or not, that set-up and checks have made in a worktree. They may go with it."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager

from podium.gates.store import Store
from podium.git.names import readable
from podium.git.survey import split

# What tools leave behind when an agent runs them by hand.
_CACHE = re.compile(
    r"(?:^|/)(?:(?:__pycache__|\.\w+_cache|\.hypothesis|\.cache|node_modules|[^/]+\.egg-info)/"
    r"|\.coverage$|\.DS_Store$|\.eslintcache$|[^/]+\.(?:pyc|tsbuildinfo)$)"
)
# The first is the convention by which Cargo and others mark a folder as safe to lose.
_CACHE_MARKS = ("CACHEDIR.TAG", "pyvenv.cfg")


@contextmanager
def recording(store: Store, *, afresh: bool = False) -> Iterator[None]:
    """Note what appears during the block. With `afresh`, nobody has worked there yet, so everything counts."""
    if not afresh and store.load("made", set[str]) is None:
        yield
        return
    before = set() if afresh else _outside_git(store)
    try:
        yield
    finally:
        store.save("made", sorted(known(store) | (_outside_git(store) - before)))


def known(store: Store) -> set[str]:
    return store.load("made", set[str]) or set()


def by_others(store: Store) -> list[str]:
    return sorted(_outside_git(store) - known(store))


def _outside_git(store: Store) -> set[str]:
    """File by file, since somebody's work can lie in a folder that set-up made. Caches are left out."""
    root, found = store.repo.root, set()
    todo = split(store.repo.git("ls-files", "-z", "--others", "--directory", "--no-empty-directory"))
    while todo:
        path = todo.pop()
        is_folder = path.endswith("/")
        if _CACHE.search(path) or (is_folder and any((root / path / mark).is_file() for mark in _CACHE_MARKS)):
            continue
        if is_folder:
            with os.scandir(root / path) as entries:
                todo += [path + entry.name + "/" * entry.is_dir(follow_symlinks=False) for entry in entries]
        else:
            found.add(readable(path))
    return found
