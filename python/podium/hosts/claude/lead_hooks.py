"""Hooks that fire in the session that owns a run: they note what the lead launched, and hand it what is due."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from podium.engine.live import Live
from podium.hosts.claude import access, agent_hooks, client, orders
from podium.hosts.claude.payload import Answer, Payload, step_called, step_described, text_of
from podium.hosts.claude.session import Session
from podium.model import events as e
from podium.model.places import launcher
from podium.model.text import MARKER, line, some
from podium.workflows.actions import Ask
lazy from podium.engine import briefs
lazy from podium.engine.intake import InvalidReport

NUDGES = 3
_NOTICE = re.compile(r'<task-id>(\S+?)</task-id>(?:.*?<status>(\w+)</status>)?|<agent-message from="(\S+?)"', re.DOTALL)
_API_ERROR = re.compile(r"API error: (.*) \(error type (\w+)", re.DOTALL)
_IN_BACKGROUND = re.compile(r"backgroundTaskId|in (?:the )?background|to the background")


def deliver(payload: Payload, live: Live, session: Session, preface: str = "") -> Answer:
    """The next order as context. Progress goes straight to the user, which costs no tokens."""
    order = orders.order(live, hooked=True)
    if access.is_due(live, payload, order["dispatch"]):
        order["dispatch"].insert(0, orders.opening(live))
    answer = payload.context(("" if live.run.ending else preface) + orders.block(order))
    if news := orders.news(order, live):
        live.append(e.Announced(news))
        answer |= {"systemMessage": order["say"]} if order["say"] and order["status"] == "running" else {}
    if live.run.ending and not order["dispatch"]:
        session.release(None if order["status"] == "verified" else client.marker_of(live))
    return answer


def before_agent(payload: Payload, live: Live, session: Session) -> Answer | None:
    id = step_called(payload.tool, payload.input)
    if not id:
        return None
    step = next((step for step in live.steps() if step.id == id), None)
    if not isinstance(step, Ask) or id in live.run.attempts or live.pause_reason:
        return payload.decide("deny", f"Podium: {id} is under way, over or on hold. Do not start it again.")
    partner = live.partner(step)
    if payload.tool != ("SendMessage" if partner else "Agent"):
        return payload.decide("deny", f"Podium: that is the wrong tool for {id}. `podium next` gives the call.")
    if partner:
        return _pass_on(payload, live, step, partner)
    input = orders.agent_input(live, step, hooked=True) | {"prompt": briefs.read(live, step)}
    if step.site.isolated:  # never as a teammate, which can be a client of its own with no worktree opened to it
        session.confine(client.marker_of(live))
    elif client.has_teammates(live):
        input["name"] = orders.teammate_name(live, step)
        session.expect_panes(client.marker_of(live))
    live.start(step)
    return payload.decide("allow", "Podium's own agent", updatedInput=input)


def _pass_on(payload: Payload, live: Live, step: Ask[Any], partner: e.Launched) -> Answer:
    # The client repeats a teammate's message to the lead, so a teammate gets only the handle.
    handle = orders.agent_input(live, step, hooked=False)["prompt"]
    message = handle if partner.teammate else briefs.read(live, step)
    live.begin(step.id)
    live.append(e.Launched(step.id, partner.agent, partner.teammate))
    input = {"to": partner.teammate or partner.agent, "summary": payload.input.get("summary", ""), "message": message}
    return payload.decide("allow", "Podium's own message", updatedInput=input)


def after_agent(payload: Payload, live: Live, session: Session) -> None:
    id, response = step_called(payload.tool, payload.input), payload.get("tool_response", {})
    if not id:
        return
    if response.get("status") != "completed":
        teammate = response["name"] if response.get("status") == "teammate_spawned" else None
        live.append(e.Launched(id, response["agentId"], teammate))
    elif id in live.run.attempts:
        with suppress(InvalidReport):
            live.report(id, text_of(response.get("content")))
        live.lose(id, "it ended without a report")


def after_failed_agent(payload: Payload, live: Live, session: Session) -> None:
    id, error = step_called(payload.tool, payload.input), line(payload.get("error"))
    if not id or id not in live.run.attempts:
        return
    if payload.get("is_interrupt"):
        live.lose(id, "it was interrupted", counts=False)
    elif api := _API_ERROR.search(payload.get("error")):  # the agent's own StopFailure may come later
        agent_hooks.failed(live, id, api[1], api[2])
    elif "name" in payload.input:
        live.lose(id, "a teammate could not be started, so the run goes on in sequential mode", counts=False)
        if live.run.mode == "team":
            live.append(e.FellBack(f"a teammate could not be started: {error}"))
    else:
        live.lose(id, error)


def after_batch(payload: Payload, live: Live, session: Session) -> Answer | None:
    ours = [_account_for(call, live) for call in payload.get("tool_calls", [])]
    if live.run.interjected and not any(ours):
        return None
    order = orders.order(live)
    if order["dispatch"] or order["status"] != "running":
        is_new = any(ours) or orders.news(order, live) or (live.run.ending and not order["dispatch"])
        return deliver(payload, live, session) if is_new else None
    if ours and all(ours) and not (client.is_headless() or live.flow.advice):
        # The lead would spend a whole request on saying that it waits.
        at_work = [orders.label(step) for step in live.steps() if step.id in live.run.attempts]
        return {"continue": False, "stopReason": f"{some(at_work)}…"}
    return None


def _account_for(call: dict[str, Any], live: Live) -> bool:
    """Note what came of one of the lead's calls. False if the call had nothing to do with the run."""
    tool, input, response = call["tool_name"], call["tool_input"], str(call.get("tool_response"))
    if tool == "TaskStop":
        named = [x for x in live.run.agents.values() if input.get("task_id") in (x.agent, x.teammate)]
        for launched in named:
            live.append(e.Closed(launched.agent))
            if (attempt := live.run.attempts.get(launched.step)) and attempt.agent == launched.agent:
                live.lose(launched.step, "it was stopped", counts=False)
        return bool(named)
    if tool == "Write":
        return bool(input.get("file_path") == str(access.key(live)))
    id = step_called(tool, input)
    if not id or id not in (step.id for step in live.steps()):
        return bool(id)
    attempt = live.run.attempts.get(id)
    if tool == "SendMessage" and attempt and '"success":true' not in text_of(call.get("tool_response")):
        live.lose(id, "its agent could not be reached", counts=False)
    elif tool == "Agent" and attempt and not attempt.agent:
        live.lose(id, response, counts=False)
        live.pause(f"Claude Code would not start the agent: {line(response)}")
    elif tool == "Bash" and not attempt and _IN_BACKGROUND.search(response):
        live.begin(id)
    elif tool == "Bash" and not attempt and id not in live.run.last_loss:
        rule = f"Bash({launcher()} check *)"
        live.pause(f"The checks did not run ({line(response)}). This permission rule allows them: {rule}")
    elif not attempt and live.run.nudges >= NUDGES:
        live.pause(f"Step {id} could not be started: {line(response)}")
    elif not attempt:
        live.append(e.Nudged())
    return True


