import os
import shutil

import pytest

from podium.gates.discover import find_checks
from podium.model.settings import Settings

CASE = "import unittest\nclass T(unittest.TestCase): pass\n"
FLAKE8 = "--extend-exclude=.venv,venv,node_modules"
HOOKS = "exclude: ^old/\nrepos:\n- hooks:\n  - {id: ruff, args: [--fix]}\n  - id: mypy\n"
WORKFLOW = "jobs:\n a:\n  steps:\n  - run: |\n     flake8 --exit-zero .\n     uv run flake8 pkg --count\n"


@pytest.fixture
def only_programs(tmp_path_factory, monkeypatch):
    """Leave on PATH only git and these folders."""
    own = tmp_path_factory.mktemp("bin")
    (own / "git").symlink_to(shutil.which("git"))
    return lambda *folders: monkeypatch.setenv("PATH", os.pathsep.join(map(str, [*folders, own])))


def commands(project, files):
    project.write(files)
    return [check.run for check in find_checks(project.root, Settings())]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"pkg/tests/test_a.py": ""}, ["python -m pytest"]),
        ({"requirements-dev.txt": "pytest>=8\n", "test_a.py": CASE}, ["python -m pytest"]),
        ({"test_a.py": "", "uv.lock": "", ".venv/bin/python": ""}, [".venv/bin/python -m pytest"]),
        ({"test_a.py": "", "uv.lock": ""}, ["python -m pytest"]),
        ({"node_modules/x/test_a.py": "", "env/pyvenv.cfg": "", "env/lib/test_a.py": ""}, []),
        ({"tests/test_a.py": CASE}, ["python -m unittest discover -s tests"]),
        ({"tests/test_a.py": CASE, "tests/__init__.py": ""}, ["python -m unittest discover"]),
        ({"test_a.py": CASE, "test_b.py": "def test_b(): pass\n"}, ["python -m pytest"]),
        ({"tox.ini": "[testenv]\ncommands = {envpython} -m unittest -v {posargs}\n"}, ["python -m unittest -v"]),
        (
            {"tox.ini": "[testenv]\ncommands =\n pip install x\n coverage run -p -m pytest {posargs:t}\n a: pytest b"},
            ["python -m pytest t"],
        ),
        (
            {"tox.toml": "[env_run_base]\ncommands = [['pytest', '--cov', 'a', '--basetemp={env_tmp_dir}', 't']]"},
            ["python -m pytest t"],
        ),
    ],
)
def test_tests_come_from_what_the_project_declares(project, files, expected):
    assert commands(project, files) == expected


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"a.py": ""}, []),
        ({"pyproject.toml": "[tool.ruff]\nfix = true\n"}, ["ruff check --no-fix ."]),
        ({"ruff.toml": "[format]\nquote-style = 'single'\n"}, ["ruff check --no-fix .", "ruff format --check ."]),
        ({"mypy.ini": "[mypy]\nstrict = true\n", "a/__init__.py": "", "tests/__init__.py": ""}, ["mypy a"]),
        ({"mypy.ini": "[mypy]\nfiles = b\n", "a/__init__.py": ""}, ["mypy"]),
        ({"tox.ini": "[testenv:x]\ncommands = mypy --strict src/mypy\n"}, ["mypy --strict src/mypy"]),
        ({"Makefile": "P = a b\nx:\n\truff check --fix .\n\truff check $(P)\n"}, ["ruff check --no-fix a b"]),
        ({"Makefile": "P = a\nP += b\nx:\n\t-mypy c\n\tmypy $(P)\n"}, ["mypy a b"]),
        ({".github/workflows/ci.yml": WORKFLOW}, [f"flake8 {FLAKE8} pkg"]),
        (
            {".pre-commit-config.yaml": HOOKS, "old/a.py": "", "b.py": ""},
            ["ruff check --no-fix --extend-exclude=./old ."],
        ),
    ],
)
def test_a_linter_runs_where_and_how_the_project_declares_it(project, runners, only_programs, files, expected):
    only_programs(runners / "python/bin")
    assert commands(project, files) == expected


def test_a_tool_that_is_not_installed_counts_only_if_it_is_required(project, only_programs):
    only_programs()
    assert commands(project, {"pyproject.toml": "[tool.pyright]\nstrict = ['a']\n"}) == []
    assert commands(project, {"requirements.txt": "pyright==1.1\n"}) == ["pyright"]


def test_poetry_is_asked_for_its_environment_and_not_to_make_one(project, tmp_path, only_programs):
    (tmp_path / "poetry").touch(mode=0o755)
    only_programs(tmp_path)
    assert commands(project, {"test_a.py": "", "poetry.lock": ""}) == [
        '"$(poetry env info --path || echo .venv)/bin/python" -m pytest'
    ]
