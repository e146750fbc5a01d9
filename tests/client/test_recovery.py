"""Agents, leads and clients fail. No finished step is done twice."""

import re
import subprocess
import threading

import pytest

from podium.demo import client, sample
from podium.demo.server import ApiError, say
from podium.model.places import PLUGIN_ROOT
from podium.model.text import MARKER
from support.stage import BUILD, TEAMS, once

FINISHED = r"- Duration: .*iteration"
ONE_RETRY = ["explore.1", "plan.1", "implement.1", "implement.1", "review.1", "verify.1"]


def die():
    raise ApiError("boom")


def first_time(stage, moves):
    """A Loid who makes these moves when first started, and does his work when started again."""
    return lambda brief: moves if stage.steps().count("implement.1") == 1 else sample.implement(brief)


def held_loid(stage):
    """Loid stays at work until the event is set."""
    go = threading.Event()
    stage.cast.parts["implement"] = lambda brief: [once(go, sample.implement(brief)[0]), sample.DONE]
    return go


def test_malformed_report_is_corrected_by_the_same_agent(stage):
    stage.cast.parts["review"] = lambda brief: ["Looks good to me!", {"summary": "ok"}, sample.APPROVAL]

    assert MARKER in stage.headless()
    assert stage.steps().count("review.1") == 1
    first, second = stage.brief("review.1").replies
    assert "holds no JSON object" in first
    assert "'findings' is a required property" in second


def test_malformed_report_that_is_handed_back_in_auto_mode_is_corrected(stage):
    stage.cast.parts["review"] = lambda brief: ["Looks good to me!", sample.APPROVAL]
    with stage.terminal("--permission-mode", "auto") as terminal:
        terminal.type(BUILD)
        terminal.wait_for(FINISHED, timeout=120)

    assert stage.status() == "verified"
    assert len(stage.steps()) == len(set(stage.steps()))
    assert "SubagentHandback" in stage.brief("review.1").tools
    (objection,) = stage.brief("review.1").replies
    assert "holds no JSON object" in objection


def test_dead_agent_is_started_again_headless(stage):
    stage.cast.parts["implement"] = first_time(stage, [die])

    assert MARKER in stage.headless()
    assert stage.steps() == ONE_RETRY


@pytest.mark.parametrize("mode", [None, "in-process", "tmux"])
def test_dead_agent_is_started_again_interactively(stage, mode):
    stage.cast.parts["implement"] = first_time(stage, [die])
    with stage.terminal(*(("--teammate-mode", mode) if mode else ()), env=TEAMS if mode else {}) as terminal:
        terminal.type(BUILD)
        terminal.wait_for(FINISHED, timeout=120)

    assert stage.status() == "verified"
    assert sorted(stage.steps()) == sorted(ONE_RETRY)


def test_agent_that_dies_twice_pauses_the_run_until_it_is_resumed(stage):
    stage.cast.parts["review"] = lambda brief: [die]
    assert "Step r1.review.1 (Lawliet reviews) came to nothing twice" in stage.headless()

    stage.cast.parts["review"] = sample.PARTS["review"]
    assert MARKER in stage.headless("/podium resume")
    assert stage.steps().count("implement.1") == 1


def test_usage_limit_pauses_the_run_and_uses_up_no_retry(stage):
    def limited():
        raise ApiError("You have hit your limit", 429)

    stage.cast.parts["plan"] = lambda brief: [limited]

    assert "The model is out of reach" in stage.headless(env={"CLAUDE_CODE_MAX_RETRIES": "0"})
    assert not any(stage.run().losses.values())
    assert stage.steps() == ["explore.1", "plan.1"]

    stage.cast.parts["plan"] = sample.PARTS["plan"]
    assert MARKER in stage.headless("/podium resume")
    assert stage.steps().count("explore.1") == 1


@pytest.mark.parametrize("command", ["/compact", "/clear"])
def test_run_goes_on_after_the_lead_has_lost_its_context(stage, command):
    go = held_loid(stage)
    with stage.terminal() as terminal:
        terminal.type(BUILD)
        terminal.wait_for("Loid implements…")
        terminal.type(command)
        terminal.wait_until(lambda: "Compacted" in terminal.screen() or "Riko" not in terminal.screen())
        go.set()
        terminal.wait_for(FINISHED)

    assert stage.status() == "verified"
    assert len(stage.steps()) == len(set(stage.steps()))


