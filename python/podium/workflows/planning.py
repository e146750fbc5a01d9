"""Plans, and the rules that their tickets keep."""

from collections import Counter
from collections.abc import Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import count
from typing import Any, NamedTuple

from podium.model.text import line, some
from podium.model.work import Ticket
from podium.workflows import narration
from podium.workflows.actions import Ask, Hold, Site
from podium.workflows.flow import Flow
from podium.workflows.reports import Plan


class Planned(NamedTuple):
    plan: Plan
    heard: int
    """How many of the user's notes the plan takes into account."""


def plan_of_task(task: str) -> Plan:
    return Plan(summary="The task as given.", tickets=(Ticket("task", line(task, 72), acceptance=(task,)),))


def ask_for_plan(flow: Flow, id: str, site: Site, context: Mapping[str, Any]) -> Planned:
    ask = Ask[Plan](
        id=id,
        kind="plan",
        title="Senku plans",
        role="senku",
        model=flow.model("senku"),
        template="plan",
        context=context,
        site=site,
        ticket=flow.ticket,
        returns=Plan,
        objection=lambda report: tickets_objection(report.tickets),
    )
    return Planned(flow.do(ask), flow.run.results[id].heard)


def revised(flow: Flow, id: str, planned: Planned, site: Site, context: Mapping[str, Any]) -> Planned:
    flow.say("Delegating to Senku to bring the plan in line with your words...")
    return ask_for_plan(flow, id, site, {**context, "plan": planned.plan})


def approved(flow: Flow, planned: Planned, site: Site, context: Mapping[str, Any], edition: int = 1) -> Planned:
    """With `--review-plan`, the plan as revised until the user agrees to it. A ticket's own is not asked about."""
    for turn in count(1) if "review-plan" in flow.spec.flags and not flow.ticket else ():
        question = narration.plan_for_approval(planned.plan)
        if flow.do(Hold(id=flow.id(f"approve-{edition}", turn), reason=question, wants="approval")):
            break
        planned = revised(flow, flow.id(f"edition-{edition}", "plan", turn), planned, site, context)
    return planned


def tickets_objection(tickets: Sequence[Ticket]) -> str | None:
    if vague := [ticket.id for ticket in tickets if not ticket.acceptance]:
        return f"Ticket {some(vague)} needs at least one criterion under `acceptance`."
    return graph_objection(tickets)


def graph_objection(tickets: Sequence[Ticket]) -> str | None:
    ids = Counter(ticket.id for ticket in tickets)
    if repeated := [id for id, times in ids.items() if times > 1]:
        return f"More than one ticket has the id {some(repeated)}."
    for ticket in tickets:
        if unknown := [id for id in ticket.depends_on if id not in ids]:
            return f"Ticket {line(ticket.id)} depends on {some(unknown)}, and no ticket has that id."
    try:
        TopologicalSorter({ticket.id: ticket.depends_on for ticket in tickets}).prepare()
    except CycleError as error:
        return f"These tickets depend on each other in a cycle: {line(' -> '.join(reversed(error.args[1])), 500)}."
    return None
