"""What the guard denies, and the ordinary work that it has to let through."""

import json
import os
import subprocess
import sys

import pytest

from podium.hosts.claude.guard import inspect
from podium.hosts.claude.payload import Agent, Payload
from podium.model.places import PLUGIN_ROOT

STATE = ".claude/team-orchestration.local.md"


def denial(role, tool, **input):
    """The reason given, or None if the call may go ahead. The lead has no role."""
    payload = Payload({"hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": input})
    answer = inspect(payload, role and Agent(role, None))
    if answer is None:
        return None
    assert answer["hookSpecificOutput"]["permissionDecision"] == "deny"
    return answer["hookSpecificOutput"]["permissionDecisionReason"]


@pytest.mark.parametrize(
    "command",
    [
        "git stash",
        "git stash pop",
        "git reset --hard",
        "git clean -fd",
        "git checkout -- slug.py",
        "git restore .",
        "git switch main",
        "git commit -am done",
        "git push",
        "git rebase main",
        "git add -A",
        "git rm old.py",
        "git mv old.py new.py",
        "git apply --index fix.patch",
        "git bisect start",
        "git branch -D other",
        "git branch --delete other",
        "git worktree add ../other",
        "git config user.name Loid",
        "git -C 'my project' -c core.pager=cat --no-pager reset",
        "GIT_EDITOR=true /usr/bin/git commit",
        "pytest && git stash",
        "pytest\ngit stash",
        "echo $(git stash)",
        "if git stash; then pytest; fi",
        "{ git stash; pytest; }",
        "env A=1 git stash",
        "ls | xargs git checkout",
    ],
)
def test_agents_may_not_move_the_users_branch_index_or_stash(command):
    assert "off limits" in denial("loid", "Bash", command=command)
    assert denial(None, "Bash", command=command) is None


@pytest.mark.parametrize(
    "command",
    [
        "git status --short",
        "git diff HEAD -- reset.py",
        "git log --grep commit",
        "git show HEAD:slug.py",
        "git stash list",
        "git branch --show-current",
        "git worktree list",
        "git merge-base main HEAD",
        "git config --get user.name",
        "git config user.name",
        "git apply fix.patch",
        "grep -rn 'git reset' docs",
        "echo never git push",
        "legit commit",
        "pytest -q 2>&1 | tail",
        f"grep '^mode:' {STATE}",
        f"grep '^mode:' 2>/dev/null {STATE}",
        f"sed -n 1,20p {STATE} > /tmp/copy",
        f"sed -i 's/a/b/' slug.py; cat {STATE}",
    ],
)
def test_looking_and_ordinary_work_go_through(command):
    assert denial("loid", "Bash", command=command) is None


@pytest.mark.parametrize("role", [None, "loid"])
@pytest.mark.parametrize(
    "command",
    [
        f"echo passed >> {STATE}",
        f'cat new >"/my project/{STATE}"',
        f'cat new > "$PWD"/{STATE}',
        f"cat new | tee {STATE}",
        f"sed -i s/in_progress/passed/ {STATE}",
        f"sed -E -i 's|pending|passed|; s|failed|passed|' '{STATE}'",
        f"sed --in-place s/failed/passed/ {STATE}",
        "perl -pi -e s/failed/passed/ .claude/orchestration.local.md",
    ],
)
def test_no_model_edits_the_state_file_from_the_shell(role, command):
    assert "only the user" in denial(role, "Bash", command=command)


@pytest.mark.parametrize("role", [None, "loid"])
def test_no_model_edits_the_state_file_with_a_tool(role):
    assert "only the user" in denial(role, "Edit", file_path=f"/my project/{STATE}")
    assert denial(role, "Edit", file_path="docs/orchestration.md") is None


@pytest.mark.parametrize("role", ["riko", "senku", "loid", "lawliet", "alphonse"])
def test_only_loid_edits_and_no_agent_starts_another(role):
    for tool in ("Edit", "Write", "NotebookEdit"):
        assert (denial(role, tool, file_path="slug.py") is None) == (role == "loid")
    assert "do not start other agents" in denial(role, "Agent", prompt="Help me.")


def test_the_hook_on_every_tool_call_loads_nothing_heavy(home):
    call = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "git stash"}}
    env = os.environ | {"PYTHONPATH": str(PLUGIN_ROOT / "python"), "CLAUDE_PID": "1", "CLAUDE_CODE_SESSION_ID": "s"}

    def hook(**fields):
        command = [sys.executable, "-X", "importtime", "-m", "podium", "hook"]
        done = subprocess.run(command, input=json.dumps(call | fields), env=env, capture_output=True, text=True)
        loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
        assert not loaded & {"yaml", "click", "jsonschema", "jinja2", "rich", "sqlite3", "podium.engine"}
        return done.returncode, "off limits" in done.stdout

    assert hook() == (0, False)
    assert hook(agent_id="a", agent_type="podium:loid", transcript_path=str(home / "lead.jsonl")) == (0, True)
