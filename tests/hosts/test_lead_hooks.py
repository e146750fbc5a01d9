"""Orders of events that the real client produces only now and then."""

import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from podium.demo import sample
from podium.engine.live import AGENT_DEADLINE_HOURS, opened
from podium.hosts.claude import lead_hooks
from podium.hosts.claude.payload import Payload
from support import backlog
from support.session import Client, calls, denial

LIMIT = (
    "Agent terminated early due to an API error: API Error: Request rejected (429) · You have hit your limit "
    "(error type rate_limit, HTTP 429, model sent to the API: claude-opus-5-6)"
)


@pytest.fixture
def client(slug, home):
    backlog.cheap(slug)
    return Client(slug.root, home)


@pytest.fixture
def teams(home, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS", "1")


def due(client, driver, kind):
    """Start a build, and give the call for its first step of this kind."""
    client.command("team-orchestrate", sample.TASK)
    driver.do(driver.json("next")["dispatch"][0])  # the check of the base
    return next(step for step in driver.play(until=kind)["dispatch"] if step["kind"] == kind)


def test_usage_limit_that_the_lead_hears_of_first_uses_up_no_retry(slug, driver):
    step = next(step for step in driver.start()["dispatch"] if step["tool"] == "Agent")
    driver.podium("brief", step["step"])

    with opened(slug.repo) as live:
        lead_hooks.after_failed_agent(
            Payload({"tool_name": "Agent", "tool_input": step["input"], "error": LIMIT}), live, None
        )

    assert live.pause_reason == "The model is out of reach: API Error: Request rejected (429) · You have hit your limit"
    assert not any(live.run.losses.values())


def test_a_cancel_that_comes_while_the_stop_hook_runs_is_final(client, driver, monkeypatch):
    due(client, driver, "explore")
    inside = threading.Event()

    def slow_stop(*arguments):
        inside.set()
        time.sleep(0.5)
        return lead_hooks.on_stop(*arguments)

    monkeypatch.setitem(lead_hooks.HANDLERS, "Stop", slow_stop)
    with ThreadPoolExecutor() as pool:
        stop = pool.submit(client.fire, "Stop")
        assert inside.wait(30)
        ended = driver.json("cancel")
    assert calls(stop.result())

    assert client.fire("Stop", last_assistant_message=ended["say"]) is None
    for event in ("Stop", "UserPromptSubmit", "PostToolBatch", "SessionStart"):
        assert client.fire(event) is None
    assert driver.json("next")["status"] == "cancelled"


def test_a_step_whose_agent_is_busy_gets_no_reminder_and_no_second_agent(client, driver):
    call = due(client, driver, "explore")
    client.launch(call, "first")

    assert [client.fire("Stop", background_tasks=[{"id": "first"}]) for _ in range(5)] == [None] * 5
    assert "under way" in denial(client.fire("PreToolUse", tool_name="Agent", tool_input=call["input"]))


def test_an_agent_that_vanishes_is_replaced_and_its_late_report_is_ignored(client, driver):
    call = due(client, driver, "explore")
    first = client.launch(call, "first")

    again = next(one for one in calls(client.fire("Stop", background_tasks=[])) if one["step"] == call["step"])
    second = client.launch(again, "second")

    client.fire("SubagentStop", last_assistant_message=json.dumps(sample.EXPLORATION), **first)
    assert driver.json("next")["waiting"] == [call["step"]]
    client.fire("SubagentStop", last_assistant_message=json.dumps(sample.EXPLORATION), **second)
    assert driver.json("next")["waiting"] == []


def test_a_teammate_that_never_reports_is_not_waited_for_without_end(teams, client, driver, monkeypatch):
    call = due(client, driver, "explore")
    client.launch(call, "silent")
    later = time.time() + AGENT_DEADLINE_HOURS * 3600 + 1
    monkeypatch.setattr(time, "time", lambda: later)

    order = driver.json("next")

    assert [step["tool"] for step in order["dispatch"]] == ["TaskStop", "Agent"]
    assert "did not finish" in order["say"]


def test_a_teammate_that_is_never_closed_is_named_and_holds_up_no_other_run(teams, client, driver):
    riko = client.launch(due(client, driver, "explore"), "stubborn")
    driver.json("cancel")

    *reminders, last = (client.fire("Stop") for _ in range(lead_hooks.NUDGES + 1))

    assert [[call["tool"] for call in calls(answer)] for answer in reminders] == [["TaskStop"]] * lead_hooks.NUDGES
    assert list(last) == ["systemMessage"]
    assert riko["agent_type"] in last["systemMessage"]
    assert client.command("team-orchestrate", "Another task")[0]["step"].startswith("r2.")


def test_a_reviewer_that_is_a_teammate_cannot_edit_whatever_tools_it_is_given(teams, client, driver):
    lawliet = client.launch(due(client, driver, "review"), "judge")
    edit = {"tool_name": "Edit", "tool_input": {"file_path": str(client.directory / "slug.py")}}

    assert not lawliet["agent_type"].startswith("podium:")
    assert denial(client.fire("PreToolUse", **edit, **lawliet))


def test_hooks_in_a_worktree_protect_the_shared_stash_and_find_the_run(slug, client, driver):
    slug.commit({"tickets.json": json.dumps({"tickets": [backlog.ticket("a")]})})
    client.command("backlog", "tickets.json")
    call = backlog.play_to(driver, "r1.a.implement.1")
    loid = client.launch(call, "loid") | {"cwd": f"{call['cwd']}/tests"}
    (worktree,) = backlog.worktrees(slug)
    files = sorted(worktree.rglob("*"))

    stash = {"tool_name": "Bash", "tool_input": {"command": "git stash; git stash pop"}}
    assert "off limits" in denial(client.fire("PreToolUse", **stash, **loid))
    client.fire("SubagentStop", last_assistant_message=json.dumps(sample.DONE), **loid)

    assert [step["step"] for step in driver.json("next")["dispatch"]] == ["r1.a.implement.2"]
    assert sorted(worktree.rglob("*")) == files


def test_a_missing_git_is_named_once_and_starts_no_run(slug, client, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path / "nothing"))

    answer = client.fire("UserPromptExpansion", command_name="podium:orchestrate", command_args=sample.TASK)

    assert answer["continue"] is False
    (message,) = answer["stopReason"].splitlines()
    assert "Install git" in message
    assert client.fire("Stop") is None
    assert not slug.repo.home.exists()