@pytest.mark.parametrize("comeback", [("/podium resume",), ("go on", "--continue")])
def test_killed_client_resumes_where_it_was(stage, comeback):
    at_work, never = threading.Event(), threading.Event()
    stage.cast.parts["implement"] = first_time(stage, [lambda: at_work.set() or once(never, "")()])
    with stage.start() as process:
        assert at_work.wait(60)
        client.kill(process)
    assert "Interrupted: its session is gone" in stage.headless("/podium status")

    if "--continue" in comeback:
        comeback = (comeback[0], "--resume", stage.run().owner.session)
    assert MARKER in stage.headless(*comeback)
    assert stage.steps() == ONE_RETRY


def test_second_session_is_left_alone(stage):
    go = held_loid(stage)
    with stage.terminal() as terminal:
        terminal.type(BUILD)
        terminal.wait_for("Loid implements…")
        events, requests = len(stage.run().events), len(stage.cast.lead.requests)

        stage.headless("What does /team-orchestrate do?")

        (request,) = stage.cast.lead.requests[requests:]
        assert "podium-next" not in request.first
        assert len(stage.run().events) == events
        go.set()
        terminal.wait_for(FINISHED)


def test_lead_that_will_not_dispatch_is_let_go_after_three_nudges(stage):
    requests = []
    stage.cast.lead = lambda request: requests.append(request) or [say("No.")]

    assert "paused. The lead did not start" in stage.headless()
    assert len(requests) == 4


def test_lead_whose_calls_never_start_an_agent_is_let_go(stage):
    lead = stage.cast.lead

    def spoil(request):
        blocks = lead(request)
        for block in blocks:
            if block.get("name") == "Agent":
                block["input"]["model"] = 7
        return blocks

    stage.cast.lead = spoil

    assert "r1.explore.1 could not be started" in stage.headless()
    assert len(lead.requests) < 10


def test_user_can_ask_something_else_and_then_cancel(stage):
    go = held_loid(stage)
    with stage.terminal() as terminal:
        terminal.type(BUILD)
        terminal.wait_for("Loid implements…")
        requests = len(stage.cast.lead.requests)
        terminal.type("What time is it?")
        terminal.wait_for(r"● Waiting\.")
        assert len(stage.cast.lead.requests) == requests + 1

        terminal.type("/podium cancel")
        terminal.wait_for("Run r1 is cancelled")
        go.set()

    assert stage.status() == "cancelled"
    assert stage.run().agents == {}
    assert stage.project.read("slug.py") == sample.FILES["slug.py"]


@pytest.mark.parametrize("mode", ["in-process", "tmux"])
def test_resume_replaces_a_hung_teammate_once_and_shows_an_ending_that_an_override_brought(stage, mode):
    never = threading.Event()
    stage.cast.parts["review"] = lambda brief: [lambda: never.wait(200) * "" or sample.APPROVAL]
    with stage.terminal("--teammate-mode", mode, env=TEAMS) as terminal:
        terminal.type(f"/team-orchestrate --quick {sample.TASK}")
        terminal.wait_until(lambda: "verify.1" in stage.steps() and "r1.verify.1" in stage.run().results, 100)
        terminal.wait_until(lambda: len(stage.run().agents) == 1)
        terminal.type("/podium resume")
        terminal.wait_until(lambda: stage.steps().count("review.1") == 2)
        state = stage.project.root / ".claude/team-orchestration.local.md"
        terminal.wait_until(lambda: stage.run().launches["r1.review.1"].teammate.endswith("try2"))
        state.write_text(re.sub(r'(review:\n +status: )"in_progress"', r'\1"passed"', state.read_text()))
        subprocess.run(
            ["sh", PLUGIN_ROOT / "scripts/podium", "merge"],
            cwd=stage.project.root,
            env=client.environment(stage.model, stage.home),
            check=True,
        )
        terminal.type("/podium resume")
        terminal.wait_for("All gates passed, with your override")

    assert stage.steps().count("review.1") == 2
    assert stage.run().agents == {}
    never.set()
