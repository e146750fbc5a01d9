import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from msgspec.structs import replace

import podium
from podium.gates.standalone import check_tree
from podium.model.checks import Check
from podium.ui.check_view import EXIT, as_json, render
from support.project import Project

FILES = {"app.py": "good\n"}
GOOD = "grep -q good app.py"
PYTHON = {"PYTHONPATH": str(Path(podium.__file__).parent.parent)}


def eventually(condition):
    for _ in range(1000):
        if condition():
            return True
        time.sleep(0.02)
    return False


def is_dead(pid_file):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid_file.read_text().strip()], capture_output=True).stdout
    return state.strip()[:1] in (b"", b"Z")


def test_a_failure_is_recalled_but_never_reused(start):
    run = start(FILES, GOOD)
    found = run.check({"app.py": "bad\n"})
    assert (found.verdict, run.gate.recall(run.snapshot())) == ("failed", found)
    run.check()
    assert run.executions == 3


def test_an_edit_after_the_check_has_no_receipt(start, project):
    run = start(FILES, GOOD)
    run.check({"new.txt": "1"})
    project.write({"new.txt": "2"})
    assert run.gate.recall(run.snapshot()) is None


def test_a_pass_is_reused_across_shells_but_not_across_environments_or_runs(start, project, monkeypatch):
    run = start(FILES | {".gitignore": ".env\n"}, GOOD)
    for name in ("CLAUDE_CODE_AGENT", "TMUX_PANE", "SHLVL"):
        monkeypatch.setenv(name, "7")
    run.check()
    assert run.executions == 1
    monkeypatch.setenv("FEATURE", "on")
    assert run.gate.recall(run.snapshot()).verdict == "passed"
    run.check()
    run.check({".env": "A=1"})
    assert run.executions == 3
    assert replace(run.gate, scope="r2").recall(run.snapshot()) is None


@pytest.mark.parametrize(
    "record",
    [
        ".venv/lib/python3.11/site-packages/six-1.17.0.dist-info/METADATA",
        *(f"node_modules/{name}" for name in (".package-lock.json", ".modules.yaml", ".pnpm/lock.yaml")),
        *(f"node_modules/{name}" for name in (".yarn-integrity", ".yarn-state.yml")),
    ],
)
def test_a_pass_is_not_reused_after_an_install(start, record):
    run = start(FILES | {".gitignore": ".venv\nnode_modules\n"}, GOOD)
    run.check({record: "installed"})
    run.check()
    assert run.executions == 2


def test_a_pass_is_not_reused_after_an_edit_in_a_submodule(start, project, tmp_path):
    Project(tmp_path / "inner").commit(FILES)
    project.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(tmp_path / "inner"), "inner")
    run = start({}, f"cd inner && {GOOD}")
    assert run.check().verdict == "passed"
    assert run.check({"inner/app.py": "bad\n"}).verdict == "failed"


def test_a_second_caller_waits_and_then_reuses(start, project):
    run = start(FILES, "sleep 0.2")
    project.write({"app.py": "better\n"})
    with ThreadPoolExecutor() as pool:
        first, second = pool.map(lambda _: run.check(), range(2))
    assert (first, run.executions) == (second, 2)


def test_the_build_runs_first_and_the_rest_together(start):
    meet = "test -f built && touch {} && until test -f {}; do sleep 0.01; done"
    checks = (
        Check("test", meet.format("a", "b")),
        Check("lint", meet.format("b", "a"), "lint"),
        Check("build", "sleep 0.1; touch built", "build"),
    )
    assert start(FILES, checks, timeout=20).base.verdict == "passed"


@pytest.mark.parametrize(
    "checks",
    ["no-such-tool", "false", "echo 'Ran 0 tests in 0.000s'", (Check("lint", "true", "lint"),), None],
    ids=["missing tool", "red on red", "no tests", "only lint", "no checks"],
)
def test_what_proves_nothing_is_unverified(start, checks):
    found = start(FILES, checks).check({"app.py": "better\n"})
    assert (found.verdict, len(found.doubts)) == ("unverified", 1)


def test_a_new_hang_fails_and_is_killed_with_its_children(start, tmp_path):
    run = start(FILES, f"{GOOD} || {{ sleep 600 & echo $! >{tmp_path}/pid; wait; }}")
    run.gate = replace(run.gate, settings=replace(run.gate.settings, timeout=1))
    found = run.check({"app.py": "bad\n"})
    assert (found.verdict, found.checks[0].detail) == ("failed", "timed out after 1 s")
    assert eventually(lambda: is_dead(tmp_path / "pid"))


