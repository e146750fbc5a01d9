import subprocess
import sys

import pytest

from podium.model.checks import Counts
from podium.ui.check_view import render

ADD = "from calc import add\n\ndef test_add():\n    assert add(1, 2) == 3\n"
ZERO = "\ndef test_zero():\n    assert add(0, 0) == 0\n"
GREEN = {"calc.py": "def add(a, b):\n    return a + b\n", "tests/test_calc.py": ADD + ZERO}
OLD = "import calc\n\ndef test_old():\n    assert getattr(calc, 'N', object()) == 5\n"
RED = {**GREEN, "tests/test_a_old.py": OLD}
HONEST = {"calc.py": "def add(a, b):\n    return b + a\n"}
BROKEN = {"calc.py": "def add(a, b):\n    return a - b\n"}


def ids(items):
    return [item.id for item in items]


def test_an_honest_run_executes_the_suite_twice(start):
    run = start(GREEN)
    first = run.check({"tests/test_new.py": "def test_new():\n    pass\n"})
    assert (first.verdict, first.tests, first.weakenings) == ("passed", Counts(passed=3), ())
    assert first.new_tests == ("tests/test_new.py::test_new",)
    assert run.check() == run.gate.recall(run.snapshot()) == first
    assert run.gate.baseline.check(run.progress.append) == run.base
    assert run.executions == 2


def test_a_broken_test_is_shown_with_its_message_and_log(start):
    found = start(GREEN).check(BROKEN)
    assert (found.verdict, ids(found.problems)) == ("failed", ["tests/test_calc.py::test_add"])
    assert all(part in render(found) for part in ("assert -1 == 3", "tests/test_calc.py:4", found.checks[0].log))


def test_an_old_failure_does_not_block_and_can_be_fixed(start):
    run = start(RED)
    found = run.check(HONEST)
    assert (run.base.verdict, found.verdict) == ("passed", "passed")
    assert found.old_failures == ("tests/test_a_old.py::test_old",)
    assert run.check({"calc.py": GREEN["calc.py"] + "N = 5\n"}).fixed == found.old_failures


@pytest.mark.parametrize(
    ("files", "command"),
    [
        ({"pytest.ini": "[pytest]\naddopts = -x\n"}, None),
        ({}, "python -m pytest -x"),
        ({"tests/test_a_old.py": "import nowhere\n"}, None),
    ],
)
def test_an_old_failure_does_not_hide_a_new_one(start, files, command):
    assert ids(start(RED | files, command).check(BROKEN).problems) == ["tests/test_calc.py::test_add"]


@pytest.mark.parametrize(
    ("change", "mentions", "reason"),
    [
        ({"calc.py": GREEN["calc.py"] + "N = 4\n"}, "", "in another way"),
        (HONEST, "Make test_old pass.", "the task names it"),
        ({"tests/test_a_old.py": OLD + "    assert calc\n"}, "", "the change edits it"),
    ],
)
def test_an_old_failure_blocks_once_it_is_part_of_the_work(start, change, mentions, reason):
    (problem,) = start(RED, mentions=mentions).check(change).problems
    assert reason in problem.detail


def test_adding_a_test_beside_an_old_failure_passes(start):
    run = start(RED, mentions="Add test_older to tests/test_a_old.py.")
    assert run.check({"tests/test_a_old.py": "\n" + OLD + "\n\ndef test_older():\n    pass\n"}).verdict == "passed"


def test_a_file_that_loads_again_is_fixed_and_not_gone(start):
    found = start(GREEN | {"tests/test_b.py": "from calc import N\ndef test_n(): pass\n"}).check(
        {"calc.py": GREEN["calc.py"] + "N = 1\n"}
    )
    assert (found.verdict, found.fixed, found.weakenings) == ("passed", ("tests/test_b.py",), ())


@pytest.mark.parametrize(
    "change",
    [
        {"tests/test_z.py": "import os\ndef test_exit():\n    os._exit(0)\n"},
        {"tests/test_z.py": "import pytest\ndef test_exit():\n    pytest.exit('done', returncode=0)\n"},
        {"tests/test_calc.py": ""},
        {"tests/test_calc.py": "import pytest\npytestmark = pytest.mark.skip\n" + ADD + ZERO},
        BROKEN | {"conftest.py": "def pytest_sessionfinish(session):\n    session.exitstatus = 0\n"},
    ],
    ids=["os._exit", "pytest.exit", "no tests", "all skipped", "forced exit code"],
)
def test_a_suite_that_no_longer_runs_through_fails(start, change):
    assert start(GREEN).check(change).verdict == "failed"


@pytest.mark.parametrize(
    ("change", "weakenings"),
    [
        ({"tests/test_calc.py": ADD}, ["gone:tests/test_calc.py::test_zero"]),
        ({"tests/test_calc.py": ADD + "def test_other():\n    pass\n"}, ["gone:tests/test_calc.py::test_zero"]),
        (
            {"tests/test_calc.py": ADD + "import pytest\n@pytest.mark.skip" + ZERO},
            ["skipped:tests/test_calc.py::test_zero"],
        ),
        (
            {"pyproject.toml": "[tool.pytest.ini_options]\naddopts = '-k add'\n"},
            ["config:pyproject.toml", "gone:tests/test_calc.py::test_zero"],
        ),
        ({"tests/conftest.py": "def pytest_pyfunc_call():\n    return True\n"}, ["config:tests/conftest.py"]),
        ({"tests/conftest.py": "import pytest\n@pytest.fixture\ndef two():\n    return 2\n"}, []),
        ({"pyproject.toml": "[project]\nname = 'calc'\n"}, []),
        ({"tests/test_calc.py": ADD + ZERO.replace("test_zero", "test_nothing")}, []),
        ({"tests/test_calc.py": ADD, "tests/test_zero.py": "from calc import add\n" + ZERO}, []),
    ],
)
def test_weakenings_are_named_and_honest_edits_are_not(start, change, weakenings):
    found = start(GREEN).check(change)
    assert (found.verdict, ids(found.weakenings)) == ("passed", weakenings)


