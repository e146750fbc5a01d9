"""The passages in a folder's documents that best answer a query."""

import os
import sqlite3
from collections.abc import Callable, Collection
from contextlib import closing
from pathlib import Path

import msgspec

from podium.documents import listing, store, terms
from podium.git.names import readable
from podium.model.errors import UserError
from podium.model.locks import locked


class Passage(msgspec.Struct, frozen=True):
    file: str
    line: int | None
    page: int | None
    text: str


class Found(msgspec.Struct, frozen=True):
    passages: list[Passage]
    documents: int
    skipped: dict[str, str]


def search(
    folder: Path,
    index: Path,
    query: str,
    limit: int = 8,
    under: str = "",
    is_closed: Callable[[str], bool] = lambda path: False,
) -> Found:
    """Brings `index` up to date first. `under` narrows the passages only: the rest is about the whole folder."""
    expression = terms.expression(query)
    folder = folder.resolve()
    stamps, unlisted = listing.scan(folder)
    for path in list(stamps):
        if is_closed(path):
            unlisted[path] = "closed by a permission rule"
            del stamps[path]
    scope = _scope(folder, under, [*stamps, *unlisted])

    def attempt() -> Found:
        with store.opened(index) as database:
            unread = store.refresh(database, folder, stamps)
            with closing(store.ranked(database, expression, scope)) as rows:
                passages = _best(rows, limit)
        skipped = {readable(path): reason for path, reason in sorted((unlisted | unread).items())}
        return Found(passages, len(stamps) - len(unread), skipped)

    try:
        # SQLite's own locks would give up during a long first indexing, and cannot cover replacing the file.
        with locked(Path(f"{index}.lock")):
            try:
                return attempt()
            # Damage that SQLite misses comes out as a value of the wrong kind. A bug would fail again below.
            except sqlite3.DatabaseError, TypeError, ValueError:
                store.discard(index)
                return attempt()
    except (OSError, sqlite3.DatabaseError) as error:
        raise UserError(
            f"The search index {index} cannot be built: {error}. "
            "It needs a writable folder, free space, and a Python whose SQLite has FTS5."
        ) from None


def _scope(folder: Path, under: str, paths: Collection[str]) -> str:
    """`under` as a path from the folder, which is empty for the folder itself."""
    scope = os.path.relpath(os.path.realpath(folder / under), folder)
    if scope == ".":
        return ""
    if not any(path == scope or path.startswith(f"{scope}/") for path in paths):
        raise UserError(
            f"There is no document to search at {under}. Name a file or subfolder of {folder} "
            "that is not hidden, secret-like or ignored by git."
        )
    return scope


def _best(rows: sqlite3.Cursor, limit: int) -> list[Passage]:
    passages = []
    shown: set[tuple[bytes, int | None, int]] = set()
    for path, page, line, start, marked in rows:
        text, offsets = terms.restored(marked)
        matches = {(path, page, start + offset) for offset in offsets}
        # Neighbours overlap, so this one may have no match that a better one has not shown.
        if matches <= shown:
            continue
        shown |= matches
        passages.append(Passage(readable(os.fsdecode(path)), line, page, text))
        if len(passages) == limit:
            break
    return passages