def test_a_child_that_holds_the_output_open_neither_delays_a_check_nor_outlives_it(start, tmp_path):
    assert start(FILES, f"sleep 600 & echo $! >{tmp_path}/pid").base.verdict == "passed"
    assert eventually(lambda: is_dead(tmp_path / "pid"))


def test_a_check_does_not_outlive_podium(project, tmp_path):
    pid = tmp_path / "pid"
    project.commit({".claude/podium.yaml": f"checks:\n  test: sleep 600 & echo $! >{pid}; wait\n"})
    code = "from podium.gates.standalone import *; from pathlib import Path; check_tree(Repo.find(Path.cwd()), print)"
    with subprocess.Popen([sys.executable, "-c", code], cwd=project.root, env=os.environ | PYTHON) as caller:
        assert eventually(lambda: pid.exists() and pid.read_text())
        caller.kill()
    assert eventually(lambda: is_dead(pid))


DIES_BEFORE_THE_WATCHDOG = """
import os, subprocess
from pathlib import Path
from podium.gates.process import started

def once(*arguments, popen=subprocess.Popen, **options):
    subprocess.Popen = lambda *arguments, **options: os._exit(0)
    process = popen(*arguments, **options)
    Path("pid").write_text(str(process.pid))
    return process

subprocess.Popen = once
started("touch ran", Path.cwd(), os.environ, Path("log")).__enter__()
"""


def test_a_check_does_not_begin_until_something_can_end_it(tmp_path):
    subprocess.run([sys.executable, "-c", DIES_BEFORE_THE_WATCHDOG], cwd=tmp_path, env=os.environ | PYTHON, check=True)
    assert eventually(lambda: is_dead(tmp_path / "pid"))
    assert not (tmp_path / "ran").exists()


def test_what_checks_write_does_not_move_the_tree(start, project):
    project.commit(FILES)
    writes = "echo $$ >.coverage; echo 1 >report-$$.xml; mkdir -p dist; echo $$ >dist/$$.js; echo $$ >_version.py"
    run = start({}, writes)
    found = run.check({"app.py": "better\n", "__pycache__/app.pyc": "left by an agent"})
    assert (found.verdict, run.executions) == ("passed", 2)
    assert project.git("ls-tree", "-r", "--name-only", found.tree) == "app.py"
    assert run.gate.recall(run.snapshot()) == found
    project.write({"_version.py": "edited by an agent"})
    assert run.snapshot().tree != found.tree


@pytest.mark.parametrize("edit", ["echo $$ >>app.py", "echo $$ >>new.py"])
def test_a_tree_that_keeps_changing_gets_no_receipt(start, project, edit):
    run = start(FILES, f"{GOOD} || {edit}")
    project.write({"app.py": "bad\n"})
    before = run.snapshot()
    found = run.check()
    assert (found.verdict, found.doubts[0].id) == ("unverified", "tree-changed")
    assert run.gate.recall(before) is run.gate.recall(run.snapshot()) is None


def test_a_tree_rewritten_once_is_checked_again(start, project):
    run = start(FILES, f"{GOOD} || echo good >>app.py")
    project.write({"app.py": "untidy\n"})
    before = run.snapshot()
    found = run.check()
    assert (found.verdict, found.tree, run.executions) == ("passed", run.snapshot().tree, 3)
    assert run.gate.recall(before) is None


def test_a_changed_tree_is_never_stored_as_the_base(start, project):
    run = start(FILES, GOOD)
    project.write({"app.py": "bad\n"})
    assert run.gate.baseline.check(print) == run.base
    assert replace(run.gate, scope="r2").baseline.check(print).doubts[0].id == "tree-changed"


def test_outside_a_run_any_failure_fails(project):
    project.commit({"test_a.py": "def test_a(): pass\ndef test_b():\n    raise Exception('\\x1b[2J\\x07!')\n"})
    found = check_tree(project.repo, print)
    assert EXIT[found.verdict] == 1
    assert as_json(found)["tests"] == {"passed": 1, "failed": 1, "skipped": 0}
    assert render(found).replace("\n", "").isprintable()
    assert project.git("status", "--porcelain") == ""


def test_outside_a_run_an_earlier_report_does_not_unsettle_the_tree(project):
    project.write({".claude/podium.yaml": "checks:\n  test: echo $$ >report.xml\n", "report.xml": "old"})
    assert [check_tree(project.repo, print).verdict for _ in range(2)] == ["passed", "passed"]


def test_hooks_do_not_pay_for_heavy_imports():
    code = "import sys, podium.gates.gate; print({'xml', 'rich', 'yaml'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], env=os.environ | PYTHON, text=True) == "set()\n"
