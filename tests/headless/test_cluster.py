"""Backlogs on a Dask cluster of real processes."""

import json
import threading
import time
from contextlib import closing
from pathlib import Path

import pytest

from podium.demo import sample
from podium.demo.server import call
from podium.model import events as e
from support.backlog import OBSERVED, log, module, ticket, worktrees
from support.cluster import Cluster
from support.night import note_writer, until
from support.stage import once


@pytest.fixture
def cluster(night, tmp_path):
    with closing(Cluster(tmp_path / "cluster", night.model)) as cluster:
        cluster.add_worker("one")
        yield cluster


def keys(requests):
    return {value for request in requests for name, value in request.headers.items() if name.lower() == "x-api-key"}


def test_twenty_tickets_give_the_same_tree_on_two_workers_of_which_one_is_killed(night, cluster):
    arguments = night.backlog(20, check=f"pwd >> {night.home}/checked")
    assert "--max-cost is reached" in night.podium("run", *arguments, "--max-cost", "1", code=3)
    assert 0 < len(log(night.project)) < 20
    night.podium("resume")
    night.model.requests.clear()
    (night.home / "checked").unlink()
    cluster.add_worker("two")
    victims = []

    def implement(brief):
        [move] = note_writer(brief)
        is_doomed = len(log(night.project, "podium-r2")) >= 6 and "/cluster/two/" in brief.field("Directory")
        if is_doomed and not victims:
            victims.append(brief.step)
            return [move, lambda: cluster.workers["two"].kill() or move()]
        return [move]

    night.cast.parts["implement"] = implement
    del night.env["ANTHROPIC_API_KEY"]

    assert "20 of 20 tickets landed" in night.podium("run", *arguments, "--scheduler", cluster.address)
    assert night.project.git("rev-parse", "podium-r2^{tree}") == night.project.git("rev-parse", "podium-r1^{tree}")
    assert [brief.step for brief in night.cast.briefs].count(victims[0]) == 2
    assert keys(night.model.requests) == {"dummy-one", "dummy-two"}
    assert all(place.startswith(str(cluster.folder)) for place in (night.home / "checked").read_text().splitlines())
    assert not any(str(night.home / ".local") in request.first for request in night.model.requests)
    assert night.run("r2").tokens.total
    assert worktrees(night.project) == []


def test_a_worker_sets_up_checks_and_compares_as_the_caller_would(night, cluster):
    old = "def test_old():\n    assert False\n"
    needs = "import pathlib\n\n\ndef test_set_up():\n    pathlib.Path('run.log').touch()\n    assert open('made.dat')\n"
    night.project.commit(
        {".claude/podium.yaml": "setup: touch made.dat", "tests/test_old.py": old, "tests/test_needs.py": needs}
    )
    logs = []

    def implement(brief):
        name = brief.field("Ticket")
        files = module(name)
        if name == "a":
            files["slug.py"] = sample.WRONG if brief.iteration == 1 else sample.RIGHT
        if name == "a" and brief.iteration == 2:
            logs.append(Path(brief.field("Full log of pytest")).read_text())
        return [
            *(brief.write(path, text) for path, text in files.items()),
            *[brief.check()] * (name == "b"),
            sample.DONE,
        ]

    plan = sample.PLAN | {"tickets": [ticket("a"), ticket("b", "a")]}
    night.cast.parts |= {"plan": lambda brief: [plan], "implement": implement}
    night.cast.parts["verify"] = lambda brief: ["It is fine."] if "cannot read" not in brief.text else [OBSERVED]

    page = night.podium("run", "backlog", "Add two modules", "--scheduler", cluster.address)

    assert "Failing before the change too: tests/test_old.py::test_old" in page
    assert "test_keeps_digits" in logs[0]
    changed = night.project.git("diff", "--name-only", "main", "podium-r1").split()
    assert changed == ["a.py", "b.py", "slug.py", "tests/test_a.py", "tests/test_b.py"]
    checks = [event.step for event in night.events(e.Began) if event.locked]
    assert checks == ["r1.a.check.0", "r1.a.check.1", "r1.a.check.2", "r1.b.check.0"]
    assert worktrees(night.project) == []


def test_a_budget_stops_a_workers_agent_and_its_edits_come_home(night, cluster):
    arguments = night.backlog(1, check="test -e made.dat", setup="touch made.dat")
    endless = lambda: time.sleep(0.3) or [call("Bash", command="ls")]  # noqa: E731
    night.cast.parts["implement"] = lambda brief: [brief.write("half.txt", "half\n"), endless]

    night.podium("run", *arguments, "--scheduler", cluster.address, "--max-tokens", "1000", code=3)
    assert (worktrees(night.project)[0] / "half.txt").read_text() == "half\n"

    night.cast.parts["implement"] = note_writer
    night.podium("resume", "--scheduler", "local")
    assert night.project.git("diff", "--name-only", "main", "podium-r1").split() == ["half.txt", "t1.txt"]


