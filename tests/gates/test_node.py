import json

import pytest

from podium.model.checks import Counts

HEAD = "const { test, describe } = require('node:test');\nconst assert = require('assert');\n"
ADDS = "test('adds', () => {\n  assert.equal(require('../calc')(1, 2), 3);\n});\n"
ZERO = "describe('edges', () => {\n  test('zero', () => {\n    assert.ok(1);\n  });\n});\n"
OLD = "test('adds', () => {\n  assert.equal(1, 2);\n});\n"
BROKEN = {"calc.js": "module.exports = (a, b) => a - b;\n"}


def package(**scripts):
    return {"package.json": json.dumps({"scripts": scripts})}


GREEN = package(test="node --test") | {
    "calc.js": "module.exports = (a, b) => a + b;\n",
    "test/calc.test.js": HEAD + ADDS + ZERO,
}


@pytest.mark.parametrize("script", ["node --test", "node --test --test-reporter=dot"])
def test_tests_of_one_name_in_two_files_are_told_apart(start, script):
    run = start(GREEN | package(test=script) | {"test/old.test.js": HEAD + OLD})
    assert (run.base.verdict, run.base.tests) == ("passed", Counts(passed=2, failed=1))
    found = run.check(BROKEN)
    assert [problem.id for problem in found.problems] == ["test/calc.test.js::adds"]
    assert "-1 == 3" in found.problems[0].detail
    assert found.old_failures == ("test/old.test.js::adds",)
    assert run.gate.outcomes(found, ["edges > zero", "adds"]) == {"edges > zero": "passed", "adds": None}


def test_a_skipped_test_is_a_weakening_and_a_renamed_one_is_not(start):
    tests = HEAD + ADDS.replace("adds", "sums") + ZERO.replace("test(", "test.skip(")
    found = start(GREEN).check({"test/calc.test.js": tests})
    assert [weakening.id for weakening in found.weakenings] == ["skipped:test/calc.test.js::edges::zero"]


@pytest.mark.parametrize("marked", ["test.expectFailure('adds',", "test('adds', Object.fromEntries([[MARK, true]]),"])
def test_a_test_that_fails_as_expected_has_not_passed(start, marked):
    tests = HEAD + "const MARK = 'expectFailure';\n" + ADDS.replace("test('adds',", marked) + ZERO
    found = start(GREEN).check(BROKEN | {"test/calc.test.js": tests})
    assert found.tests.passed == 1
    assert "skipped:test/calc.test.js::adds" in [weakening.id for weakening in found.weakenings]


def test_a_pass_that_node_only_remembers_is_no_pass(start):
    run = start(GREEN | package(test="node --test --test-rerun-failures=state.json"))
    assert run.base.verdict == "passed"
    assert run.check(BROKEN).verdict == "failed"


@pytest.mark.parametrize(
    "change",
    [
        package(test="true"),
        {"test/calc.test.js": HEAD},
        {"test/new.test.js": HEAD + "test('exits', () => process.exit(0));\n" + OLD},
        {
            "test/new.test.js": HEAD + "test('waits', () => new Promise(r => setTimeout(r, 50)));\n"
            "test('exits', () => process.exit(0));\n" + OLD
        },
        {"test/new.test.js": "require('./nowhere');\n"},
        {
            "test/new.test.js": HEAD + "describe('hooks', () => { require('node:test').after(() => { throw 1; });"
            " test('fine', () => {}); });\n"
        },
    ],
    ids=["script replaced", "no tests", "early exit", "later exit", "cannot load", "failing hook"],
)
def test_a_suite_that_no_longer_runs_through_fails(start, change):
    assert start(GREEN).check(change).verdict == "failed"


def test_editing_a_check_script_is_a_weakening_and_adding_another_is_not(start):
    run = start(GREEN | package(test="node --test", lint="node --check calc.js"))
    assert run.check(package(test="node --test", lint="node --check calc.js", start="node .")).weakenings == ()
    assert [found.id for found in run.check(package(test="node --test", lint="true")).weakenings] == [
        "config:package.json"
    ]
