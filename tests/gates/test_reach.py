"""No suite that a project declares drops out of a verdict unnoticed."""

import json

import pytest

from podium.gates import makefiles
from podium.gates.discover import find_checks
from podium.model.checks import Check
from podium.model.settings import Settings
from support.native import ids, native  # noqa: F401

pytestmark = pytest.mark.usefixtures("native")

PASSING = "def test_ok():\n    assert 1\n"
PYTHON = {"shop.py": "A = 1\n", "test_shop.py": "import shop\n\n\ndef test_a():\n    assert shop.A == 1\n"}
JS_TEST = 'const { test } = require("node:test");\ntest("a", () => require("assert").equal(require("./a").a, 1));\n'
JS = {"a.js": "exports.a = 1;\n", "a.test.js": JS_TEST}
GO_TEST = 'package m\nimport "testing"\nfunc TestA(t *testing.T) {\n\tif A != 1 {\n\t\tt.Fatal(A)\n\t}\n}\n'
GO = {"go.mod": "module m\n", "a.go": "package m\nconst A = 1\n", "a_test.go": GO_TEST}
CRATE = {"Cargo.toml": "[package]\n", "src/lib.rs": "#[test]\nfn a() {}\n"}


def package(fields=None, **scripts):
    return {"package.json": json.dumps({"scripts": scripts, **(fields or {})})}


def under(folder, files):
    return {f"{folder}/{path}": text for path, text in files.items()}


def names(project, files):
    project.write(files)
    found = find_checks(project.root, Settings())
    return [f"{check.name}{'!' if check.withheld else ''}" for check in found if check.kind == "tests"]


WEB = JS | package(test="node --test")


@pytest.mark.parametrize(
    "scripts",
    [
        {"pretest": "prettier --write .", "test": "node --test"},
        {"test": "npm ci && npm run tidy && node --test", "tidy": "cd . && xo --fix"},
    ],
)
def test_a_suite_runs_without_the_steps_that_rewrite(start, scripts):
    run = start(PYTHON | JS | package(**scripts))
    assert (run.base.verdict, run.base.tests.passed) == ("passed", 2)
    assert ids(run.check({"a.js": "exports.a = 2;\n"}).problems) == ["a.test.js::a"]


def test_a_suite_that_cannot_be_run_is_a_doubt_with_its_cause(start, project):
    found = start(PYTHON | {"Makefile": "test:\n\ttouch ran\n\tgit add ran\n\tsh e2e.sh\n"}).check({"notes": ""})
    assert (found.verdict, ids(found.doubts)) == ("unverified", ["check:make test"])
    assert "`git add ran`" in found.doubts[0].detail
    assert not (project.root / "ran").exists()


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"Makefile": "test:\n\tpip install -e .\n\trm -rf test-logs\n\tpytest\n\tcoverage report\n"}, ["pytest"]),
        ({"Makefile": "test:\n\ttox\n"}, ["pytest"]),
        ({"Makefile": "check:\n\tpre-commit run\n"}, ["pytest"]),
        ({"Makefile": "test:\n\tpip install -e .\n\tpytest\n\t./e2e\n"}, ["pytest", "make test!"]),
        (package(test="node --test --watch"), ["pytest", "test!"]),
        (package(test="ava --update-snapshots"), ["pytest", "test!"]),
        (package(test="prettier --write . && echo done"), ["pytest"]),
        (package(pretest=" ", test="prettier --write . && ava"), ["pytest", "test"]),
    ],
)
def test_a_suite_is_missed_unless_a_runner_replaces_it(project, files, expected):
    assert names(project, PYTHON | files) == expected


@pytest.mark.parametrize(
    ("files", "edit", "failing"),
    [
        (PYTHON | under("apps/web", WEB), {"apps/web/a.js": ""}, "apps/web/a.test.js::a"),
        (GO | under("b", GO), {"b/a.go": "package m\nconst A = 2\n"}, "b/a_test.go::TestA"),
        (WEB | under("backend", PYTHON | {"pytest.ini": ""}), {"backend/shop.py": "A = 2\n"}, "test_shop.py::test_a"),
    ],
)
def test_a_suite_in_a_subfolder_runs(start, files, edit, failing):
    run = start(files)
    assert (run.base.verdict, run.base.tests.passed) == ("passed", 2)
    assert ids(run.check(edit).problems) == [failing]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        *((under(folder, WEB | GO), []) for folder in ("examples/a", "tests/app", "src/fixtures/a", "vendor/a")),
        (under("web", WEB) | {".gitignore": "web\n"}, []),
        (under("libs/a", WEB) | package({"workspaces": ["libs/*"]}, test="npm test -ws"), ["test"]),
        (under("libs/a", WEB) | package({"workspaces": ["libs/*"]}), ["test (libs/a)"]),
        (under("web", WEB) | package(test="cd web && npm test"), ["test"]),
        (GO | under("b", GO) | {"Makefile": "test:\n\tgo test ./...\n"}, ["go test (b)", "make test"]),
        (under("b", GO) | {"Makefile": "test:\n\tcd b && go test ./...\n"}, ["make test"]),
        (PYTHON | under("api", PYTHON | {"setup.py": ""}), ["pytest"]),
        (
            under("api", PYTHON | {"setup.py": ""}) | {"pytest.ini": "[pytest]\ntestpaths = t\n"},
            ["pytest", "pytest (api)"],
        ),
        (under("crates/a", CRATE) | {"Cargo.toml": "[workspace]\n"}, ["cargo test"]),
        (under("tools/a", CRATE) | CRATE, ["cargo test", "cargo test (tools/a)"]),
    ],
)
def test_each_of_the_projects_own_suites_is_found_once(project, files, expected):
    assert names(project, files) == expected