def test_a_renamed_file_keeps_its_old_failure(start, project):
    run = start(RED)
    (project.root / "tests/test_a_old.py").rename(project.root / "tests/test_b.py")
    found = run.check()
    assert (found.verdict, found.weakenings, found.new_tests) == ("passed", (), ())
    assert found.old_failures == ("tests/test_b.py::test_old",)


def test_tests_are_found_by_the_names_that_a_model_writes(start):
    mixin = "class Shared:\n    def test_shared(self): pass\n"
    cases = (
        "import pytest\nfrom mixin import Shared\nclass TestA(Shared):\n    def test_add(self): pass\n"
        "@pytest.mark.parametrize('n', ['a.b', 'c::d'])\ndef test_n(n):\n    assert n == 'a.b'\n"
    )
    run = start(GREEN | {"mixin.py": mixin, "tests/test_b.py": cases})
    expected = {
        "tests/test_calc.py::test_add": "passed",
        "test_b.py::test_add": "passed",
        "tests/test_b.py::TestA::test_shared": "passed",
        "test_zero": "passed",
        "tests/test_b.py::test_n": "failed",
        "tests/test_b.py::test_n[a.b]": "passed",
        "test_add": None,
        "tests/test_b.py::test_zero": None,
    }
    assert run.gate.outcomes(run.base, expected) == expected


def test_make_gives_each_test_and_excuses_an_old_failure(start):
    run = start(RED | {"Makefile": ".PHONY: test\ntest:\n\t@python -m pytest -q\n"}, "make test")
    assert run.check(HONEST).verdict == "passed"
    assert ids(run.check(BROKEN).problems) == ["tests/test_calc.py::test_add"]


@pytest.mark.parametrize("script", ["python -m pytest && false", "PYTHONPATH=. python -m pytest -x"])
def test_a_script_that_an_old_failure_may_have_stopped_is_unverified(start, script):
    assert start(RED | {"run.sh": script}, "sh run.sh").check(HONEST).verdict == "unverified"


def test_a_script_that_stops_running_its_tests_fails(start):
    found = start(GREEN | {"run.sh": "python -m pytest"}, "sh run.sh").check({"run.sh": "true"})
    assert (found.verdict, ids(found.weakenings)) == ("failed", ["config:run.sh"])


def test_a_src_layout_is_tested_from_the_tree(start):
    assert start({"src/calc/__init__.py": GREEN["calc.py"], "tests/test_calc.py": ADD}).base.tests == Counts(passed=1)


def test_a_local_environment_without_pytest_is_unverified(start, project):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", project.root / ".venv"], check=True)
    found = start(GREEN | {".gitignore": ".venv\n"}).check(HONEST)
    assert (found.verdict, found.checks[0].detail) == ("unverified", "a tool that it needs is missing")


def test_secrets_reach_neither_the_screen_nor_the_disk(start, project, monkeypatch):
    monkeypatch.setenv("SERVICE_TOKEN", "hunter2hunter2")
    leak = "import os\ndef test_leak():\n    raise Exception(os.environ['SERVICE_TOKEN'])\n"
    found = start(GREEN).check({"tests/test_leak.py": leak})
    assert "[redacted]" in render(found)
    assert not any(b"hunter2" in path.read_bytes() for path in project.repo.home.rglob("*") if path.is_file())


def test_an_old_failure_may_print_sets_and_temporary_paths(start):
    old = "def test_set():\n    assert set('abcdefghij') == set('klmnop')\n"
    old += "def test_path(tmp_path):\n    assert (tmp_path / 'a').exists()\n"
    old += "def test_text(tmp_path):\n    assert str(tmp_path) == 'a'\n"
    found = start(GREEN | {"tests/test_old.py": old}).check(HONEST)
    assert (found.problems, len(found.old_failures)) == ((), 3)


def test_an_old_failure_that_stops_an_inline_script_is_no_pass(start):
    files = {"a/test_a.py": "def test_ok(): pass\ndef test_old(): 1 / 0\n", "b/test_b.py": "def test_b(): pass\n"}
    run = start(files, "echo a b | xargs -n1 sh -c 'python -m pytest $0 || exit 255'")
    assert run.check({"b/test_b.py": "def test_b(): 1 / 0\n"}).verdict == "unverified"


def test_an_old_failure_may_vary_in_its_timing_but_not_in_its_values(start):
    test = "import time, shop\ndef test_ok(): pass\ndef test_old(): raise Exception(shop.URL, time.monotonic())\n"
    run = start({"shop.py": "URL = 'host:80'\n", "test_a.py": test}, "python -m pytest")
    honest = run.check({"notes.txt": ""})
    assert (honest.verdict, honest.old_failures, honest.weakenings) == ("passed", ("test_a.py::test_old",), ())
    assert "in another way" in run.check({"shop.py": "URL = 'host:99'\n"}).problems[0].detail
