import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from podium.gates import makefiles, shell
from podium.gates.discover import find_checks
from podium.model.settings import Settings
from support.native import ids, native  # noqa: F401

pytestmark = pytest.mark.usefixtures("native")

GO = {"go.mod": "module m\n", "a_test.go": "package m\n"}
TEST, VET = "go test ./...", "go vet ./..."
SUITE = {"test_a.py": "def test_a():\n    assert 1\n"}
BROKEN = {"test_a.py": "def test_a():\n    assert 1\n\n\ndef test_b():\n    assert 0\n"}


@pytest.mark.parametrize(
    ("makefile", "commands"),
    [
        ("all:\n\tgo build\n", [TEST, VET]),
        ("test:\n\tgo test -race ./...\n", [VET, "make test"]),
        ("test:\n\t./run.sh\n", [VET, "make test"]),
        ("test:\n\t./end-to-end\n", [TEST, VET, "make test"]),
        ("check: test\ntest:\n\tgo test\nbuild:\n\tgo build\n", [VET, "make build", "make test"]),
        ("check: lint test\ntest:\n\tgo test\nlint:\n\tgo vet\n", ["make test", "make lint"]),
        ("test: vet\n\tgo test\nvet:\n\tgo vet\n", ["make vet", "make -o vet test"]),
        ("check:\n\tgo vet .\n\tgo test .\n", ["go vet .", "go test ."]),
        ("export A=1\ncheck:\n\tgo vet .\n\tgo test .\n", ["make check"]),
        ("A = .\ncheck: A = ./...\ncheck:\n\tgo vet .\n\tgo test $(A)\n", ["make check"]),
        ("test: fmt\n\tgo test\nfmt:\n\tgo fmt ./...\n", [VET, "make -o fmt test"]),
        ("lint:\n\tgofmt -l -w .\ntest: tools\n\tgo test\ntools:\n\tgo install x@latest\n", [TEST, VET]),
        ("build:\n\tpython -m build\n", [TEST, VET]),
        ("test:\n\tuv run pytest\n", ["python -m pytest", TEST, VET]),
        ("test:\n\t@echo none yet\n", [TEST, VET]),
        ("test: test.c\n\tcc -o $@ test.c\n", [TEST, VET]),
    ],
)
def test_targets_come_first_and_the_language_fills_in(project, makefile, commands):
    project.write(GO | {"Makefile": makefile, "run.sh": "#!/bin/sh\n# It's all here.\nexec go test ./...\n"})
    assert [check.run for check in find_checks(project.root, Settings())] == commands


@pytest.mark.parametrize(
    ("files", "found"),
    [
        ({"Makefile": "check:\n\t./prove-it\n"}, [("make check", "tests")]),
        ({"Makefile": "check:\n\tshellcheck tests/a.sh\n"}, [("make check", "lint")]),
        (
            {"justfile": "test name:\n  ./run {{name}}\ntypecheck *args:\n  ./t {{args}}\n"},
            [("just typecheck", "types"), ("just test", "tests")],
        ),
        ({"justfile": "test:\n  make test\n", "Makefile": "test:\n\t./run\n"}, [("make test", "tests")]),
    ],
)
def test_a_target_has_the_kind_of_what_it_runs(project, files, found):
    project.write(files)
    assert [(check.run, check.kind) for check in find_checks(project.root, Settings())] == found


def test_steps_follow_variables_includes_and_other_folders(project):
    makefile = (
        "include a.mk\nRUN += -v\ntest: one two ## Help\n\t-$(RUN) \\\n\t  $@\n\t$(MAKE) -C sub all\none two: base\n"
    )
    project.write({"Makefile": makefile, "a.mk": "RUN := go\nbase: ; first $$HOME\n", "sub/Makefile": "all:\n\tlast\n"})
    assert shell.steps("make test", project.root) == [["first", "$HOME"], ["go", "-v", "test"], ["true"], ["last"]]


@given(st.lists(st.sampled_from([*"a:=$()\t\n \\#;{}'[", "test", "$(a)", "{{a}}", ":=", "&&"]), max_size=40))
def test_any_text_reads_as_rules_that_each_run_once(parts):
    for read in (makefiles.of_make, makefiles.of_just):
        found = read("".join(parts), ())
        for target in found.targets:
            reached = list(found.reached(target, set()))
            assert target in reached
            assert len(reached) == len(set(reached))


def test_a_folder_named_test_does_not_keep_make_from_running_the_tests(start):
    run = start(SUITE | {"test/data": "", "Makefile": "test:\n\tpython -m pytest\n"})
    assert (run.base.verdict, run.base.tests.passed) == ("passed", 1)
    assert ids(run.check(BROKEN).problems) == ["test_a.py::test_b"]


def test_a_folder_named_test_that_comes_later_is_no_pass(start):
    run = start({"Makefile": "test:\n\tsh suite\n", "suite": "exit 0"})
    assert run.check({"test/data": "", "suite": "exit 1"}).verdict == "failed"