@pytest.mark.parametrize("is_remote", [False, True])
def test_a_pass_on_a_later_try_needs_a_waiver_wherever_the_tries_were(night, cluster, is_remote):
    seen = night.home / "seen"
    arguments = night.backlog(1, check=f"! test -e t1.txt || test -e {seen} || {{ touch {seen}; false; }}")
    night.cast.parts["implement"] = lambda brief: [
        brief.write("t1.txt", "x") if brief.iteration == 1 else brief.check(),
        sample.DONE,
    ]

    page = night.podium("run", *arguments, "--scheduler", cluster.address if is_remote else "local", code=1)

    assert "flaky:check:test" in page


def test_a_stray_file_does_not_wipe_out_a_failure(night, cluster):
    night.project.commit({".gitignore": "*.log\n"})
    seen = night.home / "seen"
    arguments = night.backlog(
        1, check=f"! test -e t1.txt || test -e {seen} || {{ touch {seen}; false; }}", max_iterations=1
    )
    night.cast.parts["implement"] = lambda brief: [
        brief.write("t1.txt", "x") + brief.write("debug.log", "x"),
        brief.check(),
        sample.DONE,
    ]

    assert "flaky:check:test" in night.podium("run", *arguments, "--scheduler", cluster.address, code=1)


def test_a_file_that_git_ignores_is_brought_home_and_proves_nothing(night, cluster):
    night.project.commit({".gitignore": "*.dat\n"})
    arguments = night.backlog(1, check="! test -e t1.txt || test -e table.dat", max_iterations=1)
    night.cast.parts["implement"] = lambda brief: [
        brief.write("t1.txt", "x") + brief.write("table.dat", "precious"),
        brief.check(),
        sample.DONE,
    ]

    page = night.podium("run", *arguments, "--scheduler", cluster.address, code=1)

    assert "Checks passed" in night.brief("implement.1").replies[1]
    assert Path(page.rpartition("  - ")[2].strip()).read_text() == "precious"


def test_a_worker_keeps_nothing_of_a_run_and_obeys_the_callers_rules(night, cluster):
    (private := night.home / "private").write_text("OTTER")
    (night.home / ".claude").mkdir()
    (night.home / ".claude/settings.json").write_text(json.dumps({"permissions": {"deny": [f"Read(/{private})"]}}))
    arguments = night.backlog(1)
    night.cast.parts["verify"] = lambda brief: [[call("Read", file_path=str(private))], OBSERVED]

    night.podium("run", *arguments, "--allow", "Read", "--scheduler", cluster.address)

    assert "denied" in night.brief("verify.1").replies[0]
    assert list((cluster.folder / "one/work").rglob("podium-*")) == []


def test_a_workers_set_up_can_be_stopped_and_its_failure_is_not_loids(night, cluster):
    first, twice = night.home / "once", night.home / "twice"
    setup = f"! test -e {twice} && if test -e {first}; then touch {twice}; sleep 600; fi && touch {first}"
    process = night.start("run", *night.backlog(1, setup=setup), "--scheduler", cluster.address)
    until(twice.exists)
    process.terminate()

    assert "It was interrupted" in night.finish(process, code=3)
    assert ": Set-up failed" in night.podium("resume", code=3)
    assert night.steps() == []


def test_a_workers_agent_stops_when_the_caller_is_killed(night, cluster):
    arguments = night.backlog(1)
    night.cast.parts["implement"] = lambda brief: [lambda: time.sleep(0.1) or [call("Bash", command="ls")]]
    process = night.start("run", *arguments, "--scheduler", cluster.address)
    until(night.steps)
    process.kill()

    until(lambda: time.monotonic() - night.model.requests[-1].at > 2, 20)
    night.cast.parts["implement"] = note_writer
    assert "1 of 1 ticket landed" in night.podium("resume")
    assert keys(night.model.requests) == {"dummy-one"}


def test_a_lost_scheduler_pauses_the_run(night, cluster):
    arguments, never = night.backlog(1), threading.Event()
    night.cast.parts["implement"] = lambda brief: [once(never, sample.DONE)]
    night.env["DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT"] = "2s"
    process = night.start("run", *arguments, "--scheduler", cluster.address)
    until(night.steps)
    cluster.scheduler.kill()

    assert "is out of reach" in night.finish(process, code=3)
    assert "Traceback" not in night.log, night.log
    never.set()


def test_a_worker_without_podium_is_named_before_anything_starts(night, cluster):
    cluster.add_worker("bare", PYTHONPATH="")

    night.podium("run", *night.backlog(1), "--scheduler", cluster.address, code=2)

    assert "These lack it: tcp://127.0.0.1" in night.log
    assert json.loads(night.podium("runs", "--json")) == []


def test_private_files_never_leave_the_machine(night):
    arguments = night.backlog(1, copy=[".env"])
    night.project.write({".env": "TOKEN=1"})

    night.podium("run", *arguments, "--scheduler", "tcp://127.0.0.1:1", code=2)

    assert "never leave this machine (.env)" in night.log
