"""A run's next steps, as the tool calls that the lead is to make."""

import json
import re
from typing import Any

from podium.engine.live import Live
from podium.model.events import Announced, Launched
from podium.model.text import line
from podium.workflows.actions import SLOW_CHECK_SECONDS, Ask, RunChecks, Step
lazy from podium.engine import briefs
lazy from podium.engine.offer import offer, unheard
lazy from podium.hosts.claude import access, client
lazy from podium.hosts.claude.guard import EDITORS

Order = dict[str, Any]
FOREGROUND_MS = 2 * SLOW_CHECK_SECONDS * 1000
BACKGROUND_MS = 7_200_000

_EXPLANATIONS = {
    "dispatch": "Podium: make these calls, unchanged, in one message.",
    "waiting": "Podium: steps are under way. End your turn, and you will be woken.",
    "paused": "Podium: the run is paused. Tell the user `say`, and end your turn.",
    "ended": "Podium: the run has ended. Give the user `say`, word for word.",
}


def order(live: Live, *, hooked: bool = False) -> Order:
    """The object that `podium next` prints. `hooked` is for an order that a hook delivers."""
    due = offer(live)
    dispatch = [_close(agent) for agent in live.run.spent_agents(() if live.run.ending else live.flow.retained)]
    closing_first = bool(dispatch and live.run.ending)
    # A headless client would finish a check before it started the agent beside it.
    overlap = hooked and client.is_headless() and len(due.steps) > 1
    dispatch += [_dispatch(live, step, hooked, overlap) for step in due.steps]
    found: Order = {
        "run": live.run.id,
        "status": "running" if closing_first else due.status,
        "say": "" if closing_first else due.say,
        "waiting": [step.id for step in due.waiting],
        "dispatch": dispatch,
    }
    if not live.run.ending and live.flow.advice:
        found["advice"] = live.flow.advice
    return found | ({"reason": due.reason} if due.reason and not closing_first else {})


def news(order: Order, live: Live) -> tuple[str, ...]:
    """The steps that the lead has not been handed before, and the lines that go with them."""
    steps = tuple(call["step"] for call in order["dispatch"] if call["step"] not in live.run.announced)
    return (*steps, *unheard(live)) if steps else ()


def handed_over(live: Live, *, again: bool = True) -> Order:
    """The order, for a helper to print. Without `again`, a step that the lead has had is taken to be under way."""
    found = order(live)
    fresh = news(found, live)
    if not again:
        found["waiting"] += [call["step"] for call in found["dispatch"] if call["step"] not in fresh]
        found["dispatch"] = [call for call in found["dispatch"] if call["step"] in fresh]
    if fresh:
        live.append(Announced(fresh))
    return found


def calls(order: Order) -> list[Order]:
    return [{name: call[name] for name in ("step", "tool", "input")} for call in order["dispatch"]]


def block(order: Order) -> str:
    """The order as hook context. It stays in the lead's requests and the user may see it, so it is trimmed."""
    if order["status"] == "running":
        due = calls(order)
        trimmed = {"status": "running", "dispatch": due} | ({} if due else {"waiting": order["waiting"]})
        explanation = _EXPLANATIONS["dispatch" if due else "waiting"]
        explanation = f"Podium: {order['advice']}" if "advice" in order and not due else explanation
    else:
        trimmed = {name: order[name] for name in ("run", "status", "say", "dispatch")}
        explanation = _EXPLANATIONS["paused" if order["status"] == "paused" else "ended"]
    text = json.dumps(trimmed, ensure_ascii=False, separators=(",", ":")).replace("</podium-next", "<\\/podium-next")
    return f"{explanation}\n<podium-next>{text}</podium-next>"


def agent_input(live: Live, ask: Ask[Any], hooked: bool) -> dict[str, Any]:
    """The prompt is a handle. A hook swaps in the brief, and without hooks the agent reads the file."""
    brief = briefs.write(live, ask)
    if hooked and brief.is_relative_to(live.repo.root):
        brief = brief.relative_to(live.repo.root)
    found: dict[str, Any] = {
        "subagent_type": f"podium:{agent_type(live, ask)}",
        "description": f"{ask.title} ({ask.id})",
        "prompt": f"Follow the brief in {brief}",
    }
    if ask.model:
        found["model"] = ask.model
    if client.is_headless() and not (hooked and _has_rivals(live, ask)):
        found["run_in_background"] = False
    return found


def agent_type(live: Live, ask: Ask[Any]) -> str:
    """An agent's own prompt cannot be taken away, so a role that the project replaces is played by a blank one."""
    own = live.run.spec.instructions.get(ask.role)
    return ask.role if not (own and own.replace) else "custom-editor" if ask.role in EDITORS else "custom"


def _has_rivals(live: Live, step: Step[Any]) -> bool:
    """Whether other tickets are under way, or the lead has moves of its own, which must not wait for this step."""
    return bool(live.flow.advice) or any(other.ticket != step.ticket for other in live.steps())


def label(step: Step[Any]) -> str:
    return f"[{line(step.ticket, 40)}] {step.title}" if step.ticket else step.title


def teammate_name(live: Live, ask: Ask[Any]) -> str:
    """A replacement has a name of its own, since the one that it replaces is stopped by name."""
    earlier = list(live.run.origins.values()).count(ask.id)
    parts = [ask.role, *ask.id.split(".")[1:-2], ask.id.rpartition(".")[2], *[f"try{earlier + 1}"] * bool(earlier)]
    return re.sub(r"[^\w-]", "-", "-".join(parts))


def _dispatch(live: Live, step: Step[Any], hooked: bool, overlap: bool) -> Order:
    if isinstance(step, Ask):
        tool, input = "Agent", agent_input(live, step, hooked)
        if partner := live.partner(step):
            to = partner.teammate or partner.agent
            tool, input = "SendMessage", {"to": to, "summary": input["description"], "message": input["prompt"]}
    else:
        assert isinstance(step, RunChecks)
        tool, input = "Bash", _check_input(live, step, overlap or (hooked and _has_rivals(live, step)))
    return _call(step.id, step.kind, step.ticket, step.site.directory, tool, input)


def _check_input(live: Live, step: RunChecks, overlap: bool) -> dict[str, Any]:
    slow = step.expected_seconds > SLOW_CHECK_SECONDS or step.id in live.run.last_loss
    background = slow or overlap
    found = {"command": briefs.check_command(step), "description": label(step)}
    return found | ({"run_in_background": True, "timeout": BACKGROUND_MS} if background else {"timeout": FOREGROUND_MS})


def opening(live: Live) -> Order:
    key, note = access.key(live), "Podium's hook answers this write by adding the run's worktrees to the session."
    return _call(key.name, "open", None, None, "Write", {"file_path": str(key), "content": note})


def _close(agent: Launched) -> Order:
    return _call(f"{agent.step}.close", "close", None, None, "TaskStop", {"task_id": agent.teammate or agent.agent})


def _call(step: str, kind: str, ticket: str | None, cwd: str | None, tool: str, input: dict[str, Any]) -> Order:
    return {"step": step, "kind": kind, "ticket": ticket, "cwd": cwd, "tool": tool, "input": input}
