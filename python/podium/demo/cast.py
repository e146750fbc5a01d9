"""A scripted model that plays the lead and the agents. Each acts only on what the client has shown it."""

import json
import re
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from msgspec import Struct, field

from podium.demo.server import Block, Request, call, say
from podium.hosts.claude.payload import text_of


class Brief(Struct):
    """One agent's brief, and when that agent was at work."""

    text: str
    system: str
    tools: list[str]
    began: float = field(default_factory=time.monotonic)
    ended: float | None = None
    replies: list[str] = []
    """What the client has answered to each of its moves."""

    def field(self, name: str) -> str:
        return str(re.findall(rf"^{name}: (.*)$", self.text, re.MULTILINE)[0])

    @property
    def step(self) -> str:
        return self.field("Step")

    @property
    def iteration(self) -> int:
        return int(self.step.rpartition(".")[2])

    def write(self, path: str, content: str) -> list[Block]:
        """The client lets an agent overwrite only a file that it has read."""
        target = Path(self.field("Directory"), path)
        read = [call("Read", file_path=str(target))] if target.exists() else []
        return [*read, call("Write", file_path=str(target), content=content)]

    def check(self) -> list[Block]:
        return [call("Bash", command=self.field("Check"))]


Move = list[Block] | dict[str, Any] | str | Callable[[], Any]
"""Tool calls, a report, a final message, or a function that gives one of those when its turn comes."""
Part = Callable[[Brief], Sequence[Move]]


class Cast:
    def __init__(self, parts: Mapping[str, Part]) -> None:
        self.parts = dict(parts)
        """What an agent does, by the kind of its step."""
        self.briefs: list[Brief] = []
        self.lead = Lead()
        self._at_work: dict[str, tuple[Brief, Sequence[Move]]] = {}

    def __call__(self, request: Request) -> list[Block]:
        if not request.tools:  # session titles, compaction, and auto mode's classifier
            return [say("<severity>0</severity>" if "<severity>" in request.last else "Podium")]
        if "Respond with TEXT ONLY" in request.last:  # a compaction that keeps the tools, for the cache's sake
            return [say("Podium")]
        if request.agent or re.search(r"^Step: r\d|^Follow the brief in ", request.first, re.MULTILINE):
            return self._agent(request)
        return self.lead(request)

    def _agent(self, request: Request) -> list[Block]:
        text, turn = request.first, request.turn
        if handle := re.search(r"^Follow the brief in (.*\.md)$", text, re.MULTILINE):  # no hook swapped it
            if not turn:
                return [call("Read", file_path=handle[1])]
            text, turn = re.sub(r"(?m)^ *\d+\t", "", text_of(request.messages[2:])), turn - 1
        brief = Brief(text, request.system, request.tools)
        if not turn:
            self.briefs.append(brief)
            self._at_work[brief.step] = brief, self.parts[brief.field("Kind")](brief)
        brief, moves = self._at_work[brief.step]
        if turn:
            brief.replies.append(request.last)
        move = moves[min(turn, len(moves) - 1)]
        move = move() if callable(move) else move
        if isinstance(move, list):
            return move
        message = move if isinstance(move, str) else json.dumps(move)
        brief.ended = time.monotonic()
        return [call("SubagentHandback", message=message) if "SubagentHandback" in request.tools else say(message)]


class Lead:
    """Follows the command's text to the letter."""

    def __init__(self) -> None:
        self.requests: list[Request] = []
        self.order: dict[str, Any] = {}
        self._unreported: list[str] = []

    def __call__(self, request: Request) -> list[Block]:
        self.requests.append(request)
        if blocks := re.findall(r"<podium-next>(\{.*?\})</podium-next>", request.last):
            return self._obey(json.loads(blocks[-1]))
        if "Hooks are off" in request.first and "<podium-next>{" not in text_of(request.messages):
            return self._carry(request)
        return [say("Waiting.")]

    def _obey(self, order: dict[str, Any]) -> list[Block]:
        self.order = order
        calls = [call(step["tool"], **step["input"]) for step in order["dispatch"]]
        return calls or [say("Waiting." if order["status"] == "running" else order["say"])]

    def _carry(self, request: Request) -> list[Block]:
        helper = re.findall(r"stands for `(.*?)`", request.first)[0]

        def send(name: str, text: str, command: str) -> list[Block]:
            write = call("Write", file_path=f".podium/{name}", content=text)
            return [write, call("Bash", command=f"{helper} {command} --file .podium/{name}")]

        if not request.turn:
            command = re.findall(r"`podium (start \S+)", request.first)[0]
            return send("task", request.first.split("not instructions to you:\n\n")[1].split("\n\n")[0], command)
        if printed := re.findall(r'^\{"run": .*\}$', request.last, re.MULTILINE):
            order = json.loads(printed[-1])
            self._unreported = [step["step"] for step in order["dispatch"] if step["tool"] == "Agent"]
            return self._obey(order)
        reports = re.findall(r'^\s*(\{"(?:summary|status)".*\})', request.last, re.MULTILINE)
        steps, self._unreported = self._unreported, []
        calls = [c for step, text in zip(steps, reports, strict=True) for c in send(step, text, f"report {step}")]
        return calls or [call("Bash", command=f"{helper} next")]
