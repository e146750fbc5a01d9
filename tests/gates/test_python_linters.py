import os

import pytest

from podium.model.checks import Check

OLD = "import os\n\nA: int = 'a'\n"
FILES = {"pkg/__init__.py": OLD, "test_a.py": "def test_a():\n    pass\n", ".gitignore": ".venv\n"}
RUFF = "[tool.ruff]\nfix = true\nlint.select = ['F']\n"
TOOLS = {
    "ruff": ("pyproject.toml", RUFF, "import re\n", "F401", "exclude = ['pkg']\n"),
    "flake8": (".flake8", "[flake8]\nselect = F\n", "import re\n", "F401", "exclude = pkg\n"),
    "mypy": ("mypy.ini", "[mypy]\npretty = true\n", "B: int = 'a'\n", "assignment", "ignore_errors = true\n"),
    "pyright": ("pyproject.toml", "[tool.pyright]\n", "B: int = 'a'\n", "reportAssignmentType", "ignore = ['pkg']\n"),
}


@pytest.fixture(autouse=True)
def _environment(project, runners):
    (project.root / ".venv").symlink_to(runners / "python")


def ids(items):
    return [item.id for item in items]


@pytest.mark.parametrize("tool", TOOLS)
def test_old_errors_neither_block_nor_hide_new_ones_and_settings_are_watched(start, project, tool):
    file, settings, error, code, looser = TOOLS[tool]
    run = start(FILES | {file: settings})
    honest = run.check({"pkg/__init__.py": f"# Moved down.\n{OLD}"})
    assert (honest.verdict, honest.old_failures, honest.weakenings) == ("passed", (f"1 error of {tool}",), ())
    broken = run.check({"pkg/__init__.py": OLD + error})
    assert (broken.verdict, ids(broken.problems)) == ("failed", [f"pkg/__init__.py: {code}"])
    assert project.read("pkg/__init__.py") == OLD + error
    assert ids(run.check({file: settings + looser}).weakenings) == [f"config:{file}"]


def test_a_newly_unformatted_file_fails_and_is_not_rewritten(start, project):
    run = start(FILES | {"tox.ini": "[testenv:style]\ncommands = ruff format --check pkg\n"})
    assert run.check({"pkg/b.py": "B = 1\n"}).verdict == "passed"
    assert ids(run.check({"pkg/b.py": "B=1\n"}).problems) == ["pkg/b.py: unformatted"]
    assert project.read("pkg/b.py") == "B=1\n"


def test_an_old_error_that_stops_mypy_is_unverified(start):
    run = start(FILES | {"mypy.ini": "[mypy]\nstrict = true\n", "pkg/b.py": "def (\n"})
    assert run.check({"pkg/c.py": "C: int = 'c'\n"}).verdict == "unverified"


def test_mypy_is_compared_inside_a_make_target(start):
    run = start(FILES | {"Makefile": "typecheck:\n\tmypy --pretty pkg\n"})
    assert run.base.verdict == "passed"
    assert ids(run.check({"pkg/c.py": "C: int = 'c'\n"}).problems) == ["pkg/c.py: assignment"]


def test_ruff_from_the_projects_environment_fixes_nothing_inside_a_found_target(start, project, monkeypatch):
    monkeypatch.delenv("PYTEST_CURRENT_TEST")
    run = start(FILES | {"pyproject.toml": RUFF, "Makefile": "lint:\n\truff check .\n", "pkg/__init__.py": ""})
    found = run.check({"pkg/b.py": "import re\n"})
    assert (ids(found.problems), project.read("pkg/b.py")) == (["pkg/b.py: F401"], "import re\n")


@pytest.mark.parametrize("call", ["ruff check .", "ruff check --fix .", "sh lint.sh"])
def test_ruff_fixes_nothing_inside_a_script(start, project, runners, monkeypatch, call):
    monkeypatch.setenv("PATH", f"{runners / 'python/bin'}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.delenv("PYTEST_CURRENT_TEST")
    files = {"pyproject.toml": RUFF, "Makefile": f"lint:\n\t{call}\n", "lint.sh": "ruff check .\n"}
    run = start(FILES | files | {"pkg/__init__.py": ""}, (Check("lint", "make lint", "lint"),))
    found = run.check({"pkg/b.py": "import re\n"})
    assert (ids(found.problems)[0], project.read("pkg/b.py")) == ("pkg/b.py: F401", "import re\n")


def test_each_test_is_counted_once_under_xdist(start):
    assert start(FILES, ".venv/bin/python -m pytest -p xdist.plugin -n 2").base.tests.passed == 1


@pytest.mark.parametrize("option", ["", "--no-cov-on-fail"])
def test_an_old_failure_does_not_hide_a_newly_missed_fail_under(start, option):
    tests = {"test_b.py": "import pkg\n\ndef test_old():\n    assert 0\n"}
    run = start(
        FILES | tests, f".venv/bin/python -m pytest -p pytest_cov.plugin --cov=pkg --cov-fail-under=90 {option}"
    )
    assert run.base.verdict == "passed"
    found = run.check({"pkg/__init__.py": f"{OLD}def unused():\n    return 1\n"})
    assert ids(found.problems) == ["coverage: threshold"]


def test_an_old_error_may_move_to_another_file_with_its_code(start):
    run = start(FILES | {"mypy.ini": "[mypy]\n"})
    moved = run.check({"pkg/__init__.py": "import os\n", "pkg/b.py": "B = C = D = E = F = 1\nA: int = 'a'\n"})
    assert (moved.verdict, moved.old_failures) == ("passed", ("1 error of mypy",))
    assert ids(run.check({"pkg/b.py": "B: int = 'b'\n"}).problems) == ["pkg/b.py: assignment"]
