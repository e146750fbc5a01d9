"""Tell the files that checks write from the files that people and agents write."""

import re
from collections.abc import Iterable
from urllib.parse import quote, unquote

from podium.gates.output import digest
from podium.gates.shell import text_of
from podium.gates.store import Store

_SOURCE = re.compile(r"\.(?:pyi?|[cm]?[jt]sx?|vue|svelte|go|rs|rb|java|kt|swift|cs|php|c|cc|cpp|h|hpp|sh|sql|md)$")
_OUTPUT_FOLDER = re.compile(r"(?:^|/)(?:dist|build|out|target|coverage|htmlcov|node_modules|\.[^/]+)/")


def is_source(path: str) -> bool:
    """Whether a file that turns up during a check is more likely to be somebody's work than the check's."""
    return bool(_SOURCE.search(path)) and not _OUTPUT_FOLDER.search(path)


def known(store: Store) -> list[str]:
    """What checks wrote. Generated source counts only until somebody edits it."""
    marks = {unquote(name, errors="surrogateescape"): mark for name, mark in _load(store).items()}
    return [path for path, mark in marks.items() if mark == _mark(store, path)]


def record(store: Store, paths: Iterable[str]) -> None:
    # JSON cannot hold a file name that is not UTF-8.
    store.save("written", {quote(path, errors="surrogateescape"): _mark(store, path) for path in paths})


def _load(store: Store) -> dict[str, str]:
    return store.load("written", dict[str, str]) or {}


def _mark(store: Store, path: str) -> str:
    return digest(text_of(store.repo.root / path)) if is_source(path) else ""
