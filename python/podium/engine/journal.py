"""Runs as append-only lists of events, in SQLite under git's common directory."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import msgspec

from podium.model.errors import UserError
from podium.model.events import AnyEvent, Ended, Started
from podium.model.places import is_there
from podium.model.run import Run
from podium.model.text import line

VERSION = 1
_SCHEMA = (
    "CREATE TABLE runs (id INTEGER PRIMARY KEY AUTOINCREMENT, root TEXT NOT NULL, live INTEGER NOT NULL)",
    "CREATE INDEX runs_by_root ON runs (root, live, id)",
    "CREATE TABLE events (run INTEGER NOT NULL, seq INTEGER NOT NULL, body BLOB NOT NULL, PRIMARY KEY (run, seq))",
    f"PRAGMA user_version = {VERSION}",
)
_decode = msgspec.json.Decoder(AnyEvent).decode


class Journal:
    def __init__(self, home: Path) -> None:
        self.path = home / "journal.db"

    def create(self, started: Started, *more: AnyEvent) -> str:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self._connect(write=True) as db:
            if not _version(db):
                for statement in _SCHEMA:
                    db.execute(statement)
                # The runs of a journal that was moved away keep their briefs, receipts and refs, so also their ids.
                db.execute("INSERT INTO sqlite_sequence VALUES ('runs', ?)", (self._last_folder(),))
            number = db.execute("INSERT INTO runs (root, live) VALUES (?, 1)", (started.spec.root,)).lastrowid
            rows = [(number, seq, msgspec.json.encode(event)) for seq, event in enumerate((started, *more))]
            db.executemany("INSERT INTO events VALUES (?, ?, ?)", rows)
        return f"r{number}"

    def append(self, run: Run, event: AnyEvent) -> None:
        """Store the event and apply it. The caller holds the run's lock; the primary key is the backstop."""
        number = _number(run.id)
        with self._connect(write=True) as db:
            db.execute("INSERT INTO events VALUES (?, ?, ?)", (number, len(run.events), msgspec.json.encode(event)))
            if isinstance(event, Ended):
                db.execute("UPDATE runs SET live = 0 WHERE id = ?", (number,))
        run.apply(event)

    def load(self, id: str, only: Sequence[type[AnyEvent]] = ()) -> Run:
        """With `only`, the run has just the events of those kinds: it can be read, but not replayed or added to."""
        starts = [f'{{"type":"{kind.__name__}",'.encode() for kind in only]
        wanted = " OR ".join(f"substr(body, 1, {len(start)}) = ?" for start in starts) or "1"
        rows = self._select(f"SELECT body FROM events WHERE run = ? AND ({wanted}) ORDER BY seq", _number(id), *starts)
        if not rows:
            raise UserError(f"This repository has no run {line(id)}. A run is named like r1, a step like r1.plan.1.")
        try:
            return Run(id, [_decode(body) for (body,) in rows])
        except (msgspec.DecodeError, UnicodeError) as error:
            raise self._damaged(error) from None

    def runs(self, root: Path, *, live: bool, limit: int = -1) -> list[str]:
        """The checkout's live or ended runs, newest first."""
        query = "SELECT id FROM runs WHERE root = ? AND live = ? ORDER BY id DESC LIMIT ?"
        return [f"r{number}" for (number,) in self._select(query, str(root), live, limit)]

    def all_runs(self) -> list[str]:
        """Those of every checkout, newest first."""
        return [f"r{number}" for (number,) in self._select("SELECT id FROM runs ORDER BY id DESC")]

    def length(self, id: str) -> int:
        """How many events the run has."""
        rows = self._select("SELECT seq FROM events WHERE run = ? ORDER BY seq DESC LIMIT 1", _number(id))
        if not rows:
            raise UserError(f"Run {line(id)} is no longer in {self.path}.")
        return int(rows[0][0]) + 1

    def is_live(self, id: str) -> bool:
        return bool(self._select("SELECT 1 FROM runs WHERE id = ? AND live", _number(id)))

    def current(self, root: Path) -> str:
        """The checkout's live run, or else its latest."""
        if found := self.runs(root, live=True, limit=1) or self.runs(root, live=False, limit=1):
            return found[0]
        raise UserError("There is no run in this checkout. Start one with /team-orchestrate <task>.")

    def _select(self, query: str, *values: object) -> list[Any]:
        if not is_there(self.path):
            return []
        with self._connect(write=False) as db:
            if not _version(db) and self._last_folder():
                raise self._damaged("it is empty")
            return db.execute(query, values).fetchall() if _version(db) else []

    def _last_folder(self) -> int:
        return max((_number(folder.name) for folder in self.path.parent.glob("runs/*")), default=0)

    @contextmanager
    def _connect(self, write: bool) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path, timeout=30, isolation_level=None)) as db:
                # A deferred transaction fails at once when it meets another writer. An immediate one waits.
                db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                if _version(db) > VERSION:
                    raise UserError(f"{self.path} was written by a newer Podium. Update the plugin.")
                yield db
                db.execute("COMMIT")
        except sqlite3.OperationalError as error:
            raise UserError(f"Podium cannot use its journal {self.path}: {error}. Fix that, then retry.") from None
        except sqlite3.DatabaseError as error:
            raise self._damaged(error) from None

    def _damaged(self, error: Exception | str) -> UserError:
        return UserError(f"The journal {self.path} is damaged ({error}). Move it away to start afresh.")


def _version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def _number(id: str) -> int:
    return int(id[1:]) if id[:1] == "r" and id[1:].isdecimal() and len(id) < 12 else 0
