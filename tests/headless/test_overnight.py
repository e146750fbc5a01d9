"""Limits, outages, crashes and budgets."""

import itertools
import json
import os
import signal
import threading
import time
from collections import Counter

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from podium.demo import sample
from podium.demo.server import ApiError, HangUp, call
from podium.engine.live import opened
from podium.hosts.headless import outage
from podium.model import events as e
from podium.model.text import MARKER
from support.backlog import log, worktrees
from support.night import until
from support.stage import after, once

QUICK = ("run", "orchestrate", "--quick", sample.TASK)


def landed(night):
    return sum(".land." in event.step for event in night.events(e.Reported))


def is_gone(processes):
    return not [one for one in processes if one.is_running() and one.status() != psutil.STATUS_ZOMBIE]


def test_twenty_tickets_land_through_a_429_a_529_a_dropped_connection_and_a_kill(night):
    # Each lasts for longer than the client's own retries.
    mishaps = {"t2": ApiError("Slow down", 429), "t7": ApiError("Overloaded", 529), "t18": HangUp()}
    left = Counter(dict.fromkeys(mishaps, 3))

    def mishap(request):
        for ticket, error in mishaps.items():
            if f"Step: r1.{ticket}.implement" in request.first and request.turn and left[ticket]:
                left[ticket] -= 1
                raise error

    night.mishap = mishap
    process = night.start("run", *night.backlog(20))
    until(lambda: landed(night) >= 11, 200)
    children = psutil.Process(process.pid).children(recursive=True)
    process.kill()
    night.finish(process, -signal.SIGKILL)
    until(lambda: is_gone(children), 15)
    assert "Run r1 is interrupted" in night.podium("status")

    assert "20 of 20 tickets landed" in night.podium("resume")
    assert sorted(log(night.project)) == sorted(f"Add t{number}" for number in range(1, 21))
    assert left.total() == 0
    waits = " ".join(event.reason for event in night.events(e.Delayed))
    assert [word in waits for word in ("429", "529", "dropped")] == [True] * 3
    assert night.repeated() == []
    assert not [step for step in night.steps() if not step.endswith(".1")]
    assert worktrees(night.project) == []


def test_a_usage_limit_is_waited_out_in_silence_and_the_conversation_goes_on(night):
    del night.env["ANTHROPIC_API_KEY"]
    night.env["CLAUDE_CODE_OAUTH_TOKEN"] = "dummy"
    resets, refused = [], []

    def mishap(request):
        if request.turn and not resets:
            resets.append(int(time.time()) + 9)
        if resets and time.time() < resets[0]:
            refused.append(request)
            limit = {"status": "rejected", "reset": str(resets[0]), "representative-claim": "five_hour"}
            raise ApiError("Limit", 429, {f"anthropic-ratelimit-unified-{name}": x for name, x in limit.items()})

    night.mishap = mishap
    process = night.start("run", *night.backlog(3))
    until(lambda: night.events(e.Delayed))
    assert "Waiting until" in night.podium("status")

    assert MARKER in night.finish(process)
    assert 1 <= len(refused) <= 3
    assert night.events(e.Delayed)[-1].until == resets[0]
    assert max(Counter(night.steps()).values()) == 1
    assert not any(event.counts for event in night.events(e.Lost))


@pytest.mark.parametrize("error", [ApiError("Invalid key", 401), ApiError("Your workspace is disabled", 400)])
def test_an_error_that_waiting_cannot_mend_pauses_at_once_and_parks_nothing(night, error):
    def mishap(request):
        raise error

    night.mishap = mishap

    assert str(error) in night.podium("run", *night.backlog(2), code=3)
    assert len(night.events(e.Lost)) <= 2
    night.mishap = lambda request: None
    assert "2 of 2 tickets landed" in night.podium("resume")


