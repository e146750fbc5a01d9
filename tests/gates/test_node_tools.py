"""Jest, Vitest, Mocha, ESLint and tsc, as installed by tests/runners/node."""

import json
import os
from pathlib import Path

import pytest

from podium.model.checks import Counts

ADD = "module.exports = (a, b) => a + b;\n"
BROKEN = {"calc.js": ADD.replace("+", "-")}
HEADS = {
    "jest": "const assert = require('assert');\nconst add = require('../calc');\n",
    "mocha": "const assert = require('assert');\nconst add = require('../calc');\n",
    "vitest": "import assert from 'assert';\nimport { it, describe, expect, beforeAll } from 'vitest';\n"
    "import add from '../calc';\n",
}
OLD = "it('old', () => {\n  assert.equal(1, 2);\n});\n"
SUMS = "describe('sums', () => {\n  it('adds', () => {\n    assert.equal(add(1, 2), 3);\n  });\n});\n"
ZERO = "it('zero', () => {\n  assert.equal(add(0, 0), 0);\n});\n"
SECOND_TRY = "let tries = 0;\nit('wobbles', () => {\n  assert.ok(tries++);\n});\n"
ESLINT = {"eslint.config.js": "module.exports = [{ rules: { 'no-var': 'error', 'no-debugger': 'warn' } }];\n"}
TSCONFIG = {"tsconfig.json": '{"compilerOptions": {"strict": true, "types": []}, "include": ["src"]}'}


def package(**scripts):
    return {"package.json": json.dumps({"scripts": scripts})}


def suite(runner, *tests, name="a"):
    return {f"test/{name}.test.js": HEADS[runner] + "".join(tests)}


def ids(found):
    return [one.id for one in found]


@pytest.fixture
def begin(start, project, runners, monkeypatch):
    installed = runners / "node/node_modules"
    assert installed.is_dir(), "scripts/test installs the runners"
    (project.root / "node_modules").symlink_to(installed)
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}{os.pathsep}{installed / '.bin'}")
    monkeypatch.setenv("npm_config_update_notifier", "false")
    monkeypatch.delenv("CI", raising=False)
    return lambda files, *checks: start({".gitignore": "node_modules\n", "calc.js": ADD} | files, *checks, timeout=40)


@pytest.mark.parametrize(
    ("runner", "script"),
    [
        ("jest", "jest -i --bail 1 --watchAll"),
        ("vitest", "vitest watch --bail=1"),
        ("mocha", "mocha -b --watch --reporter dot"),
        ("mocha", "mocha --parallel --jobs 2 --expose-gc"),
    ],
)
def test_an_old_failure_hides_no_new_one_whatever_the_script_asks_for(begin, runner, script):
    files = suite(runner, OLD, SUMS) | suite(runner, OLD, ZERO, name="b") | {".mocharc.json": '{"bail": true}'}
    run = begin(package(test=script) | files)
    assert (run.base.verdict, run.base.tests) == ("passed", Counts(passed=2, failed=2))
    found = run.check(BROKEN | suite(runner, "\n\n", OLD, SUMS))
    assert ids(found.problems) == ["test/a.test.js::sums::adds"]
    assert "-1" in found.problems[0].detail
    assert "at test/a.test.js:" in found.problems[0].detail
    assert sorted(found.old_failures) == ["test/a.test.js::old", "test/b.test.js::old"]


@pytest.mark.parametrize(
    ("runner", "script", "retries", "left_out"),
    [
        ("jest", "jest", "jest.retryTimes(2);\n", "skipped"),
        ("vitest", "vitest --retry 2", "", "skipped"),
        ("mocha", "mocha --retries 2", "", "gone"),
    ],
)
def test_only_and_a_pass_on_retry_are_weakenings(begin, runner, script, retries, left_out):
    run = begin(package(test=script) | suite(runner, SUMS))
    found = run.check(suite(runner, retries, SUMS, SECOND_TRY.replace("it(", "it.only(")))
    assert found.verdict == "passed"
    assert {f"{left_out}:test/a.test.js::sums::adds", "flaky:test/a.test.js::wobbles"} <= set(ids(found.weakenings))


