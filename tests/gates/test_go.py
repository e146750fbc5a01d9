from pathlib import Path

import pytest

from podium.gates.discover import find_checks
from podium.model.settings import Settings
from support.native import cases, ids, native  # noqa: F401

pytestmark = pytest.mark.usefixtures("native")

HEAD = 'package calc\n\nimport "testing"\n\n'
ADD = "package calc\n\nfunc Add(a, b int) int { return a + b }\n"
ADDS = """func TestAdd(t *testing.T) {
\tt.Run("one and two", func(t *testing.T) {
\t\tif got := Add(1, 2); got != 3 {
\t\t\tt.Errorf("got %d", got)
\t\t}
\t})
}
"""
OLD = 'func TestOld(t *testing.T) {\n\tt.Fatal("known")\n}\n'
GREEN = {"go.mod": "module example.com/m\n\ngo 1.21\n", "calc/calc.go": ADD, "calc/calc_test.go": HEAD + ADDS}
RED = GREEN | {"calc/a_test.go": HEAD + OLD}
BROKEN = {"calc/calc.go": ADD.replace("+", "-")}
NEW_FAILURES = ["calc/calc_test.go::TestAdd[one_and_two]", "calc/calc_test.go::TestAdd"]


def test_an_old_failure_neither_blocks_nor_hides_a_new_one(start, monkeypatch):
    monkeypatch.setenv("GOFLAGS", "-failfast")
    run = start(RED)
    assert run.check({"calc/a_test.go": HEAD + "\n\n" + OLD}).verdict == "passed"
    found = run.check(BROKEN)
    assert (ids(found.problems), found.old_failures) == (NEW_FAILURES, ("calc/a_test.go::TestOld",))
    assert "got -1" in found.problems[0].detail
    log = Path(found.checks[0].log).read_text()
    assert "--- FAIL: TestAdd" in log
    assert '"Action"' not in log


def test_tests_are_found_by_the_names_that_go_prints(start):
    rows = 'func TestRows(t *testing.T) {\n\tt.Run("a/b", func(t *testing.T) {})\n\tt.Run("bad", TestOld)\n}\n'
    run = start(RED | {"calc/rows_test.go": HEAD + rows, "other/a_test.go": HEAD + "func TestOld(t *testing.T) {}\n"})
    expected = {
        "TestAdd": "passed",
        "TestAdd/one_and_two": "passed",
        "TestAdd/one and two": "passed",
        "calc/calc_test.go::TestAdd/one_and_two": "passed",
        "./calc::TestAdd/one_and_two": "passed",
        "TestRows/a/b": "passed",
        "TestRows/bad": "failed",
        "TestRows": "failed",
        "calc.TestOld": "failed",
        "other.TestOld": "passed",
        "TestOld": None,
        "TestAdd/three": None,
        "other.TestAdd": None,
    }
    assert run.gate.outcomes(run.base, expected) == expected


def test_results_never_come_from_the_cache_and_goflags_stays_as_it_is(start, tmp_path):
    counter = tmp_path / "counter"
    body = f'exec.Command("sh", "-c", "echo ran$GOFLAGS >> {counter}").Run()'
    test = f'package calc\nimport ("os/exec"; "testing")\nfunc TestCount(t *testing.T) {{ {body} }}\n'
    start(GREEN | {"calc/count_test.go": test}).check({"README.md": "new"})
    assert counter.read_text().split() == ["ran", "ran"]


def test_vet_counts_only_new_complaints_even_when_goflags_would_silence_it(start, monkeypatch):
    monkeypatch.setenv("GOFLAGS", "-json")
    run = start(GREEN | {"calc/old.go": "package calc\n\nfunc Old(a int) { a = a }\n"})
    assert (run.base.verdict, run.base.old_failures) == ("passed", ("1 error of go vet",))
    found = run.check({"calc/new.go": "package calc\n\nfunc New(b int) { b = b }\n"})
    assert ids(found.problems) == ["calc/new.go: vet"]


