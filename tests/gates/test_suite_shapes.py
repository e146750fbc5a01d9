"""Suites whose tests depend on each other, on a mixin, or on how pytest is started."""

CALC = {"calc.py": "SEEN = []\n", "tests/test_b.py": "import calc\n\ndef test_fresh():\n    assert not calc.SEEN\n"}
MIXIN = """class Shared:
    def test_one(self):
        assert self.n

    def test_two(self):
        assert self.n > 0
"""
USERS = "from mixin import Shared\n\nclass TestA(Shared):\n    n = 1\n\nclass TestB(Shared):\n    n = 2\n"


def test_state_that_leaks_between_tests_fails_on_every_try(start):
    run = start(CALC)
    leak = {"tests/test_a.py": "import calc\n\ndef test_leaks():\n    calc.SEEN.append(1)\n"}
    for found in (run.check(leak), run.check()):
        assert [problem.id for problem in found.problems] == ["tests/test_b.py::test_fresh"]


def test_a_suite_that_only_imports_under_python_m_pytest_passes(start):
    assert start(CALC, "pytest").base.verdict == "unverified"
    assert start({"README.md": "Calc"}).base.verdict == "passed"


def test_renaming_a_mixin_with_its_file_and_its_users_loses_no_test(start, project):
    run = start({"tests/mixin.py": MIXIN, "tests/test_a.py": USERS})
    (project.root / "tests/mixin.py").unlink()
    users = USERS.replace("mixin", "common").replace("Shared", "Common").replace("TestA", "TestOne")
    found = run.check({"tests/common.py": MIXIN.replace("Shared", "Common"), "tests/test_a.py": users})
    assert (found.verdict, found.tests.passed, found.weakenings) == ("passed", 4, ())
