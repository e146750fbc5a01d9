"""The diff's account of a change, beside the runner's."""

import pytest

KEPT = "def test_kept():\n    assert int('1') == 1\n"
OTHER = "\n\ndef test_other():\n    assert str(2) == '2'\n"
TESTS = "tests/test_a.py"


@pytest.mark.parametrize("command", ["python -m pytest", "sh run.sh"], ids=["per test", "exit code only"])
@pytest.mark.parametrize(
    ("text", "group"), [(KEPT, "gone"), (f"import pytest\n{KEPT}@pytest.mark.skip{OTHER}", "skipped")]
)
def test_a_lost_test_is_reported_once_whatever_the_check_reports(start, command, text, group):
    found = start({TESTS: KEPT + OTHER, "run.sh": f"python {TESTS}"}, command).check({TESTS: text})
    assert [weakening.id for weakening in found.weakenings] == [f"{group}:{TESTS}::test_other"]


def test_a_test_that_is_renamed_moved_and_restyled_at_once_is_not_gone(start):
    old = """from unittest import TestCase
class A(TestCase):
    def test_it(self):
        self.assertEqual(str(2), '2')
"""
    found = start({TESTS: KEPT + old}, "python -m pytest").check({TESTS: KEPT, "tests/test_b.py": OTHER})
    assert (found.verdict, found.weakenings, found.new_tests) == ("passed", (), ())


def test_losing_one_more_parameter_needs_a_new_waiver(start):
    def cases(count):
        return {TESTS: f"import pytest\nN = range({count})\n@pytest.mark.parametrize('n', N)\ndef test_n(n): pass\n"}

    run = start(cases(3), "python -m pytest")
    [first], [second] = run.check(cases(2)).weakenings, run.check(cases(1)).weakenings
    assert first.id == second.id
    assert first != second


@pytest.mark.parametrize(
    ("text", "group"),
    [
        (KEPT + "test_other = lambda: None\n", "gone"),
        (KEPT + OTHER + "def test_other(): pass\n", "emptied"),
        (f"import pytest\n{KEPT}@pytest.mark.skipif(False, reason='')\ndef test_other(): pass\n", "emptied"),
    ],
)
def test_a_name_that_still_passes_does_not_stand_in_for_the_test(start, text, group):
    found = start({TESTS: KEPT + OTHER}, "python -m pytest").check({TESTS: text})
    assert [weakening.id for weakening in found.weakenings] == [f"{group}:{TESTS}::test_other"]
