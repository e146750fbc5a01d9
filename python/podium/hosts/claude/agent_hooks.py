"""Hooks that fire inside one of Podium's agents: its report, or its end without one."""

import re

from podium.engine.intake import InvalidReport
from podium.engine.live import Live
from podium.hosts.claude.payload import EDIT_TOOLS, Answer, Payload, text_of
from podium.model.events import Spent, Tokens, Unavailable
from podium.model.text import line

LONGEST_FOR_THE_LEAD = 12_000
"""Characters. The client copies an agent's last message into the lead's context, so a longer one must not be last."""
_LIMITS = {"rate_limit", "billing_error", "authentication_failed"}
_NO_SUCH_MODEL = re.compile(r"selected model|model identifier is invalid|access to the model")
_REFUSAL = re.compile(r"permission|approval|doesn't want to proceed", re.IGNORECASE)


def handle(payload: Payload, live: Live, step: str | None, tokens: dict[str, Tokens]) -> Answer | None:
    attempts = live.run.attempts
    step = step or next((id for id, attempt in attempts.items() if attempt.agent == payload.agent_id), None)
    if step and tokens:
        live.append(Spent(step, payload.agent_id or payload.get("session_id"), tokens))
    step = next((id for id in attempts if live.run.origin_of(id) == step), step)
    # A stop can fire again for an earlier answer, when the agent has a further step that it has not yet seen.
    if step and step != live.run.origin_of(step) and payload.event != "StopFailure" and not payload.has_seen(step):
        return None
    if step not in attempts or _is_replaced(payload, live, step):
        return None
    assert step
    if payload.event == "StopFailure":
        failed(live, step, payload.get("last_assistant_message") or payload.get("error"), payload.get("error"))
    elif payload.tool == "SubagentHandback":
        # Auto mode. Older clients tell the lead before the stop hook fires, and leave the message out of that hook.
        if objection := _take(payload, live, step, str(payload.input.get("message", ""))):
            return payload.decide("deny", objection)
    elif "last_assistant_message" not in payload.fields:
        live.lose(step, "it ended without a message")
    elif objection := _take(payload, live, step, payload.get("last_assistant_message")):
        return {"decision": "block", "reason": objection}
    return None


def _take(payload: Payload, live: Live, step: str, message: str) -> str | None:
    """Take in a report. Gives the objection to it, if the agent may try again."""
    is_for_the_lead = getattr(live.step(step), "returns", None) is str
    try:
        live.report(step, message, _denied(payload))
    except InvalidReport as error:
        if step in live.run.attempts:
            return f"Podium cannot read your report. {error} Send it again, whole."
    if len(message) > LONGEST_FOR_THE_LEAD and step in live.run.results and not is_for_the_lead:
        return "Podium has stored your whole report. Do not repeat it: make your final message just `Reported.`"
    return None


def failed(live: Live, step: str, message: str, code: str = "") -> None:
    """The model's API failed. Where trying again would only fail again, the run waits."""
    if code != "rate_limit" and replace_model(live, step, message):
        return
    if code in _LIMITS:
        live.lose(step, message, counts=False)
        live.pause(f"The model is out of reach: {line(message)}")
    else:
        live.lose(step, message)


def replace_model(live: Live, step: str, message: str) -> bool:
    """If the message says that the step's model is not to be had, have the step done without it."""
    model = getattr(live.step(step), "model", None)
    if not (model and _NO_SUCH_MODEL.search(message)):
        return False
    live.lose(step, f"{model} is not available, so the session's model stands in", counts=False)
    live.append(Unavailable(model))
    return True


def _is_replaced(payload: Payload, live: Live, step: str | None) -> bool:
    """Whether the step has since gone to another agent."""
    current = live.run.attempts[step or ""].agent
    # The new one may have no id yet, but the old one has been seen before.
    return bool(payload.agent_id and current != payload.agent_id and (current or payload.agent_id in live.run.origins))


def _denied(payload: Payload) -> list[str]:
    """The editing tools that the agent asked for and was refused."""
    tools, refused = {}, set()
    for entry in payload.entries():
        content = entry.get("message", {}).get("content")
        for part in content if isinstance(content, list) else ():
            if part.get("type") == "tool_use":
                tools[part["id"]] = part["name"]
            elif part.get("is_error") and _REFUSAL.search(text_of(part)):
                refused.add(tools.get(part.get("tool_use_id")))
    return sorted(EDIT_TOOLS & refused)
