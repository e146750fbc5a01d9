"""Podium's slash commands, answered before the model sees them."""

import re
import shlex
from contextlib import suppress

from podium.engine.live import Live, opened
from podium.git.repo import Repo
from podium.hosts.claude import client, handover, orders
from podium.hosts.claude.lead_hooks import deliver
from podium.hosts.claude.payload import Answer, Payload
from podium.hosts.claude.session import Session
from podium.model.errors import UserError, explained
from podium.model.places import launcher
from podium.model.text import count, inert, line
lazy from podium.hosts.claude import doctor
lazy from podium.views.markdown import markdown
lazy from podium.views.status_page import describe

USAGE = "/podium status|resume|cancel|report|doctor, and then a run's id such as r3 if you mean another"
REPORT_LINES = 60
REPORT_CHARACTERS = 5000
_ARGUMENTS = re.compile(
    r"(?:(?P<action>status|resume|cancel|report|doctor)(?:\s+|$))?(?:(?P<run>r\d+)(?:\s+|$))?(?P<words>.*)", re.DOTALL
)


def expand(payload: Payload, session: Session) -> Answer:
    name, arguments = payload.get("command_name").removeprefix("podium:"), payload.get("command_args")
    try:
        if name == "podium":
            return _manage(payload, session, arguments)
        if name == "team-mode":  # its run begins with the lead's plan
            return {}
        repo, id = client.begin(payload.cwd, name, arguments, session)
        with opened(repo, id) as live:
            return deliver(payload, live, session, handover.request(payload, live.run.spec))
    except (UserError, OSError) as error:
        return _without_the_model(explained(error))


def _manage(payload: Payload, session: Session, arguments: str) -> Answer:
    found = _ARGUMENTS.fullmatch(arguments.strip())
    # `cancel 3` must not be taken for a plain `cancel`, which could end another run.
    if not found or (found["words"] and found["action"] != "resume"):
        raise UserError(f"Podium does not understand {line(arguments, 40)!r}. Usage: {USAGE}")
    action, id = found["action"] or "status", found["run"]
    if action == "doctor":
        return _without_the_model(doctor.render(doctor.examine(payload.cwd, in_hook=True)))
    if action == "resume":
        return _resume(payload, session, id, found["words"])
    with client.open_run(payload.cwd, session, id, ended=action == "report") as live:
        if action == "cancel":
            return _cancel(payload, session, live)
    return _without_the_model(_report(live) if action == "report" else describe(live))


def _report(live: Live) -> str:
    text = inert(markdown(live)).strip()
    start = "\n".join(text[:REPORT_CHARACTERS].split("\n")[:REPORT_LINES])
    if start == text:
        return text
    # At the end of a paragraph if that loses little, or else of a line.
    ends = [end for mark in ("\n\n", "\n") if (end := start.rfind(mark)) > len(start) // 2]
    start = re.sub(r"\n+#+ .*\Z", "", start[: ends[0]] if ends else start)
    rest = count(text[len(start) :].strip().count("\n") + 1, "more line")
    return f"{start}\n\n… and {rest}. For all of it: {shlex.quote(str(launcher()))} show {live.run.id}"


def _resume(payload: Payload, session: Session, id: str | None, words: str) -> Answer:
    before = session.marker()
    with client.open_run(payload.cwd, session, id) as live:
        if id and live.repo.root != Repo.around(payload.cwd).root:
            raise UserError(f"Run {id} belongs to the checkout {live.repo.root}. Resume it from a session there.")
        if live.run.ending and before == client.marker_of(live):  # it ended behind the lead's back
            return deliver(payload, live, session)
        client.resume(live, session, words)
        due = orders.order(live)
        is_waiting = due["status"] == "running" and not due["dispatch"] and not live.flow.advice
        answer = _without_the_model(describe(live)) if is_waiting else deliver(payload, live, session)
    if before and before != client.marker_of(live):
        # A session drives one run at a time.
        with suppress(UserError), opened(client.repo_of(before), before.run) as left:
            if left.run.owner == client.owner_of(session):
                left.pause(f"Run {live.run.id} was resumed in its session.")
    return answer


def _cancel(payload: Payload, session: Session, live: Live) -> Answer:
    live.cancel()
    assert live.run.ending
    is_driven_here = session.marker() == client.marker_of(live)
    if is_driven_here and live.run.agents and live.run.owner == client.owner_of(session):
        return deliver(payload, live, session)  # only the lead can stop them
    if is_driven_here:
        session.release(client.marker_of(live))
    return _without_the_model(live.run.ending.summary)


def _without_the_model(text: str) -> Answer:
    # The client puts words of its own in front of the first line.
    return {"continue": False, "stopReason": f"\n{text}" if "\n" in text else text}