def test_a_model_that_is_not_there_gives_way_to_the_default(night):
    def mishap(request):
        if request.body["model"] == "no-such-model":
            raise ApiError("model: no-such-model", 404)

    night.mishap = mishap
    night.project.commit({".claude/podium.yaml": "models: {loid: haiku}"})
    night.env["ANTHROPIC_DEFAULT_HAIKU_MODEL"] = "no-such-model"

    assert MARKER in night.podium(*QUICK)


@pytest.mark.parametrize("limit", [("--max-cost", "0.2"), ("--max-tokens", "50000"), ("--max-minutes", "0.03")])
def test_a_budget_stops_a_backlog_and_resume_finishes_it(night, limit):
    page = night.podium("run", *night.backlog(5), *limit, code=3)

    assert f"{limit[0]} is reached" in page
    assert landed(night) < 5
    assert "5 of 5 tickets landed" in night.podium("resume")
    assert night.repeated() == []
    # An interrupted request brings no count.
    assert 0.8 < night.run().tokens.input / sum(request.size // 4 for request in night.model.requests) <= 1


@pytest.mark.parametrize("limit", [("--max-cost", "0.01"), ("--max-tokens", "1000")])
def test_a_budget_stops_an_agent_that_never_ends(night, limit):
    night.cast.parts["implement"] = lambda brief: [lambda: time.sleep(0.3) or [call("Bash", command="ls")]]

    night.podium(*QUICK, *limit, code=3)
    first = len(night.model.requests)
    night.podium("resume", *limit, code=3)

    assert first <= 3
    assert first < len(night.model.requests) <= first + 3
    assert night.steps() == ["implement.1"]


def test_the_meter_is_read_while_agents_share_a_cost_budget(night):
    arguments = night.backlog(4)
    night.cast.parts["implement"] = lambda brief: [lambda: time.sleep(1) or [call("Bash", command="ls")]]

    night.podium("run", *arguments, "--max-cost", "0.09", code=3)

    assert len(night.model.requests) < 4 * 3
    assert len(night.events(e.Spent)) > 4


def test_what_is_left_of_a_budget_outlasts_a_crash(night):
    never = threading.Event()
    night.cast.parts["implement"] = lambda brief: [once(never, sample.DONE)]
    process = night.start(*QUICK, "--max-tokens", "9000")
    until(night.steps)
    process.kill()
    night.cast.parts["implement"] = sample.implement

    assert "--max-tokens is reached" in night.podium("resume", code=3)
    never.set()


@pytest.mark.parametrize("stop", [lambda pid: os.killpg(pid, signal.SIGINT), lambda pid: os.kill(pid, signal.SIGTERM)])
def test_an_interrupt_keeps_the_work_and_the_conversation(night, stop):
    moves = itertools.count()
    never = threading.Event()

    def implement(brief):
        return [sample.implement(brief)[0], lambda: sample.DONE if next(moves) else once(never, sample.DONE)()]

    night.cast.parts["implement"] = implement
    process = night.start(*QUICK)
    until(lambda: night.steps() and night.brief("implement.1").replies)
    children = psutil.Process(process.pid).children(recursive=True)
    stop(process.pid)

    assert "It was interrupted" in night.finish(process, code=3)
    assert "Traceback" not in night.log
    until(lambda: is_gone(children), 5)
    assert MARKER in night.podium("resume")
    assert night.steps().count("implement.1") == 1
    assert not any(event.counts for event in night.events(e.Lost))
    never.set()


def test_ctrl_c_stops_a_squad_at_once_however_often_it_is_pressed(night):
    never = threading.Event()
    night.project.write({"shop.py": "x = 1\n"})
    night.cast.parts["inspect"] = lambda brief: [once(never, "")]
    process = night.start("run", "team-review")
    until(lambda: len(night.steps()) == 4)
    for _ in range(3):
        os.killpg(process.pid, signal.SIGINT)
        time.sleep(0.02)

    assert "It was interrupted" in night.finish(process, code=3)
    assert "Traceback" not in night.log
    never.set()


def test_a_killed_run_takes_its_agents_and_checks_with_it(night):
    night.project.commit({".claude/podium.yaml": f"checks: {{test: touch {night.home}/began; sleep 600}}"})
    night.cast.parts["explore"] = lambda brief: [after(0.2, [call("Bash", command="ls")])]
    process = night.start("run", "orchestrate", sample.TASK)
    until(lambda: night.steps() and (night.home / "began").exists())
    children = psutil.Process(process.pid).children(recursive=True)
    process.kill()

    assert {"claude", "sleep"} <= {child.name() for child in children if child.is_running()}
    until(lambda: is_gone(children), 15)


def test_a_check_that_keeps_dying_parks_only_its_ticket(night):
    arguments = night.backlog(2, check="! test -e t1.txt || kill -9 $PPID", max_parallel=1)
    night.cast.parts["implement"] = lambda brief: [brief.write(f"{brief.field('Ticket')}.txt", "x"), sample.DONE]

    assert "its process was killed" in night.podium("run", *arguments, code=1)
    assert log(night.project) == ["Add t2"]


def test_a_conversation_that_the_api_refuses_is_begun_afresh(night):
    def mishap(request):
        if request.turn and "You were cut short" in json.dumps(request.messages):
            raise ApiError("messages.1: invalid content")

    night.cast.parts["implement"] = lambda brief: [lambda: time.sleep(0.3) or [call("Bash", command="ls")]]
    night.podium(*QUICK, "--max-tokens", "1000", code=3)
    night.cast.parts["implement"], night.mishap = sample.implement, mishap

    assert MARKER in night.podium("resume")


def test_a_run_that_is_stopped_as_it_starts_has_its_budget(night):
    process = night.start("run", *night.backlog(8, max_parallel=8), "--max-tokens", "10")
    until((night.project.repo.common / "worktrees").exists)
    process.terminate()
    night.finish(process, code=3)

    assert "--max-tokens is reached" in night.podium("resume", code=3)
    assert "Budget: 10 tokens in all." in night.log


def test_a_limit_is_not_lifted_before_the_user_is_told_of_it_nor_a_driver_replaced(night):
    go_on = threading.Event()
    night.cast.parts["explore"] = lambda brief: [once(go_on, sample.EXPLORATION)]
    process = night.start("run", "orchestrate", sample.TASK, "--max-tokens", "100")
    until(night.steps)
    night.podium("pause")
    shell, night.env = night.env, night.env | {"CLAUDE_PID": str(os.getpid()), "CLAUDE_CODE_SESSION_ID": "one"}
    night.podium("resume", code=2)
    assert "`podium run` is driving" in night.log
    night.env = shell
    go_on.set()

    assert "You asked for a pause" in night.finish(process, code=3)
    assert "--max-tokens is reached" in night.podium("resume", code=3)
    assert MARKER in night.podium("resume")


def test_a_pause_that_only_quotes_an_option_lifts_no_limit(night):
    go_on = threading.Event()
    night.cast.parts["explore"] = lambda brief: [once(go_on, sample.EXPLORATION)]
    process = night.start("run", "orchestrate", sample.TASK, "--max-tokens", "100")
    until(night.steps)
    with opened(night.project.repo) as live:
        live.pause("Set-up failed: --max-tokens is no option of this script.")
    go_on.set()
    night.finish(process, code=3)

    assert "--max-tokens is reached" in night.podium("resume", code=3)


@given(st.lists(st.tuples(st.sampled_from("abc"), st.floats(0, 30)), max_size=40))
def test_in_an_outage_one_agent_tries_at_a_time_ever_more_seldom(tries):
    state, now, waits = outage.Outage(), 1000.0, []
    for step, seconds in tries:
        now = max(now, state.until)
        assert state.admits(now, [])
        assert not (state.strikes and state.admits(now, [now]))
        is_hopeful = state.strike(step, now, now + seconds, None)
        now += seconds
        waits.append(round(state.until - now))
        assert not state.admits(now, [])
        assert is_hopeful == (len(waits) <= len(outage.DELAYS))
    assert waits == sorted(waits)
