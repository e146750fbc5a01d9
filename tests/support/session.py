"""Play the client towards the hooks, for orders of events that a real one cannot be made to produce."""

import json
import os

from podium.hosts.claude.hooks import route
from podium.hosts.claude.payload import Payload
from podium.hosts.claude.session import Session


class Client:
    def __init__(self, directory, home):
        self.directory, self.transcript = directory, home / "lead.jsonl"
        self.session = Session(os.getpid(), "lead")

    def fire(self, event, **fields):
        common = {"cwd": str(self.directory), "session_id": "lead", "transcript_path": str(self.transcript)}
        return route(Payload(common | {"hook_event_name": event} | fields), self.session)

    def command(self, name, arguments):
        """Type a slash command, and give the calls that the lead is to make."""
        return calls(self.fire("UserPromptExpansion", command_name=f"podium:{name}", command_args=arguments))

    def launch(self, call, agent):
        """Start an agent in the background, as a teammate if the hook names it. Gives the fields of its hooks."""
        answer = self.fire("PreToolUse", tool_name="Agent", tool_input=call["input"])
        input = answer["hookSpecificOutput"]["updatedInput"]
        name, kind = input.get("name"), input["subagent_type"]
        response = {"status": "teammate_spawned" if name else "async_launched", "agentId": agent, "name": name}
        self.fire("PostToolUse", tool_name="Agent", tool_input=input, tool_response=response)
        meta = self.transcript.with_suffix("") / f"subagents/agent-{agent}.meta.json"
        meta.parent.mkdir(parents=True, exist_ok=True)
        known = {"agentType": name, "customAgentType": kind} if name else {"agentType": kind}
        meta.write_text(json.dumps(known | {"description": input["description"]}))
        return {"agent_id": agent, "agent_type": name or kind}


def calls(answer):
    context = answer["hookSpecificOutput"]["additionalContext"]
    return json.loads(context.partition("<podium-next>")[2].partition("</podium-next>")[0])["dispatch"]


def denial(answer):
    assert answer["hookSpecificOutput"]["permissionDecision"] == "deny"
    return answer["hookSpecificOutput"]["permissionDecisionReason"]
