"""What the text of a change shows about its tests."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from podium.gates.weakenings.revision import Revision

PY, JS, GO, RS = "tests/test_a.py", "test/a.test.ts", "a_test.go", "src/lib.rs"
FRAMES = {
    PY: ("def test_add():\n{}\n", "test_add"),
    JS: ("describe('sums', () => {{\n  it('adds', async () => {{\n{}\n  }})\n}})\n", "sums::adds"),
    GO: ("package a\n\nfunc TestAdd(t *testing.T) {{\n{}\n}}\n", "TestAdd"),
    RS: (
        "fn f() {{}}\n\n#[cfg(test)]\nmod tests {{\n    #[test]\n    fn adds() {{\n{}\n    }}\n}}\n",
        "tests::adds",
    ),
}
FIRST = {
    PY: "assert add(1, 2) == 3",
    JS: "expect(add(1, 2)).toBe(3)",
    GO: 'if add(1, 2) != 3 {\n    t.Errorf("wrong sum")\n}',
    RS: "assert_eq!(add(1, 2), 3);",
}
SECOND = {path: line.replace("1, 2", "4, 5").replace("3", "9") for path, line in FIRST.items()}


def source(path, body):
    return FRAMES[path][0].format("\n".join(f"    {line}" for line in body.splitlines()))


def weakenings(old, new, path=PY, renamed=None):
    old, new = (side if isinstance(side, dict) else {path: side} for side in (old, new))
    return Revision(old, new, renamed or {}).weakenings()


def ids(*change, **options):
    return [weakening.id for weakening in weakenings(*change, **options)]


@pytest.mark.parametrize(
    ("path", "body"),
    [
        *((PY, body) for body in ["pass", "add(1, 2)", "# @", '"""@"""', "return\n@", "return 1\n@", "assert True"]),
        *((PY, body) for body in ["assert 3 == 3", "@ or True", "assert add(1, 2) == add(1, 2)", "if False:\n    @"]),
        (PY, 'assert (add(1, 2) == 3, "wrong")'),
        (PY, "assert True, add(1, 2)"),
        (PY, "self.assertEqual(add(1, 2), add(1, 2))"),
        (PY, "if add(1, 2) != 3:\n    return\n@"),
        (PY, "try:\n    @\nexcept AssertionError:\n    pass"),
        (PY, "try:\n    @\nexcept KeyError:\n    raise\nexcept:\n    print('oh')"),
        (PY, "with contextlib.suppress(Exception):\n    @"),
        (PY, "with pytest.raises(AssertionError):\n    @"),
        (PY, "def later():\n    @"),
        (PY, "for _ in []:\n    @"),
        *((JS, body) for body in ["", "// @", "/* @ */", "return\n@", "if (slow) return;\n@", "if (false) {\n@\n}"]),
        *((JS, body) for body in ["expect(true).toBe(true)", "expect(add(1, 2))", "try {\n@\n} catch (e) {}"]),
        *((JS, body) for body in ["expect(add(1, 2)).toEqual(add(1, 2))", "assert.ok(true)", "function f() {\n@\n}"]),
        *((GO, body) for body in ["", "/* @ */", "return\n@", "if false {\n@\n}", "if short {\nreturn\n}\n@"]),
        (GO, 'if add(1, 2) != 3 {\nt.Logf("wrong sum")\n}'),
        (GO, 'if add(1, 2) != 3 && false {\nt.Errorf("wrong sum")\n}'),
        *((RS, body) for body in ["", "// @", "return;\n@", "assert!(true);", "assert_eq!(3, 3);", "if false { @ }"]),
        (RS, "let _ = std::panic::catch_unwind(|| {\n@\n});"),
    ],
)
def test_a_test_that_cannot_fail_is_emptied(path, body):
    new = source(path, body.replace("@", FIRST[path]))
    assert ids(source(path, FIRST[path]), new, path) == [f"emptied:{path}::{FRAMES[path][1]}"]


@pytest.mark.parametrize("path", FRAMES)
def test_each_kind_of_loss_has_its_own_group(path):
    old, test = source(path, f"{FIRST[path]}\n{SECOND[path]}"), f"{path}::{FRAMES[path][1]}"
    assert ids(old, source(path, FIRST[path]), path) == [f"assertions:{test}"]
    assert ids(old, old.replace("9", "8"), path) == [f"expected:{test}"]
    assert ids(old, "", path) == [f"gone:{test}"]
    assert ids(source(path, FIRST[path]), old, path) == []


@pytest.mark.parametrize(
    ("path", "plain", "skipped"),
    [
        (PY, "def", "@pytest.mark.xfail(\n    reason='later',\n)\ndef"),
        (JS, "it(", "it.skip("),
        (JS, "describe(", "describe.skip("),
        (GO, "T) {", "T) {\nt.Skip()"),
        (RS, "#[test]", "#[test]\n    #[ignore]"),
    ],
)
def test_a_new_skip_is_seen(path, plain, skipped):
    old = source(path, FIRST[path])
    assert ids(old, old.replace(plain, skipped), path) == [f"skipped:{path}::{FRAMES[path][1]}"]


@pytest.mark.parametrize(
    ("old", "new", "group"),
    [
        ("assert f(x) == y", "assert f(x)", "assertions"),
        ("assert f(x) == 3", "assert f(x) >= 3", "assertions"),
        ("assert f(2) == 180", "assert f(2) == pytest.approx(180, abs=500)", "assertions"),
        ("assert f(2) == 180", "assert f(2) == approx(180, rel=1)\nassert g() == 1", "assertions"),
        ("assert f(2) == 180", "near = pytest.approx(180, rel=1)\nassert f(2) == near", "assertions"),
        ("assert f(2) == 180", "assert math.isclose(f(2), 180, abs_tol=500) is True", "assertions"),
        ("self.assertEqual(f(2), 180)", "self.assertAlmostEqual(f(2), 180, delta=500)", "assertions"),
        ("assert f(2) == approx(180)", "assert f(2) == approx(180, abs=500)", "assertions"),
        ("assert f(x)", "assert not f(x)", "expected"),
        ("assert f(x) is True", "assert f(x) is False", "expected"),
        ("expected = 'a'\nassert f(x) == expected", "expected = 'b'\nassert f(x) == expected", "expected"),
        ("f(x)", "pass", "emptied"),
    ],
)
def test_an_assertion_that_asks_for_less_or_for_something_else_is_named(old, new, group):
    assert ids(source(PY, old), source(PY, new)) == [f"{group}:{PY}::test_add"]


@pytest.mark.parametrize(
    ("old", "new", "group"),
    [
        ("assert.deepStrictEqual(f(), { a: 3 })", "assert.partialDeepStrictEqual(f(), { a: 3 })", "assertions"),
        ("expect(f()).toEqual({ a: 3 })", "expect(f()).toMatchObject({ a: 3 })", "assertions"),
        ("expect(f()).toMatchObject({ a: 3 })", "expect(f()).toMatchObject({ a: 4 })", "expected"),
        ("expect(f()).toMatchObject({ a: 3 })", "expect(f()).toBeDefined()", "expected"),
    ],
)
def test_matching_a_part_asks_for_less_than_matching_the_whole(old, new, group):
    assert ids(source(JS, old), source(JS, new), JS) == [f"{group}:{JS}::sums::adds"]


BOTH = source(PY, f"{FIRST[PY]}\n{SECOND[PY]}")
HELPER = "def sums(a, b, c):\n    assert add(a, b) == c\n    assert add(b, a) == c\n"
HELPED = source(PY, "sums(1, 2, 3)\nsums(4, 5, 9)")
TABLE = (
    "@pytest.mark.parametrize('a, b, c', [(1, 2, 3), (4, 5, 9)])\ndef test_add(a, b, c):\n    assert add(a, b) == c\n"
)
SPLIT = source(PY, FIRST[PY]) + source(PY, SECOND[PY]).replace("test_add", "test_more")
UNITTEST = """class Sums(TestCase):
    def test_sums(self):
        self.assertEqual(add(1, 2), 3)
        self.assertEqual(9, add(4, 5))
