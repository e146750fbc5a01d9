"""Which tickets are under way, and when."""

import subprocess
import sys

import pytest

from podium.demo import sample
from podium.model.places import PLUGIN_ROOT
from support.backlog import OBSERVED, cheap, do, log, loid, module, play, run, start, ticket, worktrees


def tickets(order):
    return [step["ticket"] for step in order["dispatch"]]


@pytest.mark.parametrize(("settings", "started"), [({}, "abcd"), ({"max_parallel": 2}, "ab")])
def test_no_more_than_max_parallel_tickets_are_under_way(slug, driver, settings, started):
    cheap(slug, **settings)
    assert tickets(start(driver, *map(ticket, "abcde"))) == list(started)
    assert sorted(path.name for path in worktrees(slug)) == list(started)


def test_the_longest_chain_goes_first(slug, driver):
    cheap(slug, max_parallel=2)
    order = start(driver, ticket("a"), ticket("b"), ticket("c", "b"), ticket("d"), ticket("e", "d"), ticket("f", "e"))
    assert sorted(tickets(order)) == ["b", "d"]


def test_a_ticket_starts_without_waiting_for_a_wave(slug, driver):
    cheap(slug, max_parallel=2)
    order = start(driver, ticket("slow"), ticket("a"), ticket("b", "a"), ticket("c"))
    while others := [step for step in order["dispatch"] if step["ticket"] != "slow"]:
        (step,) = others
        do(driver, step)
        order = driver.json("next")
    assert log(slug) == ["Add a", "Add b", "Add c"]
    assert tickets(order) == ["slow"]


def test_tickets_whose_files_overlap_go_in_order_even_if_the_first_is_parked(slug, driver):
    cheap(slug)
    assert tickets(start(driver, ticket("a", files=["src/*"]), ticket("b", files=["src/b.py"]))) == ["a"]
    play(driver, implement=loid(a=[{"status": "blocked", "summary": "Which currency?"}]))
    assert log(slug) == ["Add b"]


def test_a_ticket_is_planned_if_need_be_and_reviewed_only_once_it_meets_its_criteria(slug, driver):
    cheap(slug)
    unmet = OBSERVED | {"criteria": [{"number": 1, "met": False, "evidence": "It does not."}]}
    ended = run(
        driver,
        ticket("a", acceptance=[]),
        implement=loid(a=[module("a"), {"more.py": ""}]),
        verify=lambda brief: unmet if brief.iteration == 1 else OBSERVED,
    )
    assert ended["status"] == "verified"
    asked = [step.removeprefix("r1.a.") for step in driver.briefs]
    assert asked == ["plan.1", "implement.1", "verify.1", "implement.2", "verify.2", "review.2"]


def test_a_goal_is_split_into_tickets(slug, driver):
    cheap(slug)
    driver.start(command="backlog", task="Add two modules")
    ended = play(driver, plan=sample.PLAN | {"tickets": [ticket("b", "a"), ticket("a")], "assumptions": ["No docs."]})
    assert log(slug) == ["Add a", "Add b"]
    assert "Assumed: No docs." in ended["say"]


def test_the_command_line_starts_without_loading_the_tools():
    """Imports are most of what `podium next` costs."""
    code = "import sys, podium.ui.run_commands; sys.exit('podium.gates.gate' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=PLUGIN_ROOT / "python").returncode == 0
