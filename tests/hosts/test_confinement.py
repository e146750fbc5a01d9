"""Where an agent's calls in a worktree end up."""

import subprocess

import pytest

from podium.hosts.claude.confinement import Confinement
from podium.hosts.claude.payload import Payload
from podium.model.places import data_home


@pytest.fixture
def place(home):
    project, worktree = home / "my project", data_home() / "worktrees/project-r1-abcdef/a"
    for root in (project, worktree):
        (root / "src").mkdir(parents=True)
        (root / "src/app.py").touch()
    (project / "notes.txt").touch()
    (worktree.with_name("b") / ".git").mkdir(parents=True)
    return Confinement(worktree, project, project / ".git/podium")


def answer(place, tool, **input):
    found = place.before(Payload({"hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": input}))
    return found["hookSpecificOutput"] if found else {}


def decision(place, command):
    command = command.format(own=place.worktree, project=place.project)
    return answer(place, "Bash", command=command).get("permissionDecision")


@pytest.mark.parametrize(
    ("command", "folder"),
    [
        ("pwd", ""),
        ("false; pwd", ""),
        ("true & pwd", ""),
        ("# where am I\npwd", ""),
        ("sh <<'EOF'\npwd\nEOF", ""),
        ("cd src && pwd", "src"),
        ('cd "./src"; pwd', "src"),
        ("cd src && cd .. && pwd", ""),
    ],
)
def test_a_command_runs_in_the_worktree(place, command, folder):
    moved = answer(place, "Bash", command=command)["updatedInput"]["command"]
    printed = subprocess.check_output(["sh", "-c", moved], cwd=place.project, text=True)
    assert printed.strip() == str(place.worktree / folder)


@pytest.mark.parametrize(
    "command",
    [
        "git status --short",
        "git --no-pager diff HEAD~1..HEAD -- src 2>&1 | head -n 40",
        "git log -S'old name' --format='%h %s'; echo ---; git show HEAD:src/app.py | wc -l",
        "cd {own} && git diff {own}/src/app.py",
        "git -C {own} status",
        "git ls-files | grep -i 'app' | sort -u; git branch --show-current",
    ],
)
def test_git_commands_that_only_read_are_vouched_for(place, command):
    assert decision(place, command) == "allow"


@pytest.mark.parametrize(
    "command",
    [
        "ls",
        "pytest -q",
        "git diff; make",
        "git diff | sh",
        "git diff > patch",
        "git diff --output=patch",
        "git diff --outp patch",
        "git grep -nOvim x",
        "git diff /etc/hostname src/app.py",
        "git blame --contents=/etc/hostname src/app.py",
        "git -c core.pager=make log",
        "git log $(make)",
        'git log "`make`"',
        "git diff | cat /etc/hostname",
        "git fetch",
        "cd /usr && git status",
        "tail '{project}/.git/podium/checks/test.log'",
        "cat src/../README.md",
        "git branch new",
        "git ls-files | grep x /etc/hostname",
        "git ls-files | sort -o x",
        "grep -rn \"from '../utils'\" src",
        "mkdir -p build && cd build && cmake ../src",
        "PYTHONPATH={own}:{own}/src pytest",
    ],
)
def test_all_else_is_left_to_the_users_rules(place, command):
    assert decision(place, command) is None


@pytest.mark.parametrize(
    "command",
    [
        "cp x '{project}/x'",
        "cd '{project}' && make",
        "touch ~/my\\ project/x",
        'touch "$HOME/my project/x"',
        "touch ../b/x",
        "touch {own}/../b/x",
        "cd .. && ls",
        "cd missing && ls; touch x",
        "cd src && ls && cd - && touch x",
    ],
)
def test_a_command_that_could_reach_the_project_or_another_worktree_is_refused(place, command):
    assert decision(place, command) == "deny"


def test_a_search_with_no_path_is_of_the_worktree(place):
    assert answer(place, "Grep", pattern="x")["updatedInput"] == {"pattern": "x", "path": str(place.worktree)}


def test_the_projects_copy_of_a_file_is_refused_with_the_path_of_the_agents_own(place):
    refusal = answer(place, "Read", file_path=str(place.project / "src/app.py"))
    assert str(place.worktree / "src/app.py") in refusal["permissionDecisionReason"]


def test_a_file_that_only_the_project_has_can_be_read_but_not_edited(place):
    assert answer(place, "Read", file_path=str(place.project / "notes.txt")) == {}
    assert answer(place, "Edit", file_path=str(place.project / "notes.txt"))["permissionDecision"] == "deny"


@pytest.mark.parametrize(
    ("command", "is_reworded"),
    [("git diff && pytest", True), ("ls; cd src; ls", True), ("cat > x <<EOF\nEOF", True), ("make deploy", False)],
)
def test_only_a_prompt_that_the_cd_may_have_caused_is_answered(place, command, is_reworded):
    moved = answer(place, "Bash", command=command)["updatedInput"]
    found = place.instead_of_prompt(Payload({"tool_name": "Bash", "tool_input": moved}))
    assert (found and found["hookSpecificOutput"]["decision"]["behavior"]) == ("deny" if is_reworded else None)
