"""The entry point of every hook. The engine is imported only on the paths that need it, to keep the guard quick."""

import json
import sys
from contextlib import suppress
from pathlib import Path

from podium.hosts.claude import guard, own_calls
from podium.hosts.claude.payload import EDIT_TOOLS, Agent, Answer, Payload, step_called
from podium.hosts.claude.session import Session
from podium.model.errors import UserError, explained
lazy from podium.engine.live import opened
lazy from podium.git.repo import Repo
lazy from podium.hosts.claude import agent_hooks, arena_guard, client, lead_hooks, usage, waiter
lazy from podium.hosts.claude.confinement import Confinement
lazy from podium.hosts.claude.slash import expand
lazy from podium.model.run import run_of
lazy from podium.model.text import MARKER


def main() -> int:
    payload = Payload(json.load(sys.stdin))
    session = Session.current(payload.get("session_id"))
    if session is None:
        return 0
    try:
        answer = route(payload, session)
    except (UserError, OSError) as error:
        answer = _give_up(payload, session, explained(error))
    if answer:
        print(json.dumps(answer))
    return 0


def _give_up(payload: Payload, session: Session, why: str) -> Answer | None:
    """Letting go of the run shows the message once, and leaves the session free."""
    if payload.event == "PreToolUse" and payload.is_podiums and session.is_confined:
        return payload.decide("deny", f"Podium cannot tell where this call belongs: {why}")
    is_claimed = payload.from_lead and MARKER in payload.get("last_assistant_message")
    with suppress(UserError, OSError):
        if marker := session.marker():
            session.release(marker)
    if is_claimed:
        return {"systemMessage": f"Podium: NOT verified. Nothing confirms the completion marker above: {why}"}
    # A marker that cannot be removed would bring the message back on every turn.
    if session.is_marked and not (payload.is_podiums or step_called(payload.tool, payload.input)):
        return None
    return {"systemMessage": f"Podium has stopped: {why} Afterwards, `/podium resume` goes on with the run."}


def route(payload: Payload, session: Session) -> Answer | None:
    if payload.event == "UserPromptExpansion":
        return expand(payload, session)
    agent = None if payload.from_lead else payload.agent()
    if payload.tool == "SubagentHandback":
        return _for_agent(payload, session, agent)
    if payload.event == "PreToolUse" and not (payload.from_lead and payload.tool in ("Agent", "SendMessage")):
        return (
            guard.inspect(payload, agent)
            or _guard_arena(payload, session, agent)
            or _confine(payload, session, agent)
            or own_calls.allow(payload, session)
        )
    if payload.from_lead:
        return _for_lead(payload, session)
    if payload.event == "PermissionRequest":
        return _confine(payload, session, agent)
    if payload.event in ("SubagentStop", "Stop", "StopFailure"):
        return _for_agent(payload, session, agent)
    return None


def _guard_arena(payload: Payload, session: Session, agent: Agent | None) -> Answer | None:
    if not (agent and agent.step and payload.tool in EDIT_TOOLS):
        return None
    marker = session.marker()  # a pane has none, as a client of its own
    common = Path(marker.common) if marker else Repo.find(payload.cwd).common
    return arena_guard.inspect(payload, agent, common / "podium" / "runs" / agent.step.partition(".")[0])


def _confine(payload: Payload, session: Session, agent: Agent | None) -> Answer | None:
    place = agent and payload.tool != "SendMessage" and Confinement.of(session.confined(), agent.step)
    if not place:
        return None
    return place.before(payload) if payload.event == "PreToolUse" else place.instead_of_prompt(payload)


def _for_agent(payload: Payload, session: Session, agent: Agent | None) -> Answer | None:
    marker, step = session.marker(), agent.step if agent else None
    if not (id := run_of(step) if step else marker and marker.run):
        return None
    tokens = usage.of(payload)
    with opened(client.repo_of(marker) if marker else Repo.around(payload.cwd), id) as live:
        return agent_hooks.handle(payload, live, step, tokens)


def _for_lead(payload: Payload, session: Session) -> Answer | None:
    source = payload.get("source") or payload.get("reason")
    if (payload.event, source) == ("SessionStart", "startup") or (payload.event == "SessionEnd" and source != "clear"):
        session.leave()
        return None

    marker = session.marker()
    if marker is None:
        if payload.event == "Stop" and (past := session.past()):
            with opened(client.repo_of(past), past.run) as live:
                return lead_hooks.unearned_claim(payload, past.run, live.status)
        return None
    if payload.event not in lead_hooks.HANDLERS:
        return None
    if not Path(marker.root).is_dir():
        raise UserError(f"{marker.root} is gone.")
    with opened(client.repo_of(marker), marker.run) as live:
        owner = live.run.owner
        if owner and owner.pid != session.pid:
            if owner.session != session.id:
                session.release()
                return None
            live.abandon_steps("Claude Code was restarted")
        if owner != client.owner_of(session):
            client.claim(live, session)
        answer = lead_hooks.HANDLERS[payload.event](payload, live, session)
    if answer is None and payload.event == "PostToolBatch":
        return waiter.wait(payload, live, session)
    return answer