@pytest.mark.parametrize(
    "files",
    [
        {"Makefile": "check: lint unit\nlint:\n\tsh lint.sh\nunit:\n\tpython -m pytest\n"},
        {"Makefile": ".PHONY: lint test\ntest: lint\n\tpython -m pytest\nlint:\n\tsh lint.sh\n"},
        {"Makefile": "check:\n\tsh lint.sh\n\tpython -m pytest\n"},
        {"justfile": "check: lint ready\n  python -m pytest\nlint:\n  sh lint.sh\nready:\n  true\n"},
    ],
)
def test_a_linter_that_fails_first_does_not_hide_the_tests(start, files):
    run = start(SUITE | files | {"lint.sh": "exit 1\n"})
    assert (run.base.verdict, run.base.tests.passed) == ("unverified", 1)
    assert ids(run.check(BROKEN).problems) == ["test_a.py::test_b"]


@pytest.mark.parametrize(
    ("later", "verdict"), [("run-e2e", "unverified"), ("$(addprefix run-,e2e)", "unverified"), ("test_a.py", "passed")]
)
def test_an_old_failure_is_no_pass_if_it_hides_a_rule_that_cannot_be_read(start, later, verdict):
    makefile = f"test: unit {later}\nunit:\n\tpython -m pytest\nrun-%:\n\t./$*\n"
    assert start(BROKEN | {"Makefile": makefile}).base.verdict == verdict


@pytest.mark.parametrize(("file", "value", "use"), [("justfile", '"x"', "{{{{v{}}}}}"), ("Makefile", "x", "$(v{})")])
def test_thousands_of_variables_and_rules_in_a_chain_are_read_in_a_moment(project, file, value, use):
    rules = "".join(f"v{n} := {value}\nr{n}: r{n + 1}\n\trun {use.format(n)}\n" for n in range(3000))
    text, began = f"{rules}r3000:\ntest: r0\n\tsuite\n", time.process_time()
    project.write({file: text})
    [check] = find_checks(project.root, Settings())
    assert shell.steps(check.run, project.root) == [["run", "x"]] * 3000 + [["suite"]]
    assert makefiles.in_use({"test"}, text) == text.splitlines()
    assert time.process_time() - began < 10


def test_a_file_of_rules_is_not_read_again_for_each_call_of_a_rule(project, monkeypatch):
    names, reads, read = [f"r{n}" for n in range(500)], [], shell.text_of
    calls, rules = "".join(f"  just {name}\n" for name in names), "".join(f"{name}:\n  run\n" for name in names)
    project.write({"justfile": f"test: {' '.join(names)}\n{calls}{rules}"})
    monkeypatch.setattr(shell, "text_of", lambda path: reads.append(path) or read(path))
    assert [check.run for check in find_checks(project.root, Settings())] == ["just test"]
    assert len(reads) < 50


def test_uv_run_in_a_target_installs_nothing_into_the_environment(start, project):
    project.write({".venv/bin/python": "", ".venv/bin/uv": '#!/bin/sh\n[ "$UV_NO_SYNC" ]\n', ".gitignore": ".venv\n"})
    (project.root / ".venv/bin/uv").chmod(0o755)
    assert start({"Makefile": "test:\n\tuv run suite\n"}).base.verdict == "passed"


def test_a_target_finds_the_tools_of_the_projects_virtual_environment(start, project):
    project.write({".venv/bin/python": "", ".venv/bin/suite": "#!/bin/sh\n", ".gitignore": ".venv\n"})
    (project.root / ".venv/bin/suite").chmod(0o755)
    assert start({"Makefile": "test:\n\tsuite\n"}).base.verdict == "passed"


def test_a_tool_that_a_recipe_lacks_is_missing_and_no_failure(start):
    run = start(SUITE | {"Makefile": "lint:\n\tno-such-linter\n"})
    assert run.base.checks[-1].detail == "a tool that it needs is missing"


def test_editing_a_recipe_is_a_weakening_and_a_comment_is_not(start):
    run = start({"justfile": "test:\n  sh suite\n", "suite": "exit 0"})
    assert run.check({"justfile": "# Tests\ntest:\n  sh suite\n"}).weakenings == ()
    assert ids(run.check({"justfile": "test:\n  -sh suite\n"}).weakenings) == ["config:justfile"]


@pytest.mark.parametrize("recipe", ["bash -eu e2e/run.sh", "cd e2e && sh run.sh", "cd ./e2e/ && sh ./run.sh"])
def test_a_script_is_watched_however_a_recipe_starts_it(start, recipe):
    run = start({"Makefile": f"test:\n\t{recipe}\n", "e2e/run.sh": "test -d .\n"})
    assert ids(run.check({"e2e/run.sh": "true\n"}).weakenings) == ["config:e2e/run.sh"]


@pytest.mark.parametrize("command", ["sh ci.sh", "just ci"])
def test_the_settings_of_a_tool_that_a_script_starts_are_watched(start, command):
    files = {"ci.sh": "make suite\n", "justfile": "ci:\n  make suite\n", "Makefile": "suite:\n\ttest -d .\n"}
    run = start(files, command)
    assert ids(run.check({"Makefile": "suite:\n\ttrue\n"}).weakenings) == ["config:Makefile"]
