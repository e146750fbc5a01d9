"""What the user is told as a backlog begins and ends."""

import shlex
from collections.abc import Iterator, Mapping

from podium.model.events import Ending, Outcome
from podium.model.text import MARKER, count, duration, line, some
from podium.model.work import Ticket
from podium.workflows.actions import Survey
from podium.workflows.flow import Flow
from podium.workflows.isolation import Delivery
from podium.workflows.narration import start_point
from podium.workflows.reports import Plan, Review
from podium.workflows.summary import caveats, section

TICKETS_SHOWN = 30


def opening(flow: Flow, survey: Survey, branch: str, plan: Plan) -> list[str]:
    spec, tickets = flow.spec, plan.tickets
    return [
        f"Podium backlog: {count(len(tickets), 'ticket')}, up to {spec.settings.max_parallel} at a time.",
        *start_point(survey, branch),
        f"Checks: {some([check.run for check in spec.checks])}",
        *spec.notices,
        *section("Tickets:", (f"{line(t.id, 40)}: {line(t.title, 100)}" for t in tickets), "", TICKETS_SHOWN),
    ]


def closing(flow: Flow, branch: str, plan: Plan, done: Mapping[str, Delivery]) -> Ending:
    landed = [ticket for ticket in plan.tickets if not done[ticket.id].obstacle]
    parked = [ticket for ticket in plan.tickets if done[ticket.id].obstacle]
    tried = [done[ticket.id] for ticket in parked if done[ticket.id].directory]
    # Dependants go last, since the tickets that they waited for are the ones that need the user.
    parked.sort(key=lambda ticket: not done[ticket.id].directory)
    status: Outcome = "verified"
    if parked:
        status = "unverified" if all(one.outcome and not one.outcome.gave_up for one in tried) else "failed"
    notes = [f"Assumed: {line(text, 400)}" for text in plan.assumptions]
    notes += [f"{line(ticket.id, 40)}: {note}" for ticket in landed for note in _notes(done[ticket.id])]
    took = duration(flow.run.events[-1].at - flow.run.began)
    sections = [
        [f"{len(landed)} of {count(len(plan.tickets), 'ticket')} landed on {branch}, in {took}."],
        section("Landed and verified:", (_landed(t, done[t.id]) for t in landed), limit=TICKETS_SHOWN),
        section("Not landed, and in need of you:", (_parked(t, done[t.id]) for t in parked), limit=TICKETS_SHOWN),
        section("Worth knowing:", notes, limit=TICKETS_SHOWN),
        [f"Your checkout is as you left it. Take the work with: git merge {branch}"] if landed else [],
        [] if parked else [MARKER],
    ]
    reason = f"Not landed: {some([ticket.id for ticket in parked])}." if parked else None
    return Ending(status, "\n\n".join("\n".join(lines) for lines in sections if lines), reason)


def _landed(ticket: Ticket, delivery: Delivery) -> str:
    assert delivery.outcome
    proofs = delivery.outcome.proofs
    proven = f"{sum(proof.standing == 'proven' for proof in proofs)}/{len(proofs)} criteria proven by tests"
    where = delivery.commit[:8] if delivery.commit else "already there"
    return f"{line(ticket.id, 40)}: {line(ticket.title, 80)} ({where}; {proven})"


def _parked(ticket: Ticket, delivery: Delivery) -> str:
    feedback = delivery.outcome.feedback if delivery.outcome else None
    still = f" Still open: {some(feedback.headlines, 3)}." if feedback else ""
    where = f" Its work is in {shlex.quote(delivery.directory)}" if delivery.directory else ""
    return f"{line(ticket.id, 40)}: {line(ticket.title, 80)}. {line(delivery.obstacle or '', 700)}{still}{where}"


def _notes(delivery: Delivery) -> Iterator[str]:
    outcome = delivery.outcome
    assert outcome
    if delivery.directory:
        yield f"{shlex.quote(delivery.directory)} is kept, because it holds {some(delivery.leftovers)}"
    yield from (f"For you to check: {line(p.text)}" for p in outcome.proofs if p.standing == "for you to check")
    yield from caveats(outcome)
    if outcome.judged and isinstance(outcome.judged.review, Review):
        findings = outcome.judged.review.findings
        yield from (f"{f.severity}: {line(f.title, 120)} {line(f.place)}".rstrip() for f in findings)
