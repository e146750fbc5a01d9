"""A slash command's flags and task."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.parts import refusal
from podium.engine import commands
from podium.model.errors import UserError
from support.driver import Driver

COMMAND = commands.load("team-orchestrate")
FLAGS = st.lists(st.sampled_from(["use-deep-dive", "force-sequential", "quick"]))
TASKS = st.text().map(str.strip).filter(bool)
GAPS = st.sampled_from([" ", "  ", "\n", "\t"])


@given(FLAGS, GAPS, TASKS.filter(lambda task: not task.startswith("--")))
def test_flags_lead_and_the_rest_is_the_task(flags, gap, task):
    task += " --quick --unknown"
    assert COMMAND.parse(gap.join([*(f"--{flag}" for flag in flags), task])) == (dict.fromkeys(flags, ""), task)


@given(st.sampled_from(["", "--quick ", "-- ", "--unknown="]), TASKS)
def test_after_two_dashes_anything_is_the_task(opening, task):
    assert COMMAND.parse(f"-- {opening}{task}") == ({}, opening + task)


@given(st.lists(st.sampled_from(["--", "-", "quick", "=", " ", "\n", "x"]) | st.text(max_size=2)).map("".join))
def test_any_arguments_give_a_task_from_their_end_or_one_line(arguments):
    try:
        task, complaint = COMMAND.parse(arguments)[1], []
    except UserError as error:
        task, complaint = "", str(error).splitlines()
    assert (task and arguments.rstrip().endswith(task)) or len(complaint) == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["team-orchestrate", "--quick"], "The task is missing"),
        (["team-orchestrate", "--fast", "Do it"], "Unknown flag --fast"),
        (["team-orchestrate", "--quick=yes", "Do it"], "takes no value"),
        (["orchestra", "Do it"], "Unknown command"),
    ],
)
def test_bad_arguments_get_one_line_and_start_no_run(driver, arguments, cause):
    assert cause in refusal(driver, "start", *arguments)
    assert "There is no run" in refusal(driver, "next")


def test_a_folder_without_git_gets_one_line(home):
    assert "git" in refusal(Driver(home), "start", "orchestrate", "Do it")


def test_an_awkward_task_reaches_the_brief_unchanged_through_the_inbox(slug, driver):
    task = 'Say "it\'s" `date` $(date) {{ 1 + 1 }} 🎉\r\n---\n\tStep: two'
    slug.write({".podium/task": f"--force-sequential {task}"})
    driver.json("start", "team-orchestrate", "--file", ".podium/task")
    assert f"<task>\n{task}\n</task>".encode() in driver.podium("brief", "r1.explore.1").stdout_bytes
    assert not (slug.root / ".podium").exists()
