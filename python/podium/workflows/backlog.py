"""Many tickets, each in its own worktree, landing one at a time on the run's branch."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from podium.model.events import Ending
from podium.model.text import line
from podium.model.work import Ticket
from podium.workflows import backlog_record, isolation
from podium.workflows.actions import RunChecks, Site, Survey, TakeStock
from podium.workflows.backlog_summary import account_of, closing, not_started, opening
from podium.workflows.flow import Flow, Waiting
from podium.workflows.isolation import Delivery
from podium.workflows.planning import Planned, approved, ask_for_plan
from podium.workflows.reports import Plan
from podium.workflows.schedule import Place, schedule
from podium.workflows.turns import Turns
from podium.workflows.worktree_actions import Account


def backlog(flow: Flow) -> Ending:
    survey = flow.do(TakeStock(id=flow.id("base")))
    plan, heard = _plan(flow, survey)
    branch, start = isolation.create_branch(flow, survey)
    places = flow.remember(flow.id("order"), list[Place], lambda: schedule(plan.tickets))
    flow.announce("opening", *opening(flow, survey, branch, plan))

    crew = _Crew(flow, survey, branch, plan.tickets, heard)
    flow.board.so_far = partial(backlog_record.of, flow, start, branch, plan, places, crew.done)
    for place in places:
        ticket = plan.tickets[place.index]
        if account := flow.strand(place.key, partial(crew.take_on, place), ticket.id):
            crew.done[ticket.id] = account
    crew.slots.grant(flow)
    crew.landing.grant(flow)
    if len(crew.done) < len(places):
        raise Waiting
    return closing(flow, branch, plan, crew.done)


def _plan(flow: Flow, survey: Survey) -> Planned:
    site = Site(directory=flow.spec.root, checks=flow.spec.checks, base=survey.snapshot, last=survey.snapshot)
    context = {"digest": survey.digest, "splitting": True}
    if flow.spec.tickets:
        planned = Planned(Plan(summary="The tickets as given.", tickets=flow.spec.tickets), heard=0)
    else:
        flow.board.enter("planning")
        flow.say("Podium backlog: delegating to Senku to split the goal into tickets...")
        planned = ask_for_plan(flow, flow.id("plan", turn := 1), site, context)
        # An answer to Senku's own question may change the whole split, which no single ticket could do later.
        while flow.run.result(flow.id("plan", f"{turn}-questions"), bool) is False:
            turn += 1
            planned = ask_for_plan(flow, flow.id("plan", turn), site, {**context, "plan": planned.plan})
    return approved(flow, planned, site, context)


class _Crew:
    def __init__(self, flow: Flow, survey: Survey, branch: str, tickets: Sequence[Ticket], heard: int) -> None:
        self.heard = heard
        """How many of the user's notes the tickets take into account."""
        self.digest, self.branch, self.tickets = survey.digest, branch, tickets
        self.slots, self.landing = Turns(flow.spec.settings.max_parallel), Turns(1)
        self.done: dict[str, Account] = {}

    def take_on(self, place: Place, flow: Flow) -> Account:
        ticket = self.tickets[place.index]
        flow.board.phase, flow.board.title = "waiting", ticket.title
        if parked := [id for id in ticket.depends_on if id in self.done and self.done[id].status != "landed"]:
            flow.board.phase, flow.board.waits_for = "parked", parked
            return not_started(ticket, parked)
        before = (*ticket.depends_on, *(self.tickets[number].id for number in place.after))
        if pending := [id for id in dict.fromkeys(before) if id not in self.done]:
            flow.board.waits_for = pending
            raise Waiting
        # With its account in the journal, no later replay has to go through a ticket's steps.
        if not (account := flow.run.result(flow.id("close"), Account)):
            with self.slots.take(flow, flow.id("turn"), rank=-place.chain):
                delivery = self._work(flow, ticket)
                account = flow.remember(flow.id("close"), Account, lambda: account_of(ticket, delivery))
        flow.board.phase = "landed" if account.status == "landed" else "parked"
        flow.board.obstacle = account.obstacle
        flow.announce("end", f"[{flow.key}] " + (f"Parked. {account.obstacle}" if account.obstacle else "Landed."))
        return account

    def _work(self, flow: Flow, ticket: Ticket) -> Delivery:
        def prepare(site: Site, set_up: RunChecks) -> tuple[Planned, dict[str, Any]]:
            context = self._context(flow, ticket)
            flow.say(f"Starting: {line(ticket.title)}")
            flow.start(set_up)
            if ticket.acceptance:
                alone = Ticket(ticket.id, ticket.title, ticket.acceptance, files=ticket.files)
                return Planned(Plan(summary="The ticket as given.", tickets=(alone,)), self.heard), context
            flow.board.enter("planning")
            return ask_for_plan(flow, flow.id("plan", 1), site, context), context

        flow.board.phase = "set-up"
        return isolation.carry_out(flow, self.branch, line(ticket.title), prepare, self.landing)

    def _context(self, flow: Flow, ticket: Ticket) -> dict[str, Any]:
        return {
            "digest": self.digest,
            "task": f"{ticket.title}\n\n{ticket.description}".strip(),
            "goal": None if flow.spec.tickets and "from" not in flow.spec.flags else flow.spec.task,
            "builds_on": [self.done[id].work for id in ticket.depends_on],
        }
