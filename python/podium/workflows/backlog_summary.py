"""What the user is told as a backlog begins and ends."""

import re
import shlex
from collections.abc import Iterator, Mapping, Sequence

from msgspec import Raw
from msgspec.json import encode

from podium.model.events import Ending, Outcome
from podium.model.text import MARKER, count, duration, line, section, some
from podium.model.work import Ticket
from podium.workflows.actions import Survey
from podium.workflows.flow import Flow
from podium.workflows.isolation import Delivery
from podium.workflows.narration import assumptions, start_point
from podium.workflows.recording import work_of
from podium.workflows.reports import Plan
from podium.workflows.summary import caveats, headline
from podium.workflows.worktree_actions import Account

TICKETS_SHOWN = 30
_PRESSING = re.compile(" is kept, because |^For you to check|^Weakening")
_HOW_TO_GO_ON = "To try those again, merge what has landed, put any answers in their tickets, and start a new backlog."


def opening(flow: Flow, survey: Survey, branch: str, plan: Plan) -> list[str]:
    spec, tickets = flow.spec, plan.tickets
    return [
        f"Podium backlog: {count(len(tickets), 'ticket')}, up to {spec.settings.max_parallel} at a time.",
        *start_point(survey, branch, spec.earlier),
        f"Checks: {some([check.run for check in spec.checks])}",
        *spec.notices,
        *section("Tickets:", map(_listed, tickets), "", TICKETS_SHOWN),
    ]


def _listed(ticket: Ticket) -> str:
    needs = f" (after {some(ticket.depends_on)})" if ticket.depends_on else ""
    return f"{line(ticket.id, 40)}: {line(ticket.title, 100)}{needs}"


def closing(flow: Flow, branch: str, plan: Plan, done: Mapping[str, Account]) -> Ending:
    landed = [ticket for ticket in plan.tickets if done[ticket.id].status == "landed"]
    parked = [ticket for ticket in plan.tickets if done[ticket.id].status != "landed"]
    # Dependants go last, since the tickets that they waited for are the ones that need the user.
    parked.sort(key=lambda ticket: done[ticket.id].status == "not started")
    status: Outcome = "verified"
    if parked:
        status = "failed" if any(account.status == "failed" for account in done.values()) else "unverified"
    notes = [("", note) for note in assumptions(plan)]
    notes += [(f"{line(ticket.id, 40)}: ", note) for ticket in landed for note in done[ticket.id].notes]
    notes.sort(key=lambda note: not _PRESSING.search(note[1]))
    took = duration(flow.run.events[-1].at - flow.run.began)
    sections = [
        [f"{len(landed)} of {count(len(plan.tickets), 'ticket')} landed on {branch}, in {took}."],
        section("Landed and verified:", (done[t.id].entry for t in landed), limit=TICKETS_SHOWN),
        section("Not landed, and in need of you:", (done[t.id].entry for t in parked), limit=TICKETS_SHOWN),
        section("Worth knowing:", map("".join, notes), limit=TICKETS_SHOWN),
        [f"Your checkout is as you left it. Take the work with: git merge {branch}"] if landed else [],
        [_HOW_TO_GO_ON] if parked else [MARKER],
    ]
    reason = f"Not landed: {some([ticket.id for ticket in parked])}." if parked else None
    return Ending(status, "\n\n".join("\n".join(lines) for lines in sections if lines), reason, *flow.board.so_far())


def account_of(ticket: Ticket, delivery: Delivery) -> Account:
    outcome = delivery.outcome
    evidence = Raw(encode(outcome and work_of(outcome)))
    if delivery.obstacle:
        return Account(
            status="unproven" if outcome and not outcome.gave_up else "failed",
            entry=_parked(ticket, delivery),
            obstacle=line(delivery.obstacle),
            evidence=evidence,
        )
    assert outcome
    work = f"{ticket.title} ({some(outcome.ours, 10)}). {outcome.work.summary if outcome.work else ''}"
    return Account(
        status="landed",
        entry=_landed(ticket, delivery),
        notes=tuple(_notes(delivery)),
        work=work,
        commit=delivery.commit,
        evidence=evidence,
    )


def not_started(ticket: Ticket, parked: Sequence[str]) -> Account:
    delivery = Delivery(obstacle=f"Not started, since it depends on {some(parked)}.")
    return Account(status="not started", entry=_parked(ticket, delivery))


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
    yield from map(headline, outcome.judged.findings if outcome.judged else ())
