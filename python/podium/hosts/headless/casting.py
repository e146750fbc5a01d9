"""Turn a step that is due into a job."""

from typing import Any

from podium.engine import briefs
from podium.engine.checking import CheckOrder
from podium.engine.live import Live
from podium.hosts.claude import orders
from podium.hosts.claude.guard import EDITORS
from podium.hosts.headless import permissions
from podium.hosts.headless.jobs import CHECK, AgentJob, Job
from podium.model import events as e
from podium.model.run import Run
from podium.workflows.actions import Ask, Step

ECHOED = 8000


def job_of(live: Live, step: Step[Any], correction: str = "") -> Job:
    if not isinstance(step, Ask):
        return Job(step.id, CheckOrder.of(live, step))
    run, terms = live.run, live.run.terms
    brief = briefs.read(live, step).replace(briefs.check_command(step), CHECK)
    agent = AgentJob(
        role=step.role,
        definition=orders.agent_type(live, step),
        model=step.model,
        brief=brief,
        sequel=correction,
        session=_session(run, step.id),
        may_check=step.writes or CHECK in brief,
        rules=permissions.rules(live.repo.root, terms.allow),
        permission_mode=terms.permission_mode or ("acceptEdits" if step.role in EDITORS else "default"),
        untrusted=terms.untrusted,
        is_metered=bool(terms.max_cost or terms.max_tokens),
    )
    return Job(step.id, CheckOrder.of(live, step), agent)


def correction(message: str, error: Exception) -> str:
    """It repeats the message, since on a cluster a new agent takes the step over."""
    return (
        f"The work of this step is done, and ended in this message:\n<message>\n{message[-ECHOED:]}\n</message>\n"
        f"Podium cannot read that as the report. {error} Send it again, whole."
    )


def _session(run: Run, step: str) -> str | None:
    """The step's conversation, unless it came to nothing or the user has said something that it has not heard."""
    session, is_current = None, False
    for event in run.events:
        match event:
            case e.Began() if event.step == step:
                is_current = True
            case e.Conversed() if event.step == step and is_current:
                session = event.session
            case e.Told():
                session, is_current = None, False
            case e.Lost(counts=True) if event.step == step:
                session = None
    return session
