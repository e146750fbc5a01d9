import pytest

from podium.model.checks import Counts

CALC = "def add(a, b):\n    return a + b\n"
CASES = """import unittest
from calc import add

class Sums(unittest.TestCase):
    def test_a_old(self):
        self.assertEqual(add(1, 1), 3)

    def test_add(self):
        for n in (0, 1):
            with self.subTest(n=n):
                self.assertEqual(add(2, 3 * n), 2 + 3 * n)

    @unittest.skip("later")
    def test_later(self):
        pass

    def test_zero(self):
        self.assertEqual(add(0, 0), 0)
"""
FILES = {"calc.py": CALC, "tests/test_calc.py": CASES}
BROKEN = {"calc.py": CALC.replace("a + b", "a + b % 3")}
ADD = "tests/test_calc.py::Sums::test_add"
TWO = {"calc.py": CALC, **{f"{n}/test_{n}.py": f"import calc\ndef test_{n}(): assert calc.add(0, 3)\n" for n in "ab"}}
FORCE = "def pytest_pyfunc_call():\n    return True\n"


def ids(items):
    return [item.id for item in items]


@pytest.mark.parametrize("command", [None, "PYTHONPATH=. python -m unittest -f tests/test_calc.py"])
def test_under_unittest_an_old_failure_neither_blocks_nor_hides(start, command):
    run = start(FILES, command)
    assert run.base.tests == Counts(passed=2, failed=1, skipped=1)
    assert run.check({"calc.py": f"\n{CALC}"}).verdict == "passed"
    (problem,) = run.check(BROKEN).problems
    assert (problem.id, problem.detail) == (ADD, "(n=1) AssertionError: 2 != 5\nat tests/test_calc.py:11")


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("import nowhere\n", "tests/test_calc.py"),
        (f"{CASES}    @classmethod\n    def setUpClass(cls): 1 / 0\n", ADD),
        (f"{CASES}    def test_exit(self): __import__('os')._exit(0)\n", "check:unittest"),
    ],
)
def test_a_unittest_suite_that_no_longer_runs_through_fails(start, text, problem):
    assert problem in ids(start(FILES).check({"tests/test_calc.py": text}).problems)


def test_a_doctest_shows_what_it_got_and_may_move(start):
    text = 'def f():\n    """\n    >>> 1 + 1\n    3\n    """\ndef g():\n    """\n    >>> 2\n    2\n    """\n'
    run = start({"a.py": text}, "python -m pytest --doctest-modules")
    assert run.check({"a.py": f"\n\n{text}"}).verdict == "passed"
    (problem,) = run.check({"a.py": text.replace(">>> 2", ">>> 4")}).problems
    assert (problem.id, problem.detail) == ("a.py::a.g", "Expected:\n    2\nGot:\n    4\nat a.py:8")


def test_toxs_commands_run_with_its_variables_and_folder(start):
    tox = "[testenv]\nchangedir = tests\nsetenv = HERE = {toxinidir}/calc.py\ncommands = python -m unittest {posargs}\n"
    run = start(FILES | {"tox.ini": tox, "calc.py": f"import os\nos.stat(os.environ['HERE'])\n{CALC}"})
    assert run.base.tests == Counts(passed=2, failed=1, skipped=1)
    assert ids(run.check({"tox.ini": tox.replace("{posargs}", "-k zero")}).weakenings) == ["config:tox.ini"]


def test_every_start_of_pytest_reports(start):
    run = start(TWO | {"run.sh": "python -m pytest a\npython -m pytest b\n"}, "sh run.sh")
    assert run.base.tests == Counts(passed=2)
    assert ids(run.check(BROKEN).problems) == ["a/test_a.py::test_a", "b/test_b.py::test_b"]


def test_starts_that_write_over_each_others_report_are_unverified(start):
    run = start(TWO | {"run.sh": "PYTHONPATH=.; pytest a; pytest b\n"}, "sh run.sh")
    assert run.base.verdict == "unverified"


def test_a_project_keeps_its_own_junit_report(start, project):
    run = start(TWO | {"run.sh": "python -m pytest --junitxml=out.xml\n"}, "sh run.sh")
    assert (run.base.verdict, run.base.tests) == ("passed", Counts(passed=2))
    assert "test_b" in project.read("out.xml")


def test_a_pytest_that_a_test_starts_does_not_report(start):
    outer = "import os\ndef test_outer():\n    assert os.system('pytest inner.py')\n"
    run = start({"test_outer.py": outer, "inner.py": "def test_inner(): assert 0\n"})
    assert (run.base.verdict, run.base.tests) == ("passed", Counts(passed=1))


def test_the_projects_own_sitecustomize_still_loads(start):
    files = {"src/sitecustomize.py": "MINE = 1\n", "test_a.py": "from sitecustomize import MINE\ndef test_a(): pass\n"}
    assert start(files).base.tests == Counts(passed=1)


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("plug.py", "", FORCE),
        ("plug.py", f"ON = None\n{FORCE.replace('True', 'ON')}", f"ON = True\n{FORCE.replace('True', 'ON')}"),
        ("plug.py", "", "def pytest_collection_modifyitems(items):\n    del items[1:]\n"),
        ("calc.py", CALC, f"{CALC}import unittest\nunittest.TestCase.assertEqual = print\n"),
        ("sitecustomize.py", "", "import os\nos.environ['PYTEST_ADDOPTS'] = '-k test_a'\n"),
    ],
)
def test_code_that_steers_the_runner_is_a_weakening(start, path, before, after):
    run = start(TWO | {"conftest.py": "pytest_plugins = ['plug']\n", "plug.py": "", path: before})
    assert f"config:{path}" in ids(run.check({path: after}).weakenings)
