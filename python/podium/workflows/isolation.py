"""Work in a worktree of one's own, and land it on the run's branch as one commit."""

from msgspec import Struct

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
    """With `landing`, others move the branch too, and so only proven work may go on it."""
    directory = loop.watch.site.directory
    while True:
        outcome = loop.run()
        if obstacle := outcome.gave_up or (landing and _unproven(outcome)):
            return Delivery(directory=directory, outcome=outcome, obstacle=obstacle)
        flow.board.phase = "landing"
        sealed = flow.run.results[flow.id("seal", loop.iteration)].event.at
        if not landing:
            return _land(flow, loop, branch, title, sealed)
        with landing.take(flow, flow.id("turn", loop.iteration), rank=sealed) as turn:
            if loop.watch.look("in-turn", loop.iteration).touched:
                continue
            moved = flow.do(CatchUp(id=flow.id("catch-up", loop.iteration), site=loop.watch.site, branch=branch))
            if moved.base.head != loop.watch.site.base.head and not loop.move_to(moved):
                continue
            if obstacle := _unproven(loop.outcome()):
                return Delivery(directory=directory, outcome=loop.outcome(), obstacle=obstacle)
            return _land(flow, loop, branch, title, turn.event.at)


def _unproven(outcome: Outcome) -> str | None:
    reason = doubt(outcome)
    return reason and f"Reviewed, but not proven: {reason}"


def _land(flow: Flow, loop: Loop, branch: str, title: str, at: float) -> Delivery:
    site, outcome = loop.watch.site, loop.outcome()
    message = inert(loop.message or title).strip()
    landed = flow.do(Land(id=flow.id("land"), site=site, branch=branch, message=message, at=at))
    if landed.obstacle:
        return Delivery(directory=site.directory, outcome=outcome, obstacle=landed.obstacle)
    left = flow.do(RemoveWorktree(id=flow.id("remove"), directory=site.directory))
    return Delivery(
        directory=site.directory if left else None, outcome=outcome, commit=landed.commit, leftovers=tuple(left)
    )
