"""Source files that git ignores. Tests that need a new one pass in place, and fail once the change is committed."""

import os
import re
import shutil
from collections.abc import Iterable
from pathlib import Path

from podium.gates.shell import text_of
from podium.gates.store import Store
from podium.gates.written import is_source
from podium.git import diff
from podium.git.names import is_bookkeeping, is_generated, readable
from podium.git.repo import Repo
from podium.git.survey import ignored_entries

_INSTALLED = {"__pycache__", "site-packages", "vendor"}
_MOST_FOLDERS = 5_000
_IMPORT = re.compile(
    r"(?m)^[ \t]*(?:lazy +)?(?:(?:from \S+ )?import (?:\([^)]*\)|[\w., ]+(?=#|$))|from \S+ import .*"
    r"|(?:pub )?mod \w+;|(?:source|\.) \S+)"
    r"""|\b(?:from|import|include|require(?:_relative)?)[ (]+["'][^"'\n]+["']"""
)
_STANDS_FOR_FOLDER = re.compile(r"/(?:(?:__init__|index|mod)\.\w+|[^/]+\.go)$")


def sources(repo: Repo) -> set[str]:
    entries = ignored_entries(repo.root)
    found = {entry for entry in entries if not entry.endswith("/")}
    # Breadth first and bounded, since an ignored folder may hold a data set.
    folders = [entry for entry in entries if entry.endswith("/")]
    for number, folder in enumerate(folders):
        if number < _MOST_FOLDERS and _may_hold_source(repo.root, folder):
            _, below, files = next(os.walk(repo.root / folder), ("", [], []))
            found.update(folder + name for name in files)
            folders += [f"{folder}{name}/" for name in sorted(below) if not (repo.root / folder / name).is_symlink()]
    return {readable(path) for path in found if is_source(path) and not is_bookkeeping(path)}


def _may_hold_source(root: Path, folder: str) -> bool:
    is_installed = Path(folder).name in _INSTALLED or (root / folder / "pyvenv.cfg").exists()
    return is_source(f"{folder}any.py") and not is_installed


def new(store: Store, present: set[str]) -> list[str]:
    """Those that were not there for the base's check, and that no check has made since."""
    known = store.load("ignored", set[str])
    return [] if known is None else sorted(present - known)


def imported(repo: Repo, base: str, tree: str, present: set[str]) -> list[str]:
    """For a commit as the base, which shows no ignored files: those that the change begins to import."""
    if not present:
        return []
    origins = {change.path: change.old_path or change.path for change in diff.changed(repo, base, tree)}
    now = diff.read(repo, tree, filter(is_source, origins))
    before = diff.read(repo, base, [origins[path] for path in now])
    wanted: dict[str, list[tuple[str, list[str]]]] = {}
    for path in present:
        parts = _words(_STANDS_FOR_FOLDER.sub(".x", path).rpartition(".")[0])
        wanted.setdefault("".join(parts[-1:]), []).append((path, parts))

    def needs(importer: str, text: str) -> set[str]:
        # An import may leave out the folders that the two files share.
        implied = {"src", *_words(importer.rpartition("/")[0])}
        statements = [set(_words(statement)) for statement in _IMPORT.findall(text)]
        named = [(words, *one) for words in statements for word in words for one in wanted.get(word, ())]
        return {path for words, path, parts in named if set(parts) <= words | implied}

    found = {one for path in now for one in needs(path, now[path]) - needs(path, before.get(origins[path], ""))}
    return sorted(path for path in found if not _is_generated(repo.root, path))


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text)


def _is_generated(root: Path, path: str) -> bool:
    return is_generated(path) or "generated" in text_of(root / path)[:300].lower()


def is_watched(store: Store) -> bool:
    """Whether the base was checked in this directory, so that what it had is known."""
    return store.load("ignored", set[str]) is not None


def excuse(store: Store, paths: set[str]) -> None:
    store.add("ignored", paths)


def save(root: Path, paths: Iterable[str], folder: Path) -> None:
    """No snapshot holds them, and `git clean` would take them."""
    for path in paths:
        if (root / path).is_file():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(root / path, folder / path)
