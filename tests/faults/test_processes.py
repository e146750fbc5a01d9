"""Real processes, many at once or killed at random, lose nothing. KILL_SEED picks other moments."""

import json
import os
import subprocess
from collections import Counter
from itertools import count
from pathlib import Path
from random import Random

import pytest

from podium.demo import sample
from podium.engine.journal import Journal
from podium.model import events as e
from podium.model.places import PLUGIN_ROOT
from support import backlog, doomed
from support.driver import Driver
from support.faults import finish, journal
from support.project import Project

KILLS = 50


def results(run):
    return Counter(event.step for event in run.events if isinstance(event, e.Reported))


def test_sixteen_processes_that_report_at_once_lose_nothing(slug, driver):
    backlog.cheap(slug, max_parallel=16)
    backlog.start(driver, *(backlog.ticket(f"t{number}") for number in range(16)))
    while checks := [step for step in driver.json("next")["dispatch"] if step["tool"] == "Bash"]:
        driver.do(checks[0])
    steps = driver.json("next")["dispatch"]
    assert [step["kind"] for step in steps] == ["implement"] * 16

    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    crowd = {}
    for step in steps:
        Path(step["cwd"], f"{step['ticket']}.txt").write_text("Right\n")
        process = subprocess.Popen([PLUGIN_ROOT / "scripts/podium", "report", step["step"]], cwd=slug.root, **pipes)
        crowd[step["step"]] = process
    # More than a pipe holds, so a write returns only when its process has started up and is reading.
    for id, process in crowd.items():
        process.stdin.write(" " * 200_000 + json.dumps(sample.DONE | {"summary": id}))
    for process in crowd.values():
        process.stdin.close()
    for process in crowd.values():
        with process:
            assert json.load(process.stdout)["status"] == "running"
        assert process.returncode == 0

    run = journal(slug)
    assert [run.result(id, dict)["summary"] for id in crowd] == list(crowd)
    assert set(results(run).values()) == {1}
    due = {step["step"] for step in driver.json("next")["dispatch"]}
    assert due == {id.replace("implement", "check") for id in crowd}


class Build:
    """Each command runs first in a process that is killed, and then again, as a lead would retry it."""

    def __init__(self, folder, flags, moments, chance=None):
        self.project, self.driver = Project(folder), Driver(folder)
        self.flags, self.moments, self.chance = flags, moments, chance
        self.kills = Counter()
        backlog.cheap(self.project)
        backlog.dirty(self.project)

    def events(self):
        return journal(self.project).events if Journal(self.project.repo.home).all_runs() else []

    def podium(self, *arguments, stdin=""):
        chance, before = self.chance, self.events()
        moment = chance.randint(1, self.moments[arguments]) if chance else 0
        delay = chance.choice([0, chance.uniform(0, 0.004)]) if chance else 0
        done = doomed.podium(self.project.root, arguments, stdin, moment, delay)
        print(arguments, moment, delay, done.code)
        assert done.code in (0, -9)
        if not chance:
            self.moments[arguments] = done.moments
        if done.code:
            self.kills["in a write" if (self.project.repo.home / "journal.db-journal").exists() else "elsewhere"] += 1

        after = self.events()
        assert after[: len(before)] == before
        if arguments[0] == "report" and done.output:
            assert arguments[1] in journal(self.project).results
        if done.code and not (arguments[0] == "start" and after):
            again = self.driver.podium(*arguments, stdin=stdin)
            assert again.exit_code == 0, again.output

    def outcome(self):
        before = backlog.belongings(self.project)
        self.podium("start", "orchestrate", *self.flags, "--", sample.TASK)
        order = finish(self.driver, self.podium)
        assert order["status"] == "verified", order
        assert backlog.belongings(self.project).items() >= before.items()
        assert backlog.worktrees(self.project) == []
        assert set(results(journal(self.project)).values()) == {1}
        assert 'status: "verified"' in self.project.read(".claude/orchestration.local.md")
        landed = backlog.log(self.project, format="%s %T") if "--isolate" in self.flags else []
        return results(journal(self.project)), landed, self.project.git("status", "--porcelain")


@pytest.mark.parametrize("flags", [["--quick"], ["--quick", "--isolate"]], ids=["in place", "isolated"])
def test_a_run_that_is_killed_at_random_ends_as_any_other(home, tmp_path, flags):
    chance, moments, kills = Random(f"{os.environ.get('KILL_SEED')} {flags}"), {}, Counter()
    expected = Build(tmp_path / "unharmed", flags, moments).outcome()

    folders = (tmp_path / str(number) for number in count())
    while kills.total() < KILLS:
        build = Build(next(folders), flags, moments, chance)
        assert build.outcome() == expected
        assert build.kills
        kills += build.kills
    print(kills)
    assert kills["in a write"]
