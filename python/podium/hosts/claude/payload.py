"""A hook's input, and the answers that a hook can give. The guard imports this, so it stays light."""

import json
import re
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

Answer = dict[str, Any]
EDIT_TOOLS = {"Edit", "Write", "NotebookEdit"}
_ROLE_BY_KIND = {
    "implement": "loid",
    "attack": "attacker",
    **dict.fromkeys(("inspect", "judge", "route"), "specialist"),
}
_STEP = r"r\d+(?:\.[\w-]+){2,3}"
_IN_DESCRIPTION = re.compile(rf"\(({_STEP})\)$")
_IN_HANDLE = re.compile(rf"/podium/runs/r\d+/({_STEP})\.md")
_IN_BRIEF = re.compile(rf"^Step: ({_STEP})$", re.MULTILINE)
_IN_COMMAND = re.compile(rf" check --step ({_STEP}) ")


class Agent(NamedTuple):
    role: str
    step: str | None


class Payload:
    def __init__(self, fields: dict[str, Any]) -> None:
        self.fields = fields
        self.event: str = fields.get("hook_event_name", "")
        self.tool: str = fields.get("tool_name", "")
        self.input: dict[str, Any] = fields.get("tool_input") or {}
        self.mode: str = fields.get("permission_mode", "")
        self.cwd = Path(fields.get("cwd", "."))
        self.agent_id: str | None = fields.get("agent_id")
        self.is_podiums: bool = fields.get("agent_type", "").startswith("podium:")
        self.in_pane = self.is_podiums and not self.agent_id
        self.from_lead = not (self.agent_id or self.in_pane)

    def get(self, name: str, default: Any = "") -> Any:
        return self.fields.get(name) or default

    @property
    def transcript(self) -> Path:
        path = Path(self.get("transcript_path"))
        return path.with_suffix("") / "subagents" / f"agent-{self.agent_id}.jsonl" if self.agent_id else path

    def agent(self) -> Agent | None:
        """Which of Podium's agents this hook fired in, if any."""
        kind, step = self.get("agent_type"), None
        if self.in_pane:
            step = _first(_IN_BRIEF, prompt := self._first_prompt()) or _first(_IN_HANDLE, prompt)
        elif (path := self.transcript.with_suffix(".meta.json")).exists():
            meta = json.loads(path.read_bytes())
            # An in-process teammate has its name for a type.
            kind = meta.get("customAgentType") or meta.get("agentType") or kind
            step = step_described(meta.get("description", ""))
        if kind.startswith("podium:custom") and step:
            kind = f"podium:{_ROLE_BY_KIND.get(step.split('.')[-2], 'custom')}"
        return Agent(kind.removeprefix("podium:"), step) if kind.startswith("podium:") else None

    def entries(self) -> Iterator[dict[str, Any]]:
        """The transcript's complete lines."""
        lines = self.transcript.read_bytes().split(b"\n")[:-1] if self.transcript.is_file() else []
        return map(json.loads, lines)

    def has_seen(self, text: str) -> bool:
        return not self.transcript.is_file() or text.encode() in self.transcript.read_bytes()

    def _first_prompt(self) -> str:
        for _ in range(20):  # transcripts are written some 100 ms late
            if entry := next((entry for entry in self.entries() if entry.get("type") == "user"), None):
                return text_of(entry["message"])
            time.sleep(0.05)
        return ""

    def context(self, text: str) -> Answer:
        return {"hookSpecificOutput": {"hookEventName": self.event, "additionalContext": text}}

    def decide(self, decision: str, reason: str, **more: Any) -> Answer:
        verdict = {"permissionDecision": decision, "permissionDecisionReason": reason}
        return {"hookSpecificOutput": {"hookEventName": self.event, **verdict, **more}}

    def change(self, **fields: Any) -> Answer:
        """Alter a tool call, and leave the decision to the user's rules."""
        return {"hookSpecificOutput": {"hookEventName": self.event, "updatedInput": self.input | fields}}

    def permit(self, **decision: Any) -> Answer:
        """Answer a permission request in the user's place."""
        return {"hookSpecificOutput": {"hookEventName": self.event, "decision": decision}}


def step_described(description: str) -> str | None:
    return _first(_IN_DESCRIPTION, description)


def step_called(tool: str, input: dict[str, Any]) -> str | None:
    """The step that one of the lead's tool calls dispatches."""
    if tool == "Bash":
        return _first(_IN_COMMAND, input.get("command", ""))
    if tool == "SendMessage":
        return step_described(str(input.get("summary", ""))) or _first(_IN_HANDLE, str(input.get("message", "")))
    if tool == "Agent" and str(input.get("subagent_type")).startswith("podium:"):
        return step_described(input.get("description", "")) or _first(_IN_HANDLE, input.get("prompt", ""))
    return None


def text_of(content: Any) -> str:
    """All the text in a message, a block or a list of them, tool results included."""
    if isinstance(content, str):
        return content
    if isinstance(content, list):
        return "\n".join(text_of(part) for part in content)
    if isinstance(content, dict):
        return text_of(content.get("text") or content.get("content"))
    return ""


def _first(pattern: re.Pattern[str], text: str) -> str | None:
    found = pattern.search(text)
    return found[1] if found else None
