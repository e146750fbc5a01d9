"""`podium team`, in a folder without git."""

import json
import os
import threading

import pytest

from podium.engine.live import opened
from podium.git.repo import Repo
from support.driver import Driver

TODOS = [{"id": "a", "title": "Read"}, {"id": "b", "title": "Compare", "depends_on": ["a"]}]


class Lead(Driver):
    def team(self, *words, text="Do it."):
        return self.json("team", *words, stdin=text)

    def refused(self, *words, text="Do it."):
        result = self.podium("team", *words, stdin=text)
        assert result.exit_code == 2, result.output
        return result.stderr

    def todos(self, todos):
        (self.directory / "todos.json").write_text(json.dumps(todos))
        return self.podium("team", "write_todos", "--file", "todos.json")

    def send(self, name, *flags, text="Do it.", answer=None):
        """Gives the agent's brief."""
        [call] = self.team("send_message", name, *flags, text=text)["dispatch"]
        brief = self.podium("brief", call["step"]).stdout
        if answer:
            self.json("report", call["step"], stdin=answer)
        return brief


@pytest.fixture
def lead(tmp_path, home):
    (tmp_path / "pile").mkdir()
    return Lead(tmp_path / "pile")


@pytest.fixture
def crew(lead):
    lead.team("write_plan", text="--quick: Which 'queue' is $best?")
    lead.todos(TODOS)
    (lead.directory / "prompt").write_text("Prefer recent papers.")
    lead.team("spawn_agent", "ann", "--file", "prompt")
    lead.team("spawn_agent", "bob")
    lead.team("spawn_agent", "critic", "--role", "reviewer")
    return lead


def test_nothing_comes_before_the_plan(lead):
    assert "Plan first" in lead.refused("spawn_agent", "ann")
    assert "Give the plan" in lead.refused("write_plan", text=" \n")
    assert not list(lead.directory.iterdir())


def test_a_team_goes_from_plan_to_close(crew):
    first = crew.send("ann", "--todo", "a", answer='Kafka, {"not": json')
    for text in ("--quick: Which 'queue' is $best?", "Prefer recent papers.", "team search_document"):
        assert text in first
    assert crew.team("get_agent_result", "ann")["result"] == 'Kafka, {"not": json'
    assert "Kafka" in crew.send("bob", "--todo", "b", answer="NATS is lighter.")
    assert "no reviewer has seen: ann, bob" in crew.refused("finish")

    review = crew.send("critic", answer="Bob gives no source.")
    assert all(text in review for text in ("Kafka", "NATS is lighter."))
    again = crew.send("bob", answer="See nats.md.")
    assert all(text in again for text in ("And you answered:\n<result>\nNATS is lighter.", "Bob gives no source."))
    assert "no reviewer has seen: bob." in crew.refused("finish")
    assert "Kafka" not in crew.send("critic", answer="Good.")
    assert "Agents not closed: ann, bob, critic." in crew.refused("finish")

    for name in ("ann", "bob", "critic"):
        assert crew.team("close_agent", name)["status"] == "closed"
    assert crew.team("finish", text="Use NATS.")["run_status"] == "done"
    (crew.directory / "deep").mkdir()
    assert "## The answer\n\nUse NATS." in crew.podium("show").stdout
    assert Lead(crew.directory / "deep").team("get_agent_result", "bob")["result"] == "See nats.md."


def test_code_holds_the_principles(crew):
    assert "depends on a" in crew.refused("send_message", "bob", "--todo", "b")
    crew.send("ann", "--todo", "a")
    assert crew.team("get_agent_result", "ann") == {"agent_id": "ann", "role": "teammate", "status": "busy"}
    for words, reason in (
        (("send_message", "ann"), "one task at a time"),
        (("send_message", "bob", "--todo", "a"), "Another agent is at work"),
        (("send_message", "bob", "--todo", "z"), "no todo 'z'"),
        (("send_message", "zed"), "no agent 'zed'"),
        (("spawn_agent", "Ann"), "already been an agent"),
        (("spawn_agent", "../x"), "letters, digits"),
        (("close_agent", "ann"), "ann is busy"),
        (("finish",), "Still busy: ann. Todos not done: b."),
    ):
        assert reason in crew.refused(*words)
    assert "must keep the todos that are begun" in crew.todos([{"id": "c", "title": "Other"}]).stderr
    assert "cycle" in crew.todos([TODOS[0] | {"depends_on": ["b"]}, TODOS[1]]).stderr


def test_a_task_that_is_given_up_opens_its_todo_again(crew):
    crew.send("ann", "--todo", "a")
    crew.team("close_agent", "ann", "--force")
    assert crew.team("list_agents")["todos"] == {"a": "open", "b": "open"}
    assert "ann is closed" in crew.refused("send_message", "ann")

    crew.send("bob", "--todo", "a")
    for _ in range(6):
        crew.podium("report", "r1.bob.task.1", stdin="")
    assert crew.team("get_agent_result", "bob")["status"] == "failed"
    crew.send("bob", "--todo", "a", answer="At last.")
    assert crew.team("list_agents")["todos"] == {"a": "done", "b": "open"}


def test_waiting_ends_when_the_result_is_in(crew):

    def answer():
        with opened(Repo.around(crew.directory)) as live:
            live.report("r1.ann.task.1", "Here it is.")

    crew.send("ann")
    assert crew.team("get_agent_result", "ann", "--wait", "--timeout", "1")["status"] == "busy"
    threading.Timer(0.3, answer).start()
    assert crew.team("get_agent_result", "ann", "--wait")["result"] == "Here it is."


@pytest.mark.parametrize("rule", ["./private/**", "//**/private/**"])
def test_the_search_gives_places_and_keeps_to_the_users_rules(lead, rule):
    for name, text in {
        "notes/a.md": "# Queues\n\nKafka keeps messages in order.\n",
        "private/b.txt": "Kafka costs a fortune.\n",
        ".claude/settings.json": json.dumps({"permissions": {"deny": [f"Read({rule})"]}}),
    }.items():
        (lead.directory / name).parent.mkdir()
        (lead.directory / name).write_text(text)
    found = lead.podium("team", "search_document", "does kafka keep order?").stdout
    assert found.startswith("## notes/a.md, line 1\n")
    assert "fortune" not in found
    assert "private/b.txt (closed by a permission rule)" in found
    assert "fortune" not in Lead(lead.directory / "private").podium("team", "search_document", "kafka").stdout
    assert "1 document" in Lead(lead.directory / "notes").podium("team", "search_document", "kafka").stdout
    assert "a.md" not in lead.podium("team", "search_document", "--in", "private", "kafka").stdout


def test_an_empty_team_cannot_finish_and_each_session_and_folder_has_its_own(lead, monkeypatch):
    lead.team("write_plan")
    assert "No teammate has given a result" in lead.refused("finish")
    (lead.directory / "other").mkdir()
    other = Lead(lead.directory / "other")
    for pid, name in ((os.getpid(), "ann"), (os.getppid(), "bob"), (os.getpid(), None)):
        monkeypatch.setenv("CLAUDE_PID", str(pid))
        monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", f"s{pid}")
        if name:
            assert other.team("write_plan")["plan"] == "written"
            other.team("spawn_agent", name)
    assert [agent["agent_id"] for agent in other.team("list_agents")["agents"]] == ["ann"]
