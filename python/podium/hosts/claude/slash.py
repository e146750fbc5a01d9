"""Podium's slash commands, answered before the model sees them."""

from podium.engine.live import opened
from podium.engine.status import describe
from podium.hosts.claude import client
from podium.hosts.claude.lead_hooks import deliver
from podium.hosts.claude.payload import Answer, Payload
from podium.hosts.claude.session import Session
from podium.model.errors import UserError
from podium.model.text import line


def expand(payload: Payload, session: Session) -> Answer:
    name, arguments = payload.get("command_name").removeprefix("podium:"), payload.get("command_args")
    try:
        if name == "podium":
            return _manage(payload, session, *[*arguments.split(maxsplit=1), "", ""][:2])
        if name == "team-mode":  # its run begins with the lead's plan
            return {}
        repo, id = client.begin(payload.cwd, name, arguments, session)
        with opened(repo, id) as live:
            return deliver(payload, live, session)
    except (UserError, OSError) as error:
        return _without_the_model(str(error))


def _manage(payload: Payload, session: Session, action: str, words: str) -> Answer:
    if action == "doctor":
        from podium.hosts.claude.doctor import examine

        return _without_the_model(examine(payload.cwd))
    if action not in ("", "status", "resume", "cancel"):
        raise UserError(f"Unknown action {line(action, 40)!r}. Usage: /podium status|resume|cancel|doctor")
    with client.open_run(payload.cwd, session) as live:
        if action == "resume":
            client.resume(live, session, words)
            return deliver(payload, live, session)
        if action != "cancel":
            return _without_the_model(describe(live))
        live.cancel()
        assert live.run.ending
        if live.run.agents and live.run.owner == client.owner_of(session):
            return deliver(payload, live, session)
        if session.marker() == client.marker_of(live):
            session.release(client.marker_of(live))
        return _without_the_model(live.run.ending.summary)


def _without_the_model(text: str) -> Answer:
    return {"continue": False, "stopReason": text}
