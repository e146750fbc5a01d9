"""One task, in the user's own tree or in a worktree: explore, plan, then the loop of implementing and judging."""

import shlex
from functools import partial
from typing import Any

from msgspec.structs import replace

from podium.model.events import Change, Ending
from podium.model.text import line, some
from podium.workflows import isolation, narration, proposal
from podium.workflows.actions import Ask, ReadDeepDive, RunChecks, Site, Survey, TakeStock
from podium.workflows.flow import Flow
from podium.workflows.loop import Loop
from podium.workflows.planning import Planned, approved, ask_for_plan, plan_of_task, tickets_objection
from podium.workflows.reports import Exploration, Plan
from podium.workflows.summary import closing, not_landed

NO_TASK = "Fix the faults that the attack tests show"
"""Only an arena can have none."""


def build(flow: Flow, kind: type[Loop] = Loop) -> Ending:
    spec = flow.spec
    flow.say(*narration.banner(flow.run))
    survey = flow.do(TakeStock(id=flow.id("base"), adopt=not spec.task))
    if spec.isolated and survey.snapshot.head:
        branch, _ = isolation.create_branch(flow, survey)
        flow.say(*narration.start_point(survey, branch, spec.earlier))
        title = line(spec.task or NO_TASK, 72)
        delivery = isolation.carry_out(flow, branch, title, partial(_prepare, flow, survey), kind=kind)
        return _ending_on(branch, flow, delivery)
    site = Site(directory=spec.root, checks=spec.checks, base=survey.snapshot, last=survey.snapshot)
    if spec.earlier and (unproven := spec.earlier.unproven):
        flow.say(f"Run {spec.earlier.run} was not verified, so its change is judged together with this one.")
        site = replace(site, base=unproven.base, last=unproven.last)
    base_check = RunChecks(id=flow.id("check", 0), title="Check the base", site=site, on_base=True)
    planned, context = _prepare(flow, survey, site, base_check)
    base = flow.do(base_check) if site.checks else None
    if "exploration" in context and proposal.is_wanted(flow, base):
        site, base = proposal.settle(flow, site, base, context["exploration"])
    flow.say(*narration.base_state(base))
    outcome = kind(flow, site, planned, context, base).run()
    flow.board.phase = "complete"
    return closing(flow, outcome)


def _prepare(flow: Flow, survey: Survey, site: Site, base_check: RunChecks) -> tuple[Planned, dict[str, Any]]:
    spec = flow.spec
    context: dict[str, Any] = {"digest": survey.digest}
    if "use-deep-dive" in spec.flags:
        deep_dive = flow.do(ReadDeepDive(id=flow.id("deep-dive"), now=site.base))
        flow.say(deep_dive.notice)
        context["deep_dive"] = deep_dive.text

    if spec.tickets:
        flow.board.gates |= {"exploration": "skipped", "planning": "skipped"}
        planned = Planned(Plan(summary="The findings as tickets.", tickets=spec.tickets), heard=0)
        flow.say(*narration.plan(planned.plan))
    elif "quick" in spec.flags or not spec.task:
        flow.board.gates |= {"exploration": "skipped", "planning": "skipped"}
        flow.say(*(["Quick run: no exploration or planning. The task is the one criterion."] if spec.task else []))
        planned = Planned(plan_of_task(spec.task or NO_TASK), heard=0)
    else:
        flow.say("Delegating to Senku for planning..." if spec.earlier else "Delegating to Riko for exploration...")
        if site.checks or site.isolated:
            flow.start(base_check)
        if spec.earlier:
            flow.board.gates["exploration"] = "skipped"
            planned = _plan(flow, site, context)
        else:
            context["exploration"], planned = _explore_and_plan(flow, site, context)
        flow.say(*narration.plan(planned.plan))

    planned = approved(flow, planned, site, context)
    flow.board.enter("implementation")
    return planned, context


def _ending_on(branch: str, flow: Flow, delivery: isolation.Delivery) -> Ending:
    there = shlex.quote(delivery.directory or "")
    if not delivery.outcome:
        where = f" The work is in {there}, uncommitted." if delivery.directory else ""
        return Ending("failed", f"Not verified. {delivery.obstacle}{where}", delivery.obstacle, *flow.board.so_far())
    flow.board.phase = "complete"
    if not delivery.commit and not delivery.directory:
        return closing(flow, delivery.outcome, "There is no change to take, so its worktree is removed.")
    if not delivery.commit:
        obstacle = "" if delivery.outcome.gave_up else f"{delivery.obstacle} "
        ending = closing(flow, delivery.outcome, f"{obstacle}The work is in {there}, uncommitted.")
        return not_landed(ending, obstacle) if obstacle and delivery.obstacle else ending
    kept = f"\n{there} is kept, because it holds {some(delivery.leftovers)}." if delivery.leftovers else ""
    where = f"The change is on branch {branch}. Take it with: git merge {branch}{kept}"
    parent = delivery.outcome.site.base.head
    assert parent
    return closing(flow, delivery.outcome, where, Change(parent, delivery.commit, branch=branch))


def _explore_and_plan(flow: Flow, site: Site, context: dict[str, Any]) -> tuple[Exploration, Planned]:
    flow.board.enter("exploration")
    explore = Ask[Exploration](
        id=flow.id("explore", 1),
        kind="explore",
        title="Riko explores",
        role="riko",
        model=flow.model("riko"),
        template="explore",
        context=context | {"wants_checks": not site.checks and proposal.is_wanted(flow, None)},
        site=site,
        returns=Exploration,
        objection=lambda report: tickets_objection(report.tickets) or proposal.objection(report),
    )
    found = flow.do(explore)
    flow.board.gates["exploration"] = "passed"
    if found.tickets:
        flow.board.gates["planning"] = "skipped"
        flow.say("Exploration complete. The change is small, so Riko's plan stands.")
        planned = Planned(Plan(summary=found.summary, tickets=found.tickets), flow.run.results[explore.id].heard)
    else:
        flow.say("Exploration complete. Proceeding to planning phase.", "Delegating to Senku for planning...")
        planned = _plan(flow, site, context | {"exploration": found})
    return found, planned


def _plan(flow: Flow, site: Site, context: dict[str, Any]) -> Planned:
    flow.board.enter("planning")
    planned = ask_for_plan(flow, flow.id("plan", 1), site, context)
    flow.board.gates["planning"] = "passed"
    return planned
