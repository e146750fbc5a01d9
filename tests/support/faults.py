"""A small build that takes two iterations, and real processes and hooks to drive it with."""

import json
import os
import subprocess
from pathlib import Path

from podium.demo import sample
from podium.engine.journal import Journal
from podium.model.places import PLUGIN_ROOT
from podium.model.text import MARKER
from support.backlog import OBSERVED

REPORTS = {
    "explore": sample.EXPLORATION,
    "plan": sample.PLAN,
    "implement": sample.DONE,
    "review": sample.APPROVAL,
    "verify": OBSERVED,
}
TURN = (
    ("UserPromptSubmit", {"prompt": "What does slug.py do?"}),
    ("PreToolUse", {"tool_name": "Bash", "tool_input": {"command": "cat slug.py"}}),
    ("PostToolBatch", {"tool_calls": [{"tool_name": "Bash", "tool_input": {"command": "cat slug.py"}}]}),
    ("Stop", {"last_assistant_message": "It makes slugs."}),
)


def journal(project, id="r1"):
    return Journal(project.repo.home).load(id)


def carry_out(step, podium):
    """Do a step through `podium(*arguments, stdin)`. Loid's first attempt fails the cheap check."""
    id = step["step"]
    if step["tool"] == "Bash":
        podium("check", "--step", id)
        return
    podium("brief", id)
    if step["kind"] == "implement":
        Path(step["cwd"], "work.txt").write_text("BROKEN\n" if id.endswith(".1") else "Right\n")
    podium("report", id, stdin=json.dumps(REPORTS[step["kind"]]))


def finish(driver, podium=None):
    for _ in range(30):
        order = driver.json("next")
        if not order["dispatch"]:
            break
        carry_out(order["dispatch"][0], podium or driver.podium)
    return order


def hook(project, event, env=(), **fields):
    payload = {"hook_event_name": event, "session_id": os.environ["CLAUDE_CODE_SESSION_ID"], "cwd": str(project.root)}
    return subprocess.run(
        ["/bin/sh", PLUGIN_ROOT / "hooks/gate", event],
        input=json.dumps(payload | fields, separators=(",", ":")),
        cwd=project.root,
        env=os.environ | dict(env),
        capture_output=True,
        text=True,
    )


def slash(project, name, arguments, env=()):
    return hook(project, "UserPromptExpansion", env, command_name=f"podium:{name}", command_args=arguments)


def message_of(done):
    """What a hook tells the user. It may not stand in their way, nor send the model back to work."""
    answer = json.loads(done.stdout or "{}")
    assert done.returncode in (0, 1), done.stderr
    assert set(answer) <= {"systemMessage"}
    assert "Traceback" not in done.stderr
    return answer.get("systemMessage", "") + done.stderr


def chat(project, env=()):
    """The messages that the user gets over two turns that have nothing to do with the run."""
    return [text for event, fields in TURN * 2 if (text := message_of(hook(project, event, env, **fields)))]


def false_claim(project):
    return json.loads(hook(project, "Stop", last_assistant_message=MARKER).stdout)["systemMessage"]


def complaint(driver, *arguments):
    """The one line with which a command fails."""
    result = driver.podium(*arguments, stdin=json.dumps(sample.DONE))
    assert result.exit_code == 2, result.output
    assert MARKER not in result.output
    [message] = result.stderr.splitlines()
    return message
