"""Real Go, Rust, Make and just."""

import os

import pytest


@pytest.fixture
def native(runners, home, monkeypatch):
    folder = runners / "native"
    assert (folder / "bin/go").exists(), "scripts/test installs the runners"
    for name in list(os.environ):
        if name.startswith(("GO", "CARGO", "RUST", "MAKE", "JUST")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("PATH", f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("GOCACHE", str(folder / "go-cache"))
    monkeypatch.setenv("CGO_ENABLED", "0")


def ids(found):
    return [one.id for one in found]


def cases(run, assessment):
    return sorted((case.id, case.outcome) for case in run.gate.store.receipt(assessment.receipt).cases)
