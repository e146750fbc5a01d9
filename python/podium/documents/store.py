"""The index: an SQLite file that is only a cache. Its user holds the lock. Paths are bytes, as a name may be any."""

import os
import sqlite3
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

from podium.documents import reading, terms

# Raise it when the tables change, or the way in which text is read, cut or indexed.
FORMAT = 1
_SCHEMA = f"""
    BEGIN;
    CREATE TABLE files(path BLOB PRIMARY KEY, stamp TEXT, problem TEXT) WITHOUT ROWID;
    CREATE TABLE places(id INTEGER PRIMARY KEY, path BLOB, page INTEGER, line INTEGER, start INTEGER);
    CREATE INDEX places_by_path ON places(path);
    CREATE VIRTUAL TABLE passages USING fts5(text, tokenize = 'porter unicode61 remove_diacritics 2');
    PRAGMA user_version = {FORMAT};
    COMMIT;
"""
_RANKED = """
    SELECT path, page, line, start, highlight(passages, 0, :mark, '')
    FROM passages CROSS JOIN places ON places.id = passages.rowid
    WHERE passages MATCH :expression AND (:all OR path = :under OR path > :first AND path < :last)
    ORDER BY rank
"""


@contextmanager
def opened(index: Path) -> Iterator[sqlite3.Connection]:
    """Raises DatabaseError for a file of another format."""
    new = not index.exists()
    if new:
        # It holds the text of files that may be private.
        index.touch(0o600)
    with closing(sqlite3.connect(index)) as database:
        if new:
            database.executescript(_SCHEMA)
        if database.execute("PRAGMA user_version").fetchone() != (FORMAT,):
            raise sqlite3.DatabaseError("the format is not this version's")
        yield database


def discard(index: Path) -> None:
    for suffix in ("-journal", ""):
        Path(f"{index}{suffix}").unlink(missing_ok=True)


def refresh(database: sqlite3.Connection, folder: Path, stamps: Mapping[str, str]) -> dict[str, str]:
    """Makes the index hold the files in `stamps`. Returns those that cannot be read, with the reasons."""
    known = {os.fsdecode(path): stamp for path, stamp in database.execute("SELECT path, stamp FROM files")}
    for path, stamp in known.items():
        if stamps.get(path) != stamp:
            _remove(database, os.fsencode(path))
    saved = time.monotonic()
    for path in sorted(path for path, stamp in stamps.items() if known.get(path) != stamp):
        _add(database, folder, path, stamps[path])
        # A pile of PDFs can outlast the caller's time limit. The next call then goes on from here.
        if time.monotonic() - saved > 2:
            database.commit()
            saved = time.monotonic()
    database.commit()
    problems = database.execute("SELECT path, problem FROM files WHERE problem IS NOT NULL")
    return {os.fsdecode(path): problem for path, problem in problems}


def ranked(database: sqlite3.Connection, expression: str, under: str) -> sqlite3.Cursor:
    """Rows of path, page, line, offset and marked text, the best first."""
    place = os.fsencode(under)
    # "0" is the character after "/".
    scope = {"all": not under, "under": place, "first": place + b"/", "last": place + b"0"}
    return database.execute(_RANKED, {"expression": expression, "mark": terms.MARK, **scope})


def _remove(database: sqlite3.Connection, key: bytes) -> None:
    database.execute("DELETE FROM passages WHERE rowid IN (SELECT id FROM places WHERE path = ?)", (key,))
    database.execute("DELETE FROM places WHERE path = ?", (key,))
    database.execute("DELETE FROM files WHERE path = ?", (key,))


def _add(database: sqlite3.Connection, folder: Path, path: str, stamp: str) -> None:
    key = os.fsencode(path)
    try:
        pages, problem = reading.pages(folder / path), None
    except reading.Unreadable as error:
        pages, problem = {}, str(error)
    database.execute("INSERT INTO files VALUES (?, ?, ?)", (key, stamp, problem))
    for page, whole in pages.items():
        for start, line, text in reading.passages(whole):
            place = (key, page, None if page else line, start)
            row = database.execute("INSERT INTO places VALUES (NULL, ?, ?, ?, ?)", place).lastrowid
            database.execute("INSERT INTO passages(rowid, text) VALUES (?, ?)", (row, terms.indexed(text)))
