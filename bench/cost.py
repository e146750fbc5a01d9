"""What a task costs, beside the peer's figures, and in each way that Podium can be run."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial

import toolz_project as toolz
from podium.demo import client
from podium.demo.server import Block, Request
from podium.model.places import PLUGIN_ROOT
from rig import head, median_ms, row, staged
from support.backlog import ticket
from support.night import Night
from support.stage import PLUGIN, TEAMS, Stage

REQUEST_SECONDS = 0.5
BUSY = {"explore": 4, "plan": 2, "build": 10, "review": 5, "verify": 3}
BUILD = f"/team-orchestrate {toolz.TASK}"
INTERACTIVE = {
    "subagents": ((), {}),
    "subagents in auto mode": (("--permission-mode", "auto"), {}),
    "in-process teammates": (("--teammate-mode", "in-process"), TEAMS),
    "panes": (("--teammate-mode", "tmux"), TEAMS),
}


@dataclass
class Bill:
    seconds: float = 0
    sent: int = 0
    lead: tuple[int, ...] = ()
    """The size of each of the lead's requests."""
    written: int = 0
    by_hooks: int = 0
    agents: int = 0


@contextmanager
def billed(delay: float = 0, kind: type[Stage] = Stage, **parts: object) -> Iterator[tuple[Stage, Bill]]:
    """A run on toolz, which has to end verified. The bill is complete after the block."""
    with staged(toolz.files(), kind) as stage:
        stage.cast.parts, bill = toolz.parts(**parts), Bill()
        stage.variables["PATH"] = toolz.search_path()

        def answer(request: Request) -> list[Block]:
            time.sleep(delay)
            blocks = stage.cast(request)
            if request in stage.cast.lead.requests:
                bill.written += sum(len(json.dumps(block.get("input") or block["text"])) for block in blocks)
            bill.by_hooks += not request.tools
            return blocks

        stage.model.policy, began = answer, time.monotonic()
        yield stage, bill
        bill.seconds = time.monotonic() - began
        assert stage.status() == "verified", stage.status()
        bill.sent = sum(request.size for request in stage.model.requests)
        bill.lead, bill.agents = tuple(request.size for request in stage.cast.lead.requests), len(stage.cast.briefs)


def bill_of(play: Callable[..., object], delay: float = 0, kind: type[Stage] = Stage, **parts: object) -> Bill:
    with billed(delay, kind, **parts) as (stage, bill):
        play(stage)
    return bill


def tickets(stage: Stage) -> str:
    path = stage.home / "tickets.json"
    path.write_text(json.dumps({"tickets": [ticket(name) for name in ("ace", "bay", "cog", "dew")]}))
    return str(path)


@cache
def four_tickets() -> Bill:
    """The middle one of three runs, since twelve agents on few cores vary by seconds."""
    play = partial(bill_of, lambda stage: stage.headless(f"/backlog {tickets(stage)}"), REQUEST_SECONDS, **BUSY)
    return sorted((play() for _ in range(3)), key=lambda bill: bill.seconds)[1]


def idle() -> tuple[int, int, float]:
    """A request's size without the plugin and with it, and the time of the hooks around one tool call."""
    with staged(toolz.files()) as stage:
        stage.headless("Hello", env=TEAMS)
        stage.flags = stage.flags[len(PLUGIN) :]
        stage.headless("Hello", env=TEAMS)
        installed, bare = (request.size for request in stage.cast.lead.requests)
        env = client.environment(stage.model, stage.home, CLAUDE_PID="1", CLAUDE_CODE_SESSION_ID="bench")
        hooks = [["sh", PLUGIN_ROOT / "hooks/gate", event] for event in ("PreToolUse", "PostToolBatch")]
        return bare, installed, sum(median_ms(hook, stage.project.root, env, "{}") for hook in hooks)


def refusals() -> str:
    """With edits accepted and no rule, up to the first refusal; and then with the one rule."""
    with billed() as (stage, _):
        stage.headless(BUILD, env=TEAMS)
        with_rule = stage.stream[-1]["permission_denials"]
    with staged(toolz.files()) as stage:
        stage.cast.parts, stage.flags = toolz.parts(), (*PLUGIN, "--permission-mode", "acceptEdits")
        stage.headless(BUILD, env=TEAMS)
        refused = [*with_rule, *stage.stream[-1]["permission_denials"]]
    others = [call for call in refused if "/podium check " not in call["tool_input"].get("command", "")]
    return f"{len(others)} but `podium check`"


def against_the_peer() -> None:
    bare, installed, hook_ms = idle()
    small, large = (
        bill_of(lambda stage: stage.headless(BUILD, env=TEAMS), first=name) for name in toolz.SMALL_AND_LARGE
    )
    beyond = sum(large.lead) - bare * len(large.lead)
    row(
        "One small task: bytes sent to the model, reading a small and a large file",
        "1,306,000",
        f"{small.sent:,} and {large.sent:,}",
        "650,000",
    )
    row("Of which the lead's, beyond a bare client's", "295,600", f"{beyond:,}", "60,000")
    row("Bytes that the lead writes", "7,100", f"{large.written:,}", "2,500")
    row("Requests by the lead, and by hooks", "6 and 5", f"{len(large.lead)} and {large.by_hooks}", "5 and 0")
    row("Permission refusals with edits accepted", 7, refusals(), "none but that")
    row("Four independent tickets", "42.8 s", f"{four_tickets().seconds:.1f} s", "21.4 s")
    row("An unrelated session: bytes a request", "+8,100", f"+{installed - bare:,}", "+2,000")
    row("An unrelated session: a tool call", "+70 ms", f"+{hook_ms:.1f} ms", "+10 ms")


def ways_to_run() -> None:
    def enter(name: str, bill: Bill) -> None:
        row(name, bill.agents, len(bill.lead), f"{bill.sent:,}", f"{bill.seconds:.1f} s")

    def show(name: str, play: Callable[..., object], kind: type[Stage] = Stage, **parts: object) -> None:
        enter(name, bill_of(play, REQUEST_SECONDS, kind, **BUSY, **parts))

    def typed(stage: Stage, flags: tuple[str, ...], env: dict[str, str]) -> None:
        with stage.terminal(*flags, env=env) as terminal:
            terminal.type(BUILD)
            terminal.wait_for(r"- Duration: .*iteration\n", timeout=200)

    show("`/team-orchestrate`", lambda stage: stage.headless(BUILD, env=TEAMS))
    show("`/orchestrate`, one step at a time", lambda stage: stage.headless(f"/orchestrate {toolz.TASK}", env=TEAMS))
    show("`/team-orchestrate`, where Riko plans", lambda stage: stage.headless(BUILD, env=TEAMS), riko_plans=True)
    show(
        "`/team-orchestrate --quick`",
        lambda stage: stage.headless(f"/team-orchestrate --quick {toolz.TASK}", env=TEAMS),
    )
    show("`podium run team-orchestrate`", lambda night: night.podium("run", "team-orchestrate", toolz.TASK), Night)
    enter("`/backlog`, four tickets", four_tickets())
    show("`podium run backlog`, four tickets", lambda night: night.podium("run", "backlog", tickets(night)), Night)
    for name, (flags, env) in INTERACTIVE.items():
        show(f"`/team-orchestrate`, interactive, {name}", lambda stage, f=flags, e=env: typed(stage, f, e))


if __name__ == "__main__":
    head("measure", "agent-flow", "Podium", "target")
    against_the_peer()
    head("way to run", "agents", "lead's requests", "bytes sent", "time")
    ways_to_run()
