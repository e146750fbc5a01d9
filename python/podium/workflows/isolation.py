"""Work in a worktree of one's own, and land it on the run's branch as one commit."""

from collections.abc import Callable, Mapping
from contextlib import nullcontext, suppress
from functools import partial
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from podium.model.checks import Assessment
from podium.model.text import inert, line
from podium.workflows import narration
from podium.workflows.actions import Observe, RunChecks, Site, Survey
from podium.workflows.flow import Flow, Stuck
from podium.workflows.loop import Loop
from podium.workflows.outcome import Outcome
from podium.workflows.planning import Planned
from podium.workflows.summary import doubt
from podium.workflows.turns import Turns
from podium.workflows.worktree_actions import CatchUp, CreateBranch, CutWorktree, Land, RemoveWorktree


class Delivery(Struct, frozen=True, kw_only=True):
    directory: str | None = None
    """The worktree, if it is still there."""
    outcome: Outcome | None = None
    commit: str | None = None
    obstacle: str | None = None
    """Why the work is not on the branch."""
    leftovers: tuple[str, ...] = ()


Prepare = Callable[[Site, RunChecks], tuple[Planned, Mapping[str, Any]]]
"""Gives the plan and the briefs' context. It may start the step that sets the worktree up, to plan meanwhile."""


def create_branch(flow: Flow, survey: Survey) -> tuple[str, str]:
    """The run's branch and its first commit: that of the unmerged work that it follows up, or else HEAD."""
    start = (flow.spec.earlier and flow.spec.earlier.start) or survey.snapshot.head
    assert start
    return flow.do(CreateBranch(id=flow.id("branch"), start=start)), start


def carry_out(
    flow: Flow, branch: str, title: str, prepare: Prepare, landing: Turns | None = None, kind: type[Loop] = Loop
) -> Delivery:
    """Cut a worktree, build in it, land the change and leave. `landing` orders those who share the branch."""
    made = flow.do(CutWorktree(id=flow.id("cut"), branch=branch, name=flow.key or "build"))
    site = Site(
        directory=made.directory, checks=flow.spec.checks, base=made.snapshot, last=made.snapshot, isolated=True
    )
    set_up = RunChecks(id=flow.id("check", 0), title="Set up the worktree", site=site, ticket=flow.ticket, on_base=True)
    try:
        planned, context = prepare(site, set_up)
        base = flow.do(set_up)
        loop = kind(flow, _settle(flow, site, base), planned, context, base)
        if not flow.ticket:
            flow.say(*narration.base_state(base))
        delivery = _deliver(flow, loop, branch, title, landing)
    except Stuck as reason:
        # Set-up may still be writing there.
        with suppress(Stuck):
            flow.do(set_up)
        delivery = Delivery(obstacle=str(reason))
    left = flow.do(RemoveWorktree(id=flow.id("remove"), directory=site.directory))
    return replace(delivery, directory=site.directory if left else None, leftovers=tuple(left))


def _settle(flow: Flow, site: Site, base: Assessment) -> Site:
    """The site once it is set up. What set-up made is then part of the base, and nobody's change."""
    optional = {check.name for check in site.checks if check.paths}
    if not base.receipt or any(check.missing and check.name not in optional for check in base.checks):
        raise Stuck(f"Its worktree could not be set up. {line(base.doubts[0].detail, 600)}")
    ready = flow.do(Observe(id=flow.id("ready"), site=site, adopt=False)).snapshot
    return Site(directory=site.directory, checks=site.checks, base=ready, last=ready, isolated=True)


def _deliver(flow: Flow, loop: Loop, branch: str, title: str, landing: Turns | None) -> Delivery:
    while True:
        outcome = loop.run()
        if parked := _park(flow, outcome):
            return parked
        sealed = flow.run.results[flow.id("seal", loop.iteration)]
        wait = landing.take(flow, flow.id("turn", loop.iteration), sealed.event.at) if landing else nullcontext(sealed)
        flow.board.phase = "landing"
        with wait as turn:
            land = partial(_land, flow, loop, branch, title, turn.event.at)
            if delivery := land():
                return delivery
            # The turn lasts for one repair, which others would otherwise overtake and undo. It lasts no longer,
            # so that a ticket in trouble does not hold them up.
            repaired = loop.attempt() if loop.iteration < flow.spec.settings.max_iterations else None
            if repaired and (delivery := _park(flow, repaired) or land()):
                return delivery


def _land(flow: Flow, loop: Loop, branch: str, title: str, at: float) -> Delivery | None:
    """None if the loop has to run again."""
    flow.board.phase = "landing"
    if not _catch_up(flow, loop, branch):
        return None
    site, outcome = loop.watch.site, loop.outcome()
    if parked := _park(flow, outcome):
        return parked
    message = inert(loop.message).strip() or title
    landed = flow.do(Land(id=flow.id("land", loop.iteration), site=site, branch=branch, message=message, at=at))
    return None if landed.overtaken else Delivery(outcome=outcome, commit=landed.commit, obstacle=landed.obstacle)


def _catch_up(flow: Flow, loop: Loop, branch: str) -> bool:
    """False if the loop has to run again."""
    if loop.watch.look("in-turn", loop.iteration).touched:
        return False
    moved = flow.do(CatchUp(id=flow.id("catch-up", loop.iteration), site=loop.watch.site, branch=branch))
    return moved.base.head == loop.watch.site.base.head or loop.move_to(moved)


def _park(flow: Flow, outcome: Outcome) -> Delivery | None:
    """Others build on what a ticket lands, so it has to be proven. A single build's doubts go to the user."""
    if outcome.gave_up or outcome.is_needless:
        return Delivery(outcome=outcome, obstacle=outcome.gave_up)
    if flow.ticket and (reason := doubt(outcome)):
        return Delivery(outcome=outcome, obstacle=f"Reviewed, but not proven: {reason}")
    return None