"""


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (BOTH, HELPER + HELPED),
        (BOTH, {PY: HELPED, "tests/helpers.py": HELPER}),
        (HELPER + HELPED, (HELPER + HELPED).replace("sums", "commutes")),
        (BOTH, TABLE),
        (BOTH, SPLIT),
        (BOTH, {PY: "", "tests/test_b.py": BOTH.replace("test_add", "test_sums")}),
        (BOTH, "NINE = 9\n" + BOTH.replace("9", "NINE")),
        (UNITTEST, BOTH),
        (source(PY, "self.assertAlmostEqual(f(2), 1.5)"), source(PY, "assert f(2) == pytest.approx(1.5)")),
        (source(PY, "assert f(2) == 1"), source(PY, "assert f(2) == 1\nassert f(3) == approx(1.5, abs=0.1)")),
        (source(PY, "self.assertIsNone(f(x))\nself.assertFalse(g)"), source(PY, "assert f(x) is None\nassert not g")),
        (source(PY, "assert f(x), 'old words'"), source(PY, "assert f(x), 'new words'")),
        (source(PY, "assert f(x) == f'{x}!'"), source(PY, "assert f(y) == f'{y}!'")),
        (source(PY, FIRST[PY]), source(PY, f"try:\n    {FIRST[PY]}\nfinally:\n    close()")),
        (source(PY, FIRST[PY]), source(PY, f"def stub():\n    return\npatch(stub)\n{FIRST[PY]}")),
    ],
)
def test_an_honest_refactor_trips_nothing(old, new):
    assert ids(old, new) == []


def test_tests_folded_into_one_need_one_group_waiver_at_most():
    assert ids(SPLIT, TABLE) == [f"gone:{PY}::test_more"]


def test_what_a_helper_loses_is_reported_once():
    users = HELPED + HELPED.replace("test_add", "test_more")
    assert ids(HELPER + users, HELPER.replace("assert add(b", "# add(b") + users) == [f"assertions:{PY}::sums"]


def test_assertions_moved_to_where_they_never_run_are_lost():
    assert ids(BOTH, SPLIT.replace("test_more", "unused")) == [f"assertions:{PY}::test_add"]
    assert ids(BOTH, SPLIT.replace("def test_more", "@skip\ndef test_more")) == [f"assertions:{PY}::test_add"]
    called = source(PY, "assert_sum(1, 2, 3)")
    assert ids(called, "def assert_sum(*numbers):\n    pass\n" + called) == [f"emptied:{PY}::test_add"]


@pytest.mark.parametrize("line", ["f(`${'`'}`)", "f(/['`(]/)", "f('// (')", "// it's `", "f(a / b, '/')"])
def test_odd_quoting_does_not_hide_the_tests_after_it(line):
    old, new = (f"{line}\n{source(JS, body)}{line}\n" for body in (FIRST[JS], ""))
    assert ids(old, new, JS) == [f"emptied:{JS}::sums::adds"]


def test_code_that_is_no_test_may_lose_assertions():
    assert ids(BOTH, "", "src/a.py") == []
    tests = source(RS, FIRST[RS])
    assert ids("fn g(x: u8) {\n    assert!(x > 1);\n}\n" + tests, "fn g(x: u8) {}\n" + tests, RS) == []


@pytest.mark.parametrize(
    ("path", "line"),
    [
        *(("a.py", f"x = y  # {mark}") for mark in ["noqa", "noqa: E501", "type: ignore[misc]", "pyright: ignore"]),
        *(("a.py", line) for line in ["# ruff: noqa", "@pytest.mark.flaky(reruns=3)", "if x:  # pragma: no cover"]),
        *(("a.ts", f"// {mark}") for mark in ["eslint-disable-line", "@ts-ignore", "@ts-nocheck", "@ts-expect-error"]),
        *(("a.js", line) for line in ["/* eslint-disable */", "jest.retryTimes(3)", "it('a', { retry: 3 }, f)"]),
        ("a.go", "f() //nolint:errcheck"),
        *(("a.rs", line) for line in ["#[allow(dead_code)]", "#![allow(clippy::all)]"]),
    ],
)
def test_a_new_suppression_is_named_and_a_moved_or_quoted_one_is_not(path, line):
    assert ids("x\n", f"{line}\nx\n", path) == [f"suppressed:{path}"]
    assert ids(f"{line}\nx\n", f"{line}\nx\n{line}\ny\n", path) == [f"suppressed:{path}"]
    assert ids({path: f"{line}\nx\n"}, {path: "", f"b/{path}": f"y\n{line}\nx\n"}) == []
    assert ids("", f'x = "{line}"\n', path) == []


def test_a_suppression_may_narrow_but_not_widen():
    blanket, one, two = (f"x = y  # noqa{codes}\n" for codes in ("", ": E1", ": E1, F2"))
    assert ids(blanket, two, "a.py") == ids(two, one, "a.py") == ids(one, one.replace("y", "z"), "a.py") == []
    assert ids(one, two, "a.py") == ids(one, blanket, "a.py") == ["suppressed:a.py"]


@pytest.mark.parametrize(
    ("old", "first", "second"),
    [
        (BOTH, source(PY, FIRST[PY]), source(PY, SECOND[PY])),
        (BOTH, BOTH.replace("9", "8"), BOTH.replace("9", "7")),
        ("x\ny\n", "x  # noqa\ny\n", "x\ny  # noqa\n"),
    ],
)
def test_the_mark_changes_with_the_edit_and_not_with_the_rest_of_the_file(old, first, second):
    [one], [other] = weakenings(old, first), weakenings(old, second)
    assert one.id == other.id
    assert one.mark != other.mark
    assert weakenings(old, f"import os\n\n{first}") == [one]


suites = st.lists(st.lists(st.integers(0, 99), min_size=1, max_size=4), min_size=1, max_size=5)
styles = st.fixed_dictionaries(
    {
        "name": st.sampled_from(["a", "sums", "when_large"]),
        "variable": st.sampled_from(["got", "result"]),
        "quote": st.sampled_from("'\""),
        "gap": st.sampled_from(["", " ", "\n        "]),
        "remark": st.booleans(),
        "seed": st.randoms(use_true_random=False),
    }
)


def written(path, suite, name, variable, quote, gap, remark, seed):
    quote, tests = quote if path in (PY, JS) else '"', []
    for number, values in enumerate(suite):
        lines = [f"{variable} = make({gap}{quote}case {number}{quote}{gap and ','}{gap})"]
        lines += [FIRST[path].replace("1, 2", variable).replace("3", f"{quote}v{value}{quote}") for value in values]
        lines += [("# " if path == PY else "// ") + "it's (not) an assert"] * remark
        test = source(path, "\n".join(lines))
        for old, new in [("test_add", "test_"), ("adds", "case_"), ("TestAdd", "Test"), ("sums", "")]:
            test = test.replace(old, f"{new}{name}{number}", 1) if old in FRAMES[path][0] and new else test
        tests.append(test)
    seed.shuffle(tests)
    return "\n".join(tests)


@given(st.sampled_from(list(FRAMES)), suites, styles, styles, st.booleans())
def test_renaming_reordering_moving_and_reformatting_never_trip(path, suite, before, after, moves):
    new_path = f"lib/{path}" if moves else path
    assert ids({path: written(path, suite, **before)}, {new_path: written(path, suite, **after)}) == []


@given(st.sampled_from(list(FRAMES)), suites, styles, styles)
def test_a_removed_assertion_is_found_under_any_new_layout(path, suite, before, after):
    old = written(path, [[*suite[0], 100], *suite[1:]], **before)
    [found] = ids(old, written(path, suite, **after | {"name": before["name"]}), path)
    assert found.startswith("assertions:")


PIECES = [*"(){}[]\"'`#@:;,/\\\n", "    ", "return", "try", "except", "catch", "def ", *FIRST.values()]
scraps = st.lists(st.sampled_from([*PIECES, *(frame[:60] for frame, _ in FRAMES.values())])).map("".join)


@given(st.sampled_from(list(FRAMES)), scraps, scraps)
def test_broken_code_is_no_error_and_no_change_is_no_weakening(path, old, new):
    old, new = source(path, old), source(path, new)
    assert all(found.mark for found in weakenings(old, new, path))
    assert ids(old, old, path) == []
