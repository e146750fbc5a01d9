from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from podium.gates.assess import assess
from podium.gates.compare import Edits, compare
from podium.gates.names import is_named
from podium.gates.receipt import Case, Receipt, Result
from podium.model.checks import Check
from podium.ui.check_view import render

ids = st.sampled_from(["a.py::one", "a.py::two[1]", "a.py::two[2]", "a.py::Group::one", "b.py::one"])
cases = st.lists(
    st.builds(Case, ids, st.sampled_from(["passed", "skipped"]))
    | st.builds(Case, ids, st.just("failed"), signature=st.sampled_from("xy")),
    max_size=8,
)


def fates(before, now):
    return sorted(match.fate for match in compare(before, now, Edits()))


def receipt(cases):
    state = "itemised" if any(case.outcome == "failed" for case in cases) else "green"
    return Receipt("id", "tree", "", (Result(Check("test", "pytest"), state, "", cases=tuple(cases)),))


@given(cases, cases)
def test_every_case_is_accounted_for_and_an_old_failure_excuses_only_one(before, now):
    matches = compare(before, now, Edits())
    assert Counter(match.case for match in matches if match.fate != "gone") == Counter(now)
    excused = Counter(match.case.signature for match in matches if match.fate == "failing_as_before")
    assert excused <= Counter(case.signature for case in before if case.outcome == "failed")
    lost = sum(case.outcome != "skipped" for case in before) - sum(case.outcome != "skipped" for case in now)
    assert sum(match.fate in ("gone", "newly_skipped") for match in matches) >= lost


@given(cases.flatmap(lambda before: st.tuples(st.just(before), st.permutations(before))))
def test_order_changes_nothing(pair):
    assert set(fates(*pair)) <= {"same", "failing_as_before"}


def test_random_parameters_are_counted_off():
    before = [Case(f"a.py::test[{n}]", "passed") for n in (1, 2)]
    assert fates(before, [Case(f"a.py::test[{n}]", "passed") for n in (3, 4)]) == ["same", "same"]
    assert fates(before, [Case("a.py::test[3]", "passed")]) == ["gone", "same"]


def test_swapping_a_failing_parameter_for_a_passing_one_is_no_fix():
    assert fates([Case("a.py::test[hard]", "failed")], [Case("a.py::test[easy]", "passed")]) == ["gone", "new"]


def test_long_lists_are_cut_and_counted_but_no_weakening_is_lost():
    before = [Case(f"{file}.py::test_{n}", "passed") for file in "ab" for n in range(200)]
    found = assess(receipt([Case(case.id, "failed", "boom") for case in before[:200]]), receipt(before), Edits())
    assert len(found.problems) + found.cut["problems"] == 200
    assert [weakening.id for weakening in found.weakenings] == ["gone:b.py"]
    assert "and 180 more" in render(found)
    assert render(found).count("boom") == 1


def test_a_test_is_named_only_by_its_own_name():
    case = Case("tests/test_add.py::TestA::test_add[1]", "failed")
    for text in ("Fix test_add.", "see tests/test_add.py::test_add", "`TestA::test_add` fails"):
        assert is_named(case, text)
    for text in ("Edit tests/test_add.py", "Write test_add_many", "other.py::test_add"):
        assert not is_named(case, text)
    assert not is_named(Case("a.test.js::adds", "failed"), "The change adds a flag.")
