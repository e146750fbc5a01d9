"""The team-mode skill, in a folder without git."""

import json
import re
import shutil
import threading

import pytest

from podium.demo.server import ApiError, call, say
from podium.engine.journal import Journal
from podium.hosts.claude.payload import text_of
from podium.model.places import PLUGIN_ROOT
from support.stage import PLUGIN, TEAMS

PODIUM = f'sh "{PLUGIN_ROOT}/scripts/podium" team'


def team(words, text=None):
    if text is None:
        return [call("Bash", command=f"{PODIUM} {words}")]
    name = ".podium/" + re.sub(r"\W", "-", words) + ".json"
    return [call("Write", file_path=name, content=text), call("Bash", command=f"{PODIUM} {words} --file {name}")]


class Play:
    """Ann is slow, Bob dies on his first task however often he is started, and the critic reviews."""

    def __init__(self):
        self.ann_may_answer = threading.Event()
        self.results, self.requests = [], {}
        self.script, self.heard = self.lead(), None

    def lead(self):
        todos = json.dumps([{"id": "a", "title": "Read"}, {"id": "b", "title": "Price"}])
        if "You lead a small team" not in self.heard:
            yield [call("Skill", skill="podium:team-mode")]
        yield team("write_plan", "Which queue?")
        yield [
            *team("write_todos", todos),
            *team("spawn_agent ann", "Be brief."),
            *team("spawn_agent bob"),
            *team("spawn_agent critic --role reviewer"),
            *team("send_message ann --todo a", "FIRST"),
            *team("send_message bob --todo b", "DOOMED"),
        ]
        yield team("get_agent_result ann")
        self.ann_may_answer.set()
        yield from self.collect("ann")
        yield from self.collect("bob")
        yield team("send_message ann --todo b", "SECOND")
        yield from self.collect("ann")
        yield team("finish", "Too soon.")
        yield team("send_message critic", "Be hard.")
        yield from self.collect("critic")
        yield [step for name in ("ann", "bob", "critic") for step in team(f"close_agent {name}")]
        yield team("finish", "Use Kafka.")
        while True:
            yield [say("All over. " + re.findall(r"The answer and each result: podium show r\d+", self.heard)[0])]

    def collect(self, name):
        yield team(f"get_agent_result {name} --wait")
        while [result for result in self.results if result.get("agent_id") == name][-1]["status"] == "busy":
            yield team(f"get_agent_result {name} --wait")

    def __call__(self, request):
        if not request.tools:
            return [say("Podium")]
        if step := re.search(r"^Step: r1\.(\w+)", request.first, re.MULTILINE):
            return self.agent(step[1], request)
        self.heard = text_of(request.messages)
        printed = re.findall(
            r'^(?:<podium-next>)?(\{"(?:agent_id|dispatch|status|plan|run_status)".*\})', request.last, re.M
        )
        self.results += map(json.loads, printed)
        steps = {step["step"]: step for order in map(json.loads, printed) for step in order.get("dispatch", ())}
        calls = [call(step["tool"], **step["input"]) for step in steps.values()]
        return calls or next(self.script)

    def agent(self, name, request):
        self.requests[name] = request
        if name == "bob":
            raise ApiError("boom")
        if name == "critic":
            return [say("Both hold.")]
        if not request.turn:
            search = re.findall(r"`(\S+ team search_document) ", request.first)[0]
            return [call("Bash", command=f"{search} 'message order'")]
        if handle := re.search(r"Follow the brief in (\S.*\.md)", request.last):
            return [call("Read", file_path=handle[1])]
        if "SECOND" in request.last:
            return [say("It is free." + " Really." * 2000)]
        self.ann_may_answer.wait(60)
        return [say("Kafka keeps order.")]


@pytest.fixture
def play(stage):
    shutil.rmtree(stage.project.root / ".git")
    stage.project.write({"queues.md": "Kafka keeps messages in order.\n"})
    stage.flags = (*PLUGIN, "--permission-mode", "manual", "--allowedTools", "Skill")
    stage.cast = Play()
    return stage.cast


def check(stage, play):
    statuses = [(result["agent_id"], result["status"]) for result in play.results if "agent_id" in result]
    assert statuses.count(("ann", "done")) == 2
    assert ("bob", "failed") in statuses
    assert statuses[statuses.index(("ann", "done")) - 1] == ("ann", "busy")
    assert "cannot finish yet. Results that no reviewer has seen: ann." in play.heard
    # Her second task came to the same conversation, which has the search's passage.
    assert all(text in text_of(play.requests["ann"].messages) for text in ("FIRST", "queues.md, line 1", "SECOND"))
    assert all(text in play.requests["critic"].first for text in ("Kafka keeps order.", "It is free."))
    assert "No result came from: bob." in play.heard
    # A long result is for the lead to read, so nobody is asked to shorten it.
    assert "stored your whole report" not in text_of(play.requests["ann"].messages)
    ending = Journal(stage.project.root / ".podium/podium").load("r1").ending
    assert ending.record.chapters[0].passages[0].text.strip() == "Use Kafka."


def test_a_team_of_subagents_with_a_busy_agent_and_a_dead_one(stage, play):
    assert "All over." in stage.headless("Which queue should we use?")
    check(stage, play)
    assert stage.stream[-1]["permission_denials"] == []


@pytest.mark.parametrize("mode", ["in-process", "tmux"])
def test_the_same_with_teammates(stage, play, mode):
    with stage.terminal("--teammate-mode", mode, env=TEAMS) as terminal:
        terminal.type(f"{'/team-mode ' * (mode == 'tmux')}Which queue should we use?")
        terminal.wait_for("All over", timeout=150)
        terminal.wait_until(lambda: len(terminal.panes()) == 1)
    check(stage, play)
