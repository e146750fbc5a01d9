"""The files outside git, ignored or not, that set-up and checks have made in a worktree. They may go with it."""

from __future__ import annotations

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


@contextmanager
def recording(store: Store, *, afresh: bool = False) -> Iterator[None]:
    """Note what appears during the block. With `afresh`, nobody has worked there yet, so everything counts."""
    known = store.load("made", set[str])
    if known is None and not afresh:
        yield
        return
    before = set() if afresh else _outside_git(store)
    try:
        yield
    finally:
        store.save("made", sorted((known or set()) | (_outside_git(store) - before)))


def by_others(store: Store) -> list[str]:
    known = tuple(store.load("made", set[str]) or ())
    folders = tuple(path for path in known if path.endswith("/"))
    entries = _outside_git(store).difference(known)
    return sorted(
        path for path in entries if not (path.startswith(folders) or _CACHE.search(path) or _is_cache(store, path))
    )


def _is_cache(store: Store, path: str) -> bool:
    """The tag is the convention by which Cargo and others mark a folder as safe to lose."""
    return path.endswith("/") and (store.repo.root / path / "CACHEDIR.TAG").is_file()


def _outside_git(store: Store) -> set[str]:
    listing = store.repo.git("ls-files", "-z", "--others", "--directory", "--no-empty-directory")
    return set(map(readable, split(listing)))
