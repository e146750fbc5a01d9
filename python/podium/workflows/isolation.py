"""Work in a worktree of one's own, and land it on the run's branch as one commit."""

from contextlib import nullcontext

from msgspec import Struct
from msgspec.structs import replace

from podium.model.checks import Assessment
from podium.model.text import inert, line
from podium.workflows.actions import Observe, RunChecks, Site
from podium.workflows.flow import Flow, Stuck
from podium.workflows.loop import Loop, Outcome
from podium.workflows.summary import doubt
from podium.workflows.turns import Turns
from podium.workflows.worktree_actions import CatchUp, CutWorktree, Land, RemoveWorktree


class Delivery(Struct, frozen=True, kw_only=True):
    directory: str | None = None
    """The worktree, if it is still there."""
    outcome: Outcome | None = None
    commit: str | None = None
    obstacle: str | None = None
    """Why the work is not on the branch."""
    leftovers: tuple[str, ...] = ()


def cut(flow: Flow, branch: str) -> tuple[Site, RunChecks]:
    """The worktree, and the step that makes it ready."""
    made = flow.do(CutWorktree(id=flow.id("cut"), branch=branch, name=flow.key or "build"))
    site = Site(
        directory=made.directory, checks=flow.spec.checks, base=made.snapshot, last=made.snapshot, isolated=True
    )
    return site, RunChecks(
        id=flow.id("check", 0), title="Set up the worktree", site=site, ticket=flow.ticket, on_base=True
    )


def settle(flow: Flow, site: Site, base: Assessment) -> Site:
    """The site once it is set up. What set-up made is then part of the base, and nobody's change."""
    if not base.receipt or any(check.missing for check in base.checks):
        raise Stuck(f"Its worktree could not be set up. {line(base.doubts[0].detail, 600)}")
    ready = flow.do(Observe(id=flow.id("ready"), site=site, adopt=False)).snapshot
    return Site(directory=site.directory, checks=site.checks, base=ready, last=ready, isolated=True)


def deliver(flow: Flow, loop: Loop, branch: str, title: str, landing: Turns | None = None) -> Delivery:
    """With `landing`, others build on the branch, and so only proven work may go on it."""

    def parked(outcome: Outcome, obstacle: str) -> Delivery:
        return leave(flow, loop.watch.site, Delivery(outcome=outcome, obstacle=obstacle))

    while True:
        outcome = loop.run()
        if obstacle := outcome.gave_up or (landing and _unproven(outcome)):
            return parked(outcome, obstacle)
        flow.board.phase = "landing"
        sealed = flow.run.results[flow.id("seal", loop.iteration)]
        wait = landing.take(flow, flow.id("turn", loop.iteration), sealed.event.at) if landing else nullcontext(sealed)
        with wait as turn:
            if not _catch_up(flow, loop, branch):
                continue
            site, outcome = loop.watch.site, loop.outcome()
            if obstacle := landing and _unproven(outcome):
                return parked(outcome, obstacle)
            message = inert(loop.message).strip() or title
            landed = flow.do(
                Land(id=flow.id("land", loop.iteration), site=site, branch=branch, message=message, at=turn.event.at)
            )
            if not landed.overtaken:
                return leave(flow, site, Delivery(outcome=outcome, commit=landed.commit, obstacle=landed.obstacle))


def leave(flow: Flow, site: Site, delivery: Delivery) -> Delivery:
    """Remove the worktree, unless it holds something that is nowhere else."""
    left = flow.do(RemoveWorktree(id=flow.id("remove"), directory=site.directory))
    return replace(delivery, directory=site.directory if left else None, leftovers=tuple(left))


def _catch_up(flow: Flow, loop: Loop, branch: str) -> bool:
    """False if the loop has to run again."""
    if loop.watch.look("in-turn", loop.iteration).touched:
        return False
    moved = flow.do(CatchUp(id=flow.id("catch-up", loop.iteration), site=loop.watch.site, branch=branch))
    return moved.base.head == loop.watch.site.base.head or loop.move_to(moved)


def _unproven(outcome: Outcome) -> str | None:
    reason = doubt(outcome)
    return reason and f"Reviewed, but not proven: {reason}"