def test_a_compile_error_is_a_diagnostic_and_removes_no_test(start):
    found = start(GREEN).check({"calc/calc.go": ADD.replace("+ b", "+ c")})
    assert (found.verdict, found.weakenings) == ("failed", ())
    assert (found.problems[0].id, found.problems[0].detail) == ("calc/calc.go: compile", "undefined: c (line 3)")


@pytest.mark.parametrize("ending", ['panic("no")', "syscall.Exit(0)", "syscall.Exit(1)"])
def test_an_old_crash_that_hides_later_tests_is_never_a_pass(start, ending):
    crash = (
        f'package calc\nimport ("syscall"; "testing")\nvar _ = syscall.Exit\nfunc TestA(t *testing.T) {{ {ending} }}'
    )
    found = start(GREEN | {"calc/a_test.go": crash}, "go test ./...").check(BROKEN)
    assert (found.verdict, found.old_failures) == ("unverified", ("calc/a_test.go::TestA",))


def test_a_package_that_fails_after_its_tests_is_not_hidden_by_an_old_failure_elsewhere(start):
    main = 'package calc\nimport ("os"; "testing")\nfunc TestMain(m *testing.M) { m.Run(); os.Exit(3) }\n'
    found = start(GREEN | {"old/a_test.go": HEAD + OLD}, "go test ./...").check({"calc/main_test.go": main})
    assert ids(found.problems) == ["calc"]
    assert "config:calc/main_test.go" in ids(found.weakenings)


def test_a_renamed_test_is_followed_and_a_skipped_one_is_a_weakening(start):
    run = start(GREEN, "go test ./...")
    assert run.check({"calc/calc_test.go": HEAD + ADDS.replace("TestAdd", "TestSum")}).weakenings == ()
    skipped = run.check({"calc/calc_test.go": HEAD + ADDS.replace("{\n", "{\n\tt.Skip()\n", 1)})
    assert "skipped:calc/calc_test.go::TestAdd" in ids(skipped.weakenings)


@pytest.mark.parametrize("recipe", ["cd api && $(GO) test -failfast ./...", "$(GO) -C api test ./..."])
def test_make_runs_the_suite_once_and_each_test_keeps_its_file(start, recipe):
    files = {f"api/{name}": text for name, text in RED.items()}
    run = start(files | {"Makefile": f"GO ?= go\ntest:\n\t{recipe}\n\t@echo done\n"})
    assert [check.command for check in run.base.checks] == ["cd ./api && go vet ./...", "make test"]
    assert run.base.verdict == "passed"
    assert cases(run, run.base) == [
        ("api/calc/a_test.go::TestOld", "failed"),
        ("api/calc/calc_test.go::TestAdd", "passed"),
        ("api/calc/calc_test.go::TestAdd[one_and_two]", "passed"),
    ]


def test_each_module_of_a_workspace_is_checked(project):
    project.write({"go.work": "go 1.21\nuse (\n\t./a // first\n\t./b\n)\n", "a/a_test.go": HEAD, "b/b.go": ADD})
    found = find_checks(project.root, Settings())
    assert [check.name for check in found] == ["go test (a)", "go vet (a)", "go vet (b)"]


@pytest.mark.parametrize(
    "each", ["sh -c 'cd $0 && go test ./... || exit 255'", "sh stop.sh go test ./..."], ids=["inline", "wrapped"]
)
def test_an_old_failure_that_stops_a_loop_over_modules_is_no_pass(start, each):
    files = {f"{name}/{path}": text for name, module in (("a", RED), ("b", GREEN)) for path, text in module.items()}
    run = start(files | {"stop.sh": "cd $4 && $1 $2 $3 || exit 255"}, f"echo a b | xargs -n1 {each}")
    assert run.check({"b/calc/calc.go": ADD.replace("+", "-")}).verdict == "unverified"
