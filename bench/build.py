"""What a build costs the lead, and what Podium costs a session that does not use it."""

import json
import subprocess

from podium.demo import client, sample
from podium.model.places import PLUGIN_ROOT
from rig import median_ms, row, staged
from support.stage import PLUGIN, TEAMS


def requests() -> None:
    with staged() as stage:
        stage.headless("Hello")
        flags, stage.flags = stage.flags, stage.flags[len(PLUGIN) :]
        stage.headless("Hello")
        idle, bare = (request.size for request in stage.cast.lead.requests)
        stage.cast.lead.requests.clear()
        stage.flags, stage.cast.parts["implement"] = flags, sample.implement_and_check
        stage.headless(env=TEAMS)
        assert stage.status() == "verified"
        sizes = [request.size - bare for request in stage.cast.lead.requests]
    row("Unrelated session: bytes added to a request", f"{idle - bare:,}", "2,000")
    row("Headless build: requests by the lead", len(sizes), 5)
    row("Bytes beyond a bare client's in those requests, reports included", f"{sum(sizes):,}", "60,000")


def latency() -> None:
    with staged() as stage:
        root, podium = stage.project.root, ["sh", PLUGIN_ROOT / "scripts/podium"]
        env = client.environment(stage.model, stage.home, CLAUDE_PID="1", CLAUDE_CODE_SESSION_ID="bench")
        gate = ["sh", PLUGIN_ROOT / "hooks/gate", "PreToolUse"]
        call = {"hook_event_name": "PreToolUse", "session_id": "bench", "tool_name": "Bash"}
        payload = json.dumps(call | {"tool_input": {"command": "ls"}})
        row("Unrelated session: a hook", f"{median_ms(gate, root, env, payload):.1f} ms", "10 ms")
        subprocess.run([*podium, "start", "orchestrate", sample.TASK], cwd=root, env=env, capture_output=True)
        row("During a run: the hook on a tool call", f"{median_ms(gate, root, env, payload):.0f} ms", "50 ms")
        row("`podium next`", f"{median_ms([*podium, 'next'], root, env):.0f} ms", "300 ms")


if __name__ == "__main__":
    requests()
    latency()