def on_prompt(payload: Payload, live: Live, session: Session) -> Answer | None:
    prompt: str = payload.get("prompt")
    # Older clients tell of the command that drives the run only after they have expanded it.
    if re.match(rf"/(?:podium:)?(?:{live.run.spec.command}|podium resume)(?:\s|$)", prompt):
        return None
    if not prompt.lstrip().startswith(("<task-notification>", "<agent-message ", "<teammate-message ")):
        live.append(e.Interjected())
        return None if prompt.startswith("/") else payload.context(_aside(live))
    for task, status, sender in _NOTICE.findall(prompt):
        launched = live.run.agents.get(task or sender)
        # An agent that has been given another step may only now be reported as done with its last.
        is_stale = launched and live.run.origins[launched.agent] != launched.step and status in ("", "completed")
        if launched and not launched.teammate and not is_stale:
            live.append(e.Closed(launched.agent))
            if (attempt := live.run.attempts.get(launched.step)) and attempt.agent == launched.agent:
                live.lose(launched.step, f"it ended without a report ({status})", counts=status != "killed")
                if status == "killed":
                    live.pause(f"Step {launched.step} was stopped.")
    # A background check's notice can land in the same request as the order that another hook has just given.
    order = orders.order(live)
    return deliver(payload, live, session) if orders.news(order, live) or not order["dispatch"] else None