@pytest.mark.parametrize("runner", HEADS)
@pytest.mark.parametrize(
    "test",
    [
        "it('leaves', () => { process.exit(0); });\n",
        "throw new Error('cannot load');\n",
        "describe('set-up', () => { (globalThis.before ?? beforeAll)(() => { throw 1; }); it('x', () => {}); });\n",
    ],
    ids=["early exit", "cannot load", "failing hook"],
)
def test_a_suite_that_does_not_run_through_is_no_pass_even_if_the_script_exits_with_0(begin, runner, test):
    script = f"{runner} {'-i' if runner == 'jest' else ''} || true"
    run = begin(package(test=script) | suite(runner, SUMS) | suite(runner, test, name="b"))
    assert run.base.verdict == "unverified"


@pytest.mark.parametrize("runner", ["jest", "vitest"])
def test_snapshots_are_not_written(begin, project, runner):
    test = "it('looks right', () => { expect(add(1, 2)).toMatchSnapshot(); });\n"
    run = begin(package(test=f"{runner} -u") | suite(runner, ZERO, test))
    assert run.base.old_failures == ("test/a.test.js::looks right",)
    assert project.git("status", "--porcelain") == ""


def test_a_runner_that_a_test_starts_is_left_alone(begin):
    inner = (
        "it('runs mocha', () => {\n"
        "  const { stdout } = require('child_process').spawnSync('mocha', ['--bail', 'sample.js']);\n"
        "  assert.match(String(stdout), /1 failing/);\n"
        "  assert.equal(process.env.NODE_OPTIONS, undefined);\n"
        "});\n"
    )
    sample = {"sample.js": "const assert = require('assert');\n" + OLD + OLD}
    for_node = {"test/a.test.js": "const { it } = require('node:test');\n" + HEADS["mocha"] + inner}
    for files in (package(test="mocha -t 20000") | suite("mocha", inner), package(test="node --test") | for_node):
        assert begin(files | sample).base.tests == Counts(passed=1)


def test_the_tests_of_workspaces_are_named_from_the_root(begin):
    files = {"package.json": json.dumps({"workspaces": ["p/*"], "scripts": {"test": "npm test --workspaces"}})}
    for runner in ("mocha", "jest"):
        inner = {"package.json": json.dumps({"name": f"with-{runner}", "scripts": {"test": runner}}), "calc.js": ADD}
        files |= {f"p/{runner}/{path}": text for path, text in (inner | suite(runner, SUMS)).items()}
    run = begin(files)
    assert run.base.tests == Counts(passed=2)
    assert ids(run.check({"p/jest/calc.js": BROKEN["calc.js"]}).problems) == ["p/jest/test/a.test.js::sums::adds"]


@pytest.mark.parametrize("lock", ["pnpm-lock.yaml", "yarn.lock", "bun.lock"])
def test_other_package_managers_run_the_script_and_install_nothing(begin, project, lock):
    manifest = {"scripts": {"test": "mocha"}, "dependencies": {"left-pad": "1.3.0"}}
    files = {"package.json": json.dumps(manifest), lock: "", ".npmrc": "verify-deps-before-run=install\n"}
    run = begin(files | suite("mocha", OLD, SUMS))
    assert (run.base.verdict, run.base.tests) == ("passed", Counts(passed=1, failed=1))
    assert not (project.root / "node_modules/left-pad").exists()
    assert project.git("status", "--porcelain") == ""


def test_eslint_blames_only_new_errors_and_fixes_nothing(begin, project):
    files = package(test="mocha", lint="eslint --fix -f json src") | ESLINT | {"src/a.js": "var a = 1;\n"}
    run = begin(files | suite("mocha", SUMS))
    assert (run.base.verdict, run.base.old_failures) == ("passed", ("1 error of lint",))
    found = run.check({"src/a.js": "debugger;\nvar a = 1;\n", "src/b.js": "var b = 1;\n"})
    assert ids(found.problems) == ["src/b.js: no-var"]
    assert project.read("src/b.js") == "var b = 1;\n"


def test_warnings_count_once_there_are_too_many(begin):
    run = begin(package(test="eslint --max-warnings 0 . && mocha") | ESLINT | suite("mocha", SUMS))
    assert run.base.verdict == "passed"
    assert ids(run.check({"b.js": "debugger;\n"}).problems) == ["b.js: no-debugger"]


