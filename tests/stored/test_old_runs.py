"""Ended runs are shown from what the journal stores, in this release and in every later one.

`journal-1.jsonl` is a journal of format 1, an event a line. Never rewrite it: a new format gets a file beside it.
"""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import msgspec
import pytest

from podium.engine.journal import Journal
from podium.workflows import catalog
from support import backlog, squad
from support.driver import Driver, edit
from support.reports import FORMATS, show

STORED = Path(__file__).with_name("journal-1.jsonl")
SCHEMA = """
CREATE TABLE runs (id INTEGER PRIMARY KEY AUTOINCREMENT, root TEXT NOT NULL, live INTEGER NOT NULL);
CREATE INDEX runs_by_root ON runs (root, live, id);
CREATE TABLE events (run INTEGER NOT NULL, seq INTEGER NOT NULL, body BLOB NOT NULL, PRIMARY KEY (run, seq));
PRAGMA user_version = 1;
"""


def forbid_replays(monkeypatch):
    # The engine turns an Exception in a workflow into a pause, and this is none.
    monkeypatch.setattr(catalog, "due", lambda run: pytest.fail(f"{run.id} was replayed"))


@pytest.fixture
def stored(project):
    """The events of each run, which are now in the project's journal."""
    runs = {}
    for text in STORED.read_text().replace('"/project', f'"{project.root}').splitlines():
        row = json.loads(text)
        runs.setdefault(row["run"], []).append(row["event"])
    project.repo.home.mkdir(exist_ok=True)
    with closing(sqlite3.connect(project.repo.home / "journal.db")) as db, db:
        db.executescript(SCHEMA)
        for run, events in runs.items():
            db.execute("INSERT INTO runs VALUES (?, ?, 0)", (run, str(project.root)))
            rows = [(run, seq, msgspec.json.encode(event)) for seq, event in enumerate(events)]
            db.executemany("INSERT INTO events VALUES (?, ?, ?)", rows)
    return runs


@pytest.fixture
def reader(project, stored, monkeypatch):
    forbid_replays(monkeypatch)
    return Driver(project.root)


def states(items):
    return {item["name"]: item["state"] for item in items}


def assert_reported(reader, run, *texts):
    for form in FORMATS:
        show(reader, form, run)
    for form in ("md", "html"):
        assert [text for text in texts if text not in show(reader, form, run)] == []
    assert reader.podium("status", run).stdout.startswith(f"Run {run} ")


def lost(old, new, path=""):
    """The places in `old` that `new` lacks or has changed."""
    if isinstance(old, dict) and isinstance(new, dict):
        return [place for key in old for place in lost(old[key], new.get(key, ...), f"{path}.{key}")]
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [place for pair in zip(old, new, strict=True) for place in lost(*pair, path)]
    return [] if old == new else [path]


def test_no_stored_field_is_dropped(project, stored):
    """A renamed field that has a default would otherwise be lost without an error."""
    for run, events in stored.items():
        loaded = Journal(project.repo.home).load(f"r{run}").events
        assert lost(events, json.loads(msgspec.json.encode(loaded))) == []


def test_the_runs_are_listed(reader):
    listed = [(one["run"], one["status"], one["tokens"]) for one in reader.json("runs", "--json")]
    assert listed == [("r3", "done", None), ("r2", "failed", None), ("r1", "verified", 1234)]
    assert "TASK VERIFIED" in reader.json("next", "r1")["say"]


def test_a_build_is_shown(reader):
    status = reader.json("status", "r1", "--json")
    assert list(states(status["phases"]).values()) == ["passed"] * 5
    assert (status["iteration"], status["outcome"]["findings"]) == (2, 1)
    assert status["checks"]["results"][0]["detail"] == "3/3 passed"
    assert_reported(reader, "r1", "Verified", "Keep the digits.", "test_drops_punctuation", "No docstring", "a-model")


def test_a_backlog_is_shown(reader):
    status = reader.json("status", "r2", "--json")
    assert states(status["tickets"]) == {"a": "landed", "b": "parked", "c": "parked"}
    assert status["outcome"]["branch"] == "podium-r2"
    assert_reported(reader, "r2", "Add a", "There is no key for the service.", "podium-r2")


def test_a_squad_is_shown(reader):
    status = reader.json("status", "r3", "--json")
    assert states(status["agents"]) == {"sql": "done", "sums": "done", "The judge": "done"}
    assert_reported(reader, "r3", squad.INJECTION["title"], squad.SKIPPED["title"])


def _build(driver):
    driver.run("--quick", verify=backlog.OBSERVED)


def _cancelled(driver):
    driver.start()
    [step] = driver.play(until="implement")["dispatch"]
    driver.podium("brief", step["step"])
    driver.podium("cancel")


def _arena(driver):
    driver.start("--quick", command="arena")
    driver.play(attack=edit({}, squad.found()))


def _team(driver):
    driver.json("team", "write_plan", stdin="Compare the designs.")
    driver.json("team", "spawn_agent", "reader")
    driver.podium("cancel")


@pytest.mark.parametrize(
    ("play", "part", "expected"),
    [
        (_build, "phases", {"planning": "skipped", "review": "passed"}),
        (_cancelled, "phases", {"implementation": "stopped", "review": "not reached"}),
        (_arena, "phases", {"attack": "done"}),
        (lambda driver: backlog.run(driver, backlog.ticket("a")), "tickets", {"a": "landed"}),
        (lambda driver: squad.convene(driver, "squad", "architect"), "agents", {"architect": "done"}),
        (_team, "agents", {"reader": "idle"}),
    ],
)
def test_a_run_that_ends_now_needs_its_workflow_no_more(driver, monkeypatch, play, part, expected):
    play(driver)
    forbid_replays(monkeypatch)
    status = driver.json("status", "--json")
    assert status["ended"]
    assert states(status[part]).items() >= expected.items()
    assert_reported(driver, "r1")