def _aside(live: Live) -> str:
    return (
        f"Podium run {live.run.id} is {live.status}. The user comes first. `podium` here stands for `{launcher()}`. "
        "If their message answers the run's question or changes the task, Write their words to .podium/words and run "
        "`podium tell --file .podium/words`. If they want the run to stop, run `podium pause`. "
        f"If they want it to go on, run `podium {'resume' if live.pause_reason else 'next'}`."
    )


def on_stop(payload: Payload, live: Live, session: Session) -> Answer | None:
    run = live.run
    _notice_the_missing(payload, live)
    order = orders.order(live)
    if claim := unearned_claim(payload, run.id, live.status):
        return claim
    if order["status"] == "paused":
        return {"systemMessage": order["say"]} if order["reason"] not in payload.get("last_assistant_message") else None
    if not order["dispatch"] and not run.ending:
        if "advice" not in order or order["waiting"] or run.interjected or run.nudges:
            return None
        live.append(e.Nudged())
        return payload.context(f"Podium: {order['advice']} Go on, unless you need the user first.")
    if run.ending and (run.nudges >= NUDGES or _has_said(payload, order)):
        session.release(None if live.status == "verified" else client.marker_of(live))
        return None if _has_said(payload, order) else {"systemMessage": run.ending.summary + _left_over(live)}
    if run.interjected and not run.ending:
        return {"systemMessage": f"Podium run {run.id} is waiting. `/podium resume` goes on with it."}
    if run.nudges >= NUDGES:
        live.pause(f"The lead did not start {', '.join(call['step'] for call in order['dispatch'])}.")
        return {"systemMessage": orders.order(live)["say"]}
    live.append(e.Nudged())
    return deliver(payload, live, session)


def _left_over(live: Live) -> str:
    names = [agent.teammate or agent.agent for agent in live.run.spent_agents()]
    return f"\nNot closed, and perhaps still running: {some(names)}." if names else ""


def _has_said(payload: Payload, order: orders.Order) -> bool:
    """Whether the lead has already had the ending, from a helper's output."""
    return bool(order["say"]) and order["say"].splitlines()[-1] in payload.get("last_assistant_message")


def _notice_the_missing(payload: Payload, live: Live) -> None:
    """At the end of a turn, whatever is still at work is among the background tasks."""
    if "background_tasks" not in payload.fields:
        return
    tasks = payload.fields["background_tasks"]
    ids = {task.get("id") for task in tasks}
    steps = {step_described(task.get("description", "")) or step_called("Bash", task) for task in tasks}
    for id, attempt in list(live.run.attempts.items()):
        if not attempt.locked and attempt.agent not in ids and live.run.origin_of(id) not in steps:
            live.lose(id, "it ended without a report", counts=not live.run.interjected)


def unearned_claim(payload: Payload, run: str, status: str) -> Answer | None:
    if MARKER not in payload.get("last_assistant_message") or status == "verified":
        return None
    truth = f"Podium: NOT verified. The completion marker above was not earned: run {run} is {status}."
    answer: Answer = {"systemMessage": truth}
    if not payload.get("stop_hook_active"):
        answer |= payload.context(f"Run {run} is {status}. Tell the user that it is not verified, without the marker.")
    return answer


def on_session_start(payload: Payload, live: Live, session: Session) -> Answer | None:
    """After `/clear`, a compaction or `--resume`, the lead has to be told where the run stands."""
    return deliver(payload, live, session)


HANDLERS: dict[str, Callable[[Payload, Live, Session], Answer | None]] = {
    "PreToolUse": before_agent,
    "PermissionRequest": access.grant,
    "PostToolUse": after_agent,
    "PostToolUseFailure": after_failed_agent,
    "PostToolBatch": after_batch,
    "UserPromptSubmit": on_prompt,
    "Stop": on_stop,
    "SessionStart": on_session_start,
}
