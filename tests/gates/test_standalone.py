import json
import os
import pty
import shlex
import subprocess
import time
from contextlib import suppress

import pytest
from click.testing import CliRunner

from podium.gates.gate import Gate
from podium.git.snapshot import take
from podium.model.checks import Check
from podium.model.places import PLUGIN_ROOT
from podium.model.settings import Settings
from podium.ui.cli import cli

PODIUM = ["sh", str(PLUGIN_ROOT / "scripts/podium")]
TESTS = "from shop import *\n\ndef test_a():\n    assert A == 1\n\ndef test_b():\n    assert B == 1\n"
GOOD, OLD_FAULT, NEW_FAULT = "A = 1\nB = 1\n", "A = 1\nB = 0\n", "A = 0\nB = 1\n"
SETTINGS = ".claude/podium.yaml"


@pytest.fixture
def branch(project, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")

    def branch(files=None):
        project.commit({"shop.py": GOOD, "test_shop.py": TESTS, ".gitignore": ".env\n", **(files or {})})
        project.git("switch", "-qc", "work")

    return branch


def check(project, *arguments):
    return CliRunner().invoke(cli, ["check", "--dir", str(project.root), *arguments], catch_exceptions=False)


def against_main(project):
    result = check(project, "--base", "main", "--json")
    found = json.loads(result.stdout)
    assert result.exit_code == {"passed": 0, "failed": 1, "unverified": 3}[found["verdict"]]
    return found | {"ran_base": "base: " in result.stderr}


def state(project):
    files = (path for path in project.root.rglob("*") if path.is_file())
    own = {"objects", "podium", ".pytest_cache"}
    return {path: path.read_bytes() for path in files if own.isdisjoint(path.relative_to(project.root).parts)}


def until(condition):
    for _ in range(600):
        if found := condition():
            return found
        time.sleep(0.05)
    pytest.fail("It never happened.")


def test_an_old_failure_fails_only_without_a_base(project, branch):
    branch({"shop.py": OLD_FAULT})
    project.commit({"notes.txt": ""})
    found = against_main(project)
    assert (found["verdict"], found["old_failures"]) == ("passed", ["test_shop.py::test_b"])
    assert check(project).exit_code == 1


def test_a_failure_is_not_excused_by_a_base_that_is_the_same_tree(project, branch):
    branch({"shop.py": OLD_FAULT})
    found = against_main(project)
    assert (found["verdict"], [doubt["id"] for doubt in found["doubts"]]) == ("unverified", ["same-tree"])


@pytest.mark.parametrize(
    ("recipe", "name"), [("lint:\n\ttest -d .\n", "make lint"), ("test:\n\tsh shop.py || :\n", "make test")]
)
def test_a_check_that_the_branch_drops_is_a_weakening(project, branch, recipe, name):
    branch({"Makefile": recipe})
    project.write({"Makefile": f"{recipe}\tgit add .\n"})
    # The second call has the base's checks from the first.
    for found in (against_main(project), against_main(project)):
        assert found["verdict"] == "failed"
        assert f"gone:check:{name}" in [weakening["id"] for weakening in found["weakenings"]]


def test_dropping_the_only_check_is_a_weakening(project):
    project.commit({"Makefile": "test:\n\ttest -d .\n"})
    project.git("rm", "-q", "Makefile")
    assert [weakening["id"] for weakening in against_main(project)["weakenings"]] == ["gone:check:make test"]


@pytest.mark.parametrize(("shop", "verdict"), [(GOOD, "passed"), (NEW_FAULT, "failed")])
def test_a_projects_first_suite_is_judged_by_itself(project, shop, verdict):
    project.commit({"shop.py": shop})
    project.write({"test_shop.py": TESTS, "Makefile": "test:\n\tpytest\n"})
    found = against_main(project)
    assert (found["verdict"], found["weakenings"], found["doubts"]) == (verdict, [], [])


def test_uncommitted_and_new_files_count_and_stay_untouched(project, branch):
    branch({"shop.py": OLD_FAULT})
    project.write({"shop.py": "stashed"})
    project.git("stash")
    project.write({"shop.py": GOOD})
    project.git("add", "shop.py")
    project.write({"shop.py": NEW_FAULT, "test_new.py": "def test_new():\n    assert 0\n"})
    before = state(project)
    result = check(project, "--base", "main")
    assert state(project) == before
    assert result.exit_code == 1
    failing, fixed = result.stdout.split("Fixed:")
    assert "test_shop.py::test_a" in failing
    assert "test_new.py::test_new" in failing
    assert "test_shop.py::test_b" in fixed


def test_the_base_is_where_the_branch_left(project, branch):
    branch()
    fork = project.git("rev-parse", "HEAD")
    project.git("switch", "-q", "main")
    project.commit({"test_later.py": "def test_later():\n    assert 1\n"})
    project.git("switch", "-q", "work")
    found = against_main(project)
    assert (found["verdict"], found["base"]) == ("passed", fork)


def test_a_weakening_fails_and_no_reviewer_is_mentioned(project, branch):
    branch()
    project.commit({"test_shop.py": TESTS.partition("\ndef test_b")[0]})
    found, text = against_main(project), check(project, "--base", "main").stdout
    assert found["verdict"] == "failed"
    assert "gone:test_shop.py::test_b" in text
    assert "reviewer" not in text


def test_a_check_whose_paths_are_untouched_is_shown_as_left_out(project, branch):
    branch({SETTINGS: "checks:\n  unit: pytest\n  browser: {run: exit 1, paths: [web/*]}\n"})
    result = check(project, "--base", "main")
    assert result.exit_code == 0
    assert "none of their paths:\n  browser" in result.stdout
    assert "browser" not in result.stderr


def test_a_green_base_is_kept_but_never_grounds_for_blame(project, branch, tmp_path, monkeypatch):
    service = tmp_path / "service"
    service.touch()
    branch({"test_up.py": f"import os\n\ndef test_up():\n    assert os.path.exists({str(service)!r})\n"})
    assert [against_main(project)["ran_base"] for _ in range(2)] == [True, False]
    monkeypatch.setenv("FLAVOUR", "other")
    assert against_main(project)["ran_base"]
    service.unlink()
    project.write({"notes.txt": ""})
    found = against_main(project)
    assert (found["verdict"], found["old_failures"]) == ("passed", ["test_up.py::test_up"])
    assert against_main(project)["ran_base"]


@pytest.mark.parametrize("shop", [GOOD, NEW_FAULT])
def test_a_setup_problem_is_unverified_with_its_cause(project, branch, shop):
    branch({SETTINGS: "setup: echo no registry; exit 1\n"})
    project.write({"shop.py": shop})
    found = against_main(project)
    assert (found["verdict"], found["problems"], found["new_tests"]) == ("unverified", [], [])
    assert found["doubts"][0]["detail"].endswith("no registry")


@pytest.mark.parametrize(("settings", "verdict"), [("timeout: 60\n", "unverified"), ("copy: [.env]\n", "passed")])
def test_a_base_that_lacks_an_ignored_file_is_not_blamed_on_the_change(project, branch, settings, verdict):
    branch({"shop.py": f"open('.env')\n{OLD_FAULT}", ".env": "", SETTINGS: settings})
    project.write({"notes.txt": ""})
    assert against_main(project)["verdict"] == verdict


def test_a_final_check_whose_base_cannot_be_set_up_is_unverified_in_a_run(project, branch):
    branch()
    checks = (Check("slow", "pytest", when="final"),)
    gate = Gate(project.repo, "r1", checks, Settings(setup="exit 9"), base=take(project.repo), final=True)
    project.write({"shop.py": NEW_FAULT})
    found = gate.check(gate.base, adopt=True, progress=print)
    assert found.verdict == "unverified"
    assert "exited with 9" in found.doubts[0].detail
    assert gate.recall(gate.snapshot(gate.base)) == found


def test_git_and_its_filters_work_in_the_base(project, branch):
    project.git("config", "filter.turn.clean", "tr a-z n-za-m")
    project.git("config", "filter.turn.smudge", "tr a-z n-za-m")
    command = 'test "$(git describe --tags --dirty)" = v1 && grep -q plain data.txt && git tag -f made && pytest'
    branch({".gitattributes": "data.txt filter=turn\n", "data.txt": "plain", SETTINGS: f"checks:\n  t: {command}\n"})
    project.git("tag", "-a", "v1", "-m", "One")
    project.write({"notes.txt": ""})
    result = check(project, "--base", "main")
    assert "base: t: 2/2 passed" in result.stderr


def test_nothing_is_left_behind_after_kill_9(project, branch, tmp_path):
    where = tmp_path / "where"
    branch({SETTINGS: f"checks:\n  slow: pwd > {where}; sleep 600\n"})
    before = state(project)
    with subprocess.Popen([*PODIUM, "check", "--base", "main"], cwd=project.root) as podium:
        root = tmp_path / until(lambda: where.exists() and where.read_text().strip())
        podium.kill()
    assert not root.is_relative_to(project.root)
    until(lambda: not root.parent.exists())
    assert state(project) == before


@pytest.mark.parametrize("revision", ["mian", "--all", ""])
def test_an_unknown_revision_is_named(project, branch, revision):
    branch()
    result = check(project, f"--base={revision}")
    assert result.exit_code == 2
    assert f"no commit named '{revision}'" in result.stderr


def test_a_shallow_clone_is_told_how_to_deepen(project, branch, tmp_path):
    branch()
    project.commit({"notes.txt": ""})
    project.git("clone", "-q", "--depth=1", "--no-single-branch", project.root.as_uri(), str(tmp_path / "shallow"))
    result = CliRunner().invoke(cli, ["check", "--dir", str(tmp_path / "shallow"), "--base", "origin/main"])
    assert result.exit_code == 2
    assert "git fetch --unshallow" in result.stderr


def test_a_pre_push_hook_stops_only_a_broken_branch(project, branch, tmp_path):
    branch()
    project.git("init", "-q", "--bare", str(tmp_path / "remote"))
    project.write({".git/hooks/pre-push": f"#!/bin/sh\nexec {shlex.join(PODIUM)} check --base main\n"})
    (project.root / ".git/hooks/pre-push").chmod(0o755)
    # From a linked worktree, git gives its hooks GIT_DIR.
    linked = tmp_path / "linked"
    project.git("worktree", "add", "-q", str(linked))

    def push(shop):
        (linked / "shop.py").write_text(shop)
        project.git("-C", str(linked), "commit", "-qam", "Edit")
        return subprocess.run(["git", "push", tmp_path / "remote", "HEAD"], cwd=linked, capture_output=True, text=True)

    refused = push(NEW_FAULT)
    assert refused.returncode == 1
    assert "test_shop.py::test_a" in refused.stdout
    assert push(GOOD).returncode == 0


@pytest.mark.parametrize("no_colour", ["", "1"])
def test_a_terminal_gets_colour_unless_it_is_refused(project, branch, no_colour):
    branch({"test_text.py": "def test_text():\n    raise ValueError('[/bold] stays')\n"})
    ours, theirs = pty.openpty()
    variables, shown = {**os.environ, "TERM": "xterm", "NO_COLOR": no_colour}, b""
    with subprocess.Popen([*PODIUM, "check"], cwd=project.root, env=variables, stdout=theirs, stderr=theirs):
        os.close(theirs)
        with suppress(OSError):
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    assert b"[/bold] stays" in shown
    assert b"Checks failed." in shown
    assert (b"\x1b[" in shown) != bool(no_colour)


def test_a_test_named_by_an_absolute_path_is_the_same_test_on_the_base(project, branch):
    report = '<testsuite><testcase classname="files" name="reads %s/a.txt"/></testsuite>'
    settings = "checks:\n  t: {run: sh suite, junit: out.xml}\n"
    branch({"suite": f"printf '{report}' \"$PWD\" > out.xml\n", SETTINGS: settings})
    project.commit({"notes.txt": ""})
    found = against_main(project)
    assert (found["verdict"], found["weakenings"], found["new_tests"]) == ("passed", [], [])


@pytest.mark.parametrize(
    ("paths", "edit", "verdict"),
    [
        (["dist/a.js"], "echo built >dist/a.js", "passed"),
        ([f"dist/[{n:02}].js" for n in range(30)], "rm -f dist/*", "passed"),
        (["a b.py"], "echo tidy >'a b.py'", "unverified"),
        (["a.py"], "echo $$ >>a.py", "unverified"),
    ],
    ids=["output", "many deleted", "source", "every time"],
)
def test_what_a_check_rewrites_is_named_and_can_be_got_back(project, paths, edit, verdict):
    project.commit({SETTINGS: "checks:\n  test: sh t\n", "t": edit, **dict.fromkeys(paths, "old")})
    project.write(dict.fromkeys(paths, "by hand"))
    found = json.loads(check(project, "--json").stdout)
    (rewrite,) = found["rewritten"]
    assert (found["verdict"], rewrite["paths"]) == (verdict, paths)
    project.git("gc", "-q", "--prune=now")
    subprocess.run(rewrite["restore"], shell=True, check=True, cwd="/")
    assert {project.read(path) for path in paths} == {"by hand"}
    assert "restore --source=refs/podium/rewritten/" in check(project).stdout


@pytest.mark.parametrize(
    ("path", "text", "line", "is_named"),
    [
        ("lib/util.py", "ONE = 1", "from lib.util import ONE", True),
        ("lib/util.py", "", "from lib import (\n    util,\n)", True),
        ("lib/__init__.py", "", "import lib  # ours", True),
        ("lib/util.py", "ONE = 1", "lazy from lib.util import ONE", True),
        ("lib/json.py", "", "import json", False),
        ("lib/util.py", "# Generated by the build.", "import lib.util", False),
        ("lib/local.py", "", "import lib.local", False),
    ],
)
def test_a_branch_may_not_begin_to_import_what_git_ignores(project, branch, path, text, line, is_named):
    branch({".gitignore": "lib/\n", SETTINGS: "copy: [lib/local.py]\n"})
    project.commit({path: text, "shop.py": f"{line}\n{GOOD}"})
    found = against_main(project)
    expected = ("failed", [f"ignored:{path}"]) if is_named else ("passed", [])
    assert (found["verdict"], [weakening["id"] for weakening in found["weakenings"]]) == expected


def test_a_tool_that_was_installed_only_for_the_base_blames_no_branch(project, branch):
    settings = "checks: {test: tools/test}\nsetup: mkdir tools && ln -s /bin/true tools/test\n"
    branch({SETTINGS: settings, ".gitignore": "tools/\n"})
    project.commit({"notes.txt": "Harmless.\n"})
    found = against_main(project)
    assert (found["verdict"], [doubt["id"] for doubt in found["doubts"]]) == (
        "unverified",
        ["check:test", "not-installed"],
    )


def test_the_summary_says_each_thing_once(project, branch):
    branch({"shop.py": OLD_FAULT})
    assert "pytest: 1/2 passed (only old failures)" in check(project, "--base", "main").stdout
    project.write({"shop.py": GOOD, "test_new.py": "def (\n"})
    text = check(project, "--base", "main").stdout
    assert "Fixed:\n  test_shop.py::test_b" in text
    assert "Tests:" not in text
    project.write({"shop.py": "import nowhere\n"})
    assert check(project).stdout.count("No module named 'nowhere'") == 1
