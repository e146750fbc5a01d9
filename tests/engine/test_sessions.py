"""Several sessions and several runs in one checkout, and a run that meets a bug."""

import json
import os

import pytest

from engine.parts import due, refusal, steps
from podium.demo import sample
from podium.workflows import build


@pytest.fixture
def session(monkeypatch):
    """Act as one of two clients, both alive."""

    def become(name):
        monkeypatch.setenv("CLAUDE_PID", str({"a": os.getpid(), "b": os.getppid()}[name]))
        monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", name)

    return become


def test_commands_go_to_the_sessions_own_run(driver, session):
    session("a")
    driver.start()
    session("b")
    driver.json("start", "deep-dive")
    session("a")
    assert driver.json("cancel")["run"] == "r1"


def test_a_run_is_not_taken_from_a_live_session_unless_it_is_paused(driver, session):
    session("a")
    driver.start()
    session("b")
    assert "Another session is driving run r1" in refusal(driver, "resume")
    assert driver.json("pause")["status"] == "paused"
    assert driver.json("resume")["status"] == "running"


def test_a_read_only_command_pauses_the_sessions_build(driver, session):
    session("a")
    driver.start()
    driver.play(until="implement")
    assert "Run r1 is paused" in driver.json("start", "deep-dive")["say"]
    assert driver.play()["status"] == "done"
    assert due(driver.json("resume")) == ["r1.implement.1"]


def test_words_that_come_while_the_planner_reads_its_file_revise_the_plan(driver):
    driver.start()
    driver.play(until="plan")
    assert due(driver.json("tell", stdin="Keep underscores.")) == []
    driver.json("report", "r1.plan.1", stdin=json.dumps(sample.PLAN))
    driver.play()
    assert "plan.2" in steps(driver)


def test_a_bug_pauses_the_run_and_leaves_it_to_be_cancelled(driver, monkeypatch):
    driver.start()
    monkeypatch.setattr(build, "build", lambda flow: 1 / 0)
    assert "ZeroDivisionError" in driver.json("next")["reason"]
    assert driver.json("cancel")["status"] == "cancelled"