def test_old_lint_errors_that_keep_the_tests_from_running_prove_nothing(begin):
    files = package(test="npm run lint && mocha", lint="eslint .") | ESLINT | {"a.js": "var a;\n"}
    assert begin(files | suite("mocha", SUMS)).base.verdict == "unverified"


@pytest.mark.parametrize("scripts", [{}, {"typecheck": "tsc --noEmit --pretty --watch"}])
def test_tsc_blames_only_new_errors(begin, scripts):
    wrong = "export const a: number = 'a';\n"
    run = begin(package(test="mocha", **scripts) | TSCONFIG | {"src/a.ts": wrong} | suite("mocha", SUMS))
    assert run.base.verdict == "passed"
    found = run.check({"src/a.ts": f"\n{wrong}", "src/my (b).ts": wrong})
    assert ids(found.problems) == ["src/my (b).ts: TS2322"]


def test_an_old_syntax_error_that_stops_tsc_proves_nothing(begin):
    run = begin(package(test="mocha") | TSCONFIG | {"src/a.ts": "const = ;\n"} | suite("mocha", SUMS))
    assert (run.base.verdict, ids(run.base.doubts)) == ("unverified", ["check:tsc"])


def test_a_runner_that_is_not_installed_is_missing(start):
    run = start(package(test="jest"))
    assert (run.base.verdict, run.base.checks[0].detail) == ("unverified", "a tool that it needs is missing")


def test_bun_reports_each_test_and_writes_no_snapshot(begin, project):
    head = "import { it, describe, expect } from 'bun:test';\n" + HEADS["jest"]
    old = head + "it('looks right', () => { expect(1).toMatchSnapshot(); });\n" + SUMS
    run = begin(package(test="bun test") | {"bun.lock": "", "test/a.test.js": old})
    assert (run.base.verdict, run.base.old_failures) == ("passed", ("test/a.test.js::looks right",))
    assert not any("looks right" in path.read_text() for path in project.root.glob("test/*/*.snap"))
    found = run.check(BROKEN | {"test/a.test.js": old + SECOND_TRY.replace("\n});", "\n}, { retry: 1 });")})
    assert ids(found.problems) == ["test/a.test.js::sums::adds"]
    assert ids(found.weakenings) == ["flaky:test/a.test.js::wobbles"]


def test_bun_stopping_at_an_old_failure_proves_nothing(begin):
    files = package(test="bun test --bail") | {"bun.lock": ""}
    assert begin(files | suite("jest", ZERO, OLD, SUMS)).base.verdict == "unverified"


def test_pnpm_fetches_no_other_version_of_itself_even_inside_a_script(begin):
    manifest = {"packageManager": "pnpm@10.28.0", "scripts": {"test": "pnpm run unit", "unit": "pnpm -v && mocha"}}
    run = begin({"package.json": json.dumps(manifest)} | suite("mocha", SUMS))
    assert run.base.verdict == "passed"
    assert "10.28.0" not in Path(run.base.checks[0].log).read_text()


@pytest.mark.parametrize(
    ("script", "verdict"),
    [
        ("mocha test/a.test.js && mocha test/b.test.js", "passed"),
        ("mocha test/b.test.js && mocha test/a.test.js", "unverified"),
        ("sh first.sh && mocha test/a.test.js", "unverified"),
    ],
)
def test_an_old_failure_is_excused_only_if_it_kept_nothing_from_running(begin, script, verdict):
    files = suite("mocha", SUMS) | suite("mocha", ZERO, OLD, name="b") | {"first.sh": "mocha test/b.test.js\n"}
    assert begin(package(test=script) | files).base.verdict == verdict


def test_an_old_failure_does_not_hide_a_newly_missed_coverage_threshold(begin):
    settings = {"jest.config.js": "module.exports = { coverageThreshold: { global: { functions: 100 } } };\n"}
    run = begin(package(test="jest --coverage") | settings | suite("jest", OLD, SUMS))
    found = run.check({"calc.js": f"{ADD}module.exports.unused = () => 1;\n"})
    assert (found.verdict, ids(found.problems)) == ("failed", ["coverage: threshold"])