def test_a_package_that_is_not_installed_matters_only_once_it_changes(start):
    run = start(PYTHON | under("web", package({"devDependencies": {"absent": "1"}}, test="absent")))
    assert run.check({"notes": ""}).verdict == "passed"
    assert run.check({"web/a.js": ""}).verdict == "unverified"


def test_a_changed_member_whose_tests_the_workspace_leaves_out_is_a_doubt(start):
    run = start(JS | under("libs/a", WEB) | package({"workspaces": ["libs/*"]}, test="node --test a.test.js"))
    assert run.check({"libs/a/README.md": ""}).verdict == "passed"
    assert ids(run.check({"libs/a/a.js": ""}).doubts) == ["not-run:libs/a"]


def test_tests_that_a_target_forgets_run_and_those_set_apart_do_not(start):
    makefile = "test:\n\tpython -m pytest unit\ndb:\n\tpytest store\n"
    apart = {"integration/test_i.py": PASSING, "store/test_s.py": PASSING}
    run = start(PYTHON | apart | {"unit/test_u.py": PASSING, "Makefile": makefile})
    assert (run.base.verdict, run.base.tests.passed) == ("passed", 2)
    assert ids(run.check({"shop.py": "A = 2\n"}).problems) == ["test_shop.py::test_a"]
    found = run.check({"shop.py": "A = 1\n", "integration/test_new.py": PASSING})
    assert (found.verdict, ids(found.doubts)) == ("unverified", ["not-run:integration/test_new.py"])


def test_a_target_that_runs_everything_runs_alone(project):
    assert names(project, {"tests/test_a.py": PASSING, "Makefile": "test:\n\tpytest tests/\n"}) == ["make test"]


@pytest.mark.parametrize("command", ["suite", "cd api && suite"])
def test_a_named_check_finds_the_tools_of_the_virtual_environment(start, project, command):
    project.write({".venv/bin/python": "", ".venv/bin/suite": "#!/bin/sh\n", ".gitignore": ".venv\n"})
    (project.root / ".venv/bin/suite").chmod(0o755)
    assert start({"api/a": ""}, (Check("test", command),)).base.verdict == "passed"


MAKEFILE = (
    "ARGS = -q\nSITE = a\n.PHONY: test\ntest: ready-$(X)\n\tsuite $(ARGS)\nready-1:\n\tone\ndocs:\n\ttwo $(SITE)\n"
)


@pytest.mark.parametrize(
    ("old", "new", "matters"),
    [
        ("two", "three", False),
        ("SITE = a", "SITE = b", False),
        (".PHONY: test", ".PHONY: test docs", False),
        (".PHONY: test", "", True),
        ("-q", "-k none", True),
        ("one", "true", True),
        *(("SITE = a", line, True) for line in ("export A = 1", "SHELL = true", ".IGNORE:", "include a.mk")),
        ("docs:", "test: ARGS = -h\ndocs:", True),
        ("docs:", "docs test:", True),
    ],
)
def test_only_the_rules_and_variables_that_a_check_reaches_matter(old, new, matters):
    before, now = (makefiles.in_use({"make", "test"}, text) for text in (MAKEFILE, MAKEFILE.replace(old, new)))
    assert (before != now) == matters


@pytest.mark.parametrize(
    ("edit", "weakened"),
    [
        ({"Makefile": "lint:\n\ttest -d .\ndocs:\n\tmkdocs build\n"}, []),
        (package(test="node a.test.js", **{"release:latest": "npm publish"}), []),
        (package(test="node a.test.js", posttest="true"), ["config:package.json"]),
        ({"a.test.js": JS_TEST + JS_TEST.partition("\n")[2].replace('"a"', '"b"')}, []),
        ({"a.test.js": JS_TEST.replace('test("a"', 'test.skip("a"')}, ["skipped:a.test.js::a"]),
    ],
)
def test_an_edit_beside_the_checks_is_no_weakening(start, edit, weakened):
    run = start(JS | package(test="node a.test.js") | {"Makefile": "lint:\n\ttest -d .\n"})
    assert ids(run.check(edit).weakenings) == weakened
