"""`--from RUN`: what an ended run hands on to the next."""

from typing import NamedTuple

from msgspec.structs import replace

from podium.engine.finding_tickets import tickets_of
from podium.engine.journal import Journal
from podium.git import diff, snapshot
from podium.git.repo import Repo
from podium.git.worktree import common_commit
from podium.model.errors import UserError
from podium.model.events import WRITERS, Earlier, Unproven
from podium.model.run import Run, kind_of
from podium.model.text import some
from podium.model.work import Ticket
from podium.workflows.actions import Survey
from podium.workflows.reports import Exploration, Implementation

_MOST_TASKS = 20
_MOST_WORK = 10


class FollowUp(NamedTuple):
    task: str
    earlier: Earlier | None = None
    tickets: tuple[Ticket, ...] = ()


def follow_up(repo: Repo, id: str, words: str, isolated: bool) -> FollowUp:
    """`isolated` says whether the new run is to start from a commit, and not from the checkout."""
    run = Journal(repo.home).load(id)
    if not run.ending:
        raise UserError(f"Run {id} has not ended. To change what it does, tell the lead, or use `podium tell`.")
    if run.spec.assignment:
        task, tickets = tickets_of(run, words)
        return FollowUp(task, tickets=tickets)
    if run.spec.workflow not in WRITERS:
        raise UserError(f"Run {id} was a /{run.spec.command}, and --from takes a build, a backlog or a squad.")
    if not words:
        raise UserError(f"Say what to change next, after --from {id}.")
    start, uncommitted = _unmerged(repo, run), _uncommitted(repo, run)
    if run.spec.isolated and not start and run.ending.status in ("failed", "cancelled"):
        raise UserError(f"None of run {id}'s work reached its branch. `podium next {id}` says where it is.")
    if isolated and uncommitted:
        raise UserError(f"A worktree would lack run {id}'s work ({some(uncommitted.paths)}). Commit that, then retry.")

    before = run.spec.earlier or Earlier(run="", tasks=())
    explored = run.result(f"{id}.explore.1", Exploration)
    reports = (run.result(step, Implementation) for step in run.results if kind_of(step) == "implement")
    tasks = [*before.tasks, *filter(None, [run.spec.task]), *run.notes]
    earlier = Earlier(
        run=id,
        tasks=(*tasks[:1], *tasks[1:][-_MOST_TASKS:]),
        work=tuple(report.summary for report in reports if report and report.status == "done")[-_MOST_WORK:],
        findings=explored.summary if explored else before.findings,
        files={file.path: file.why for file in explored.files} if explored else before.files,
        start=start,
        unproven=None if run.ending.status == "verified" else uncommitted,
    )
    return FollowUp(words, earlier)


def _unmerged(repo: Repo, run: Run) -> str | None:
    """The tip of the run's branch, unless the checkout already has it."""
    branch, head = run.result(f"{run.id}.branch", str), repo.resolve("HEAD")
    tip = repo.resolve(f"refs/heads/{branch}") if branch else None
    return tip if tip and head and common_commit(repo, tip, head) != tip else None


def _uncommitted(repo: Repo, run: Run) -> Unproven | None:
    """The run's change in the checkout, unless the user has made a commit since, and so taken it on."""
    assert run.ending
    survey = run.result(f"{run.id}.base.2", Survey) or run.result(f"{run.id}.base", Survey)
    inherited = run.spec.earlier.unproven if run.spec.earlier else None
    if run.spec.isolated or not survey or survey.snapshot.head != repo.resolve("HEAD"):
        return None
    if not (change := run.ending.change):
        return inherited
    base = inherited.base if inherited else survey.snapshot
    was_cut_short = any(kind_of(step) == "implement" for step in run.announced.keys() - run.results.keys())
    paths = change.paths or ()
    if was_cut_short:  # no snapshot was taken after those edits
        now = snapshot.take(repo, replace(base, tree=change.new), adopt=True, wary=True)
        return Unproven(base, now, tuple(one.path for one in diff.changed(repo, base.tree, now.tree)))
    return Unproven(base, replace(base, tree=change.new), paths) if paths else None
