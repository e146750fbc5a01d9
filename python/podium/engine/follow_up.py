"""`--from RUN`: what an ended run hands on to the next."""

import re
from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from msgspec.json import decode

from podium.engine.journal import Journal
from podium.git.repo import Repo
from podium.git.worktree import common_commit
from podium.model.checks import Assessment
from podium.model.errors import UserError
from podium.model.events import Earlier
from podium.model.faults import Fault
from podium.model.run import Run
from podium.model.text import line, some
from podium.model.work import Ticket
from podium.workflows import catalog
from podium.workflows.actions import Ask
from podium.workflows.reports import Exploration, Implementation
from podium.workflows.squad_actions import Conclusion, Reading

T = TypeVar("T")
_IDS = re.compile(r"(?:(?:F\d+|all)(?:\s*,\s*|\s+and\s+|\s+|$))*", re.IGNORECASE)


class FollowUp(NamedTuple):
    task: str
    earlier: Earlier | None = None
    tickets: tuple[Ticket, ...] = ()


def follow_up(repo: Repo, id: str, words: str) -> FollowUp:
    run = Journal(repo.home).load(id)
    if not run.ending:
        raise UserError(f"Run {id} has not ended. To change what it does, tell it: `/podium resume <your words>`.")
    if run.spec.assignment:
        return _of_findings(run, words)
    if run.spec.workflow not in ("build", "arena", "backlog"):
        raise UserError(f"Run {id} was a /{run.spec.command}, and --from takes a build, a backlog or a squad.")
    if not words:
        raise UserError(f"Say what to change next, after --from {id}.")
    return FollowUp(words, _of_a_build(repo, run))


def _result(run: Run, name: str, kind: type[T]) -> T | None:
    result = run.results.get(f"{run.id}.{name}")
    return decode(result.event.value, type=kind) if result else None


def _of_a_build(repo: Repo, run: Run) -> Earlier:
    assert run.ending
    before = run.spec.earlier or Earlier(run="", tasks=())
    catalog.due(run)  # which decodes the results
    reports = [result.decoded for result in run.results.values()]
    explored = next((report for report in reports if isinstance(report, Exploration)), None)
    work = [report.summary for report in reports if isinstance(report, Implementation)]
    start = _unmerged(repo, run)
    if run.spec.isolated and not start and run.ending.status in ("failed", "cancelled"):
        raise UserError(f"None of run {run.id}'s work reached its branch. `podium show {run.id}` says where it is.")
    tasks = [ticket.title for ticket in run.spec.tickets] or [run.spec.task]
    return Earlier(
        run=run.id,
        tasks=(*before.tasks, *filter(None, tasks), *run.notes),
        work=tuple(work[-10:]),
        findings=explored.summary if explored else before.findings,
        files={file.path: file.why for file in explored.files} if explored else before.files,
        start=start,
        owed=() if run.spec.isolated or run.ending.status == "verified" else (*before.owed, *_broken(run)),
    )


def _broken(run: Run) -> list[str]:
    """What the run's checks ever held against it. It is in the next run's base, and must not pass for an old failure."""
    found = [getattr(result.decoded, "assessment", result.decoded) for result in run.results.values()]
    return list(dict.fromkeys(p.id for one in found if isinstance(one, Assessment) for p in one.problems))


def _unmerged(repo: Repo, run: Run) -> str | None:
    """The tip of the run's branch, unless the checkout already has it."""
    branch, head = _result(run, "branch", str), repo.resolve("HEAD")
    tip = repo.resolve(f"refs/heads/{branch}") if branch else None
    return tip if tip and head and common_commit(repo, tip, head) != tip else None


def _of_findings(run: Run, words: str) -> FollowUp:
    conclusion, reading = _result(run, "report", Conclusion), _result(run, "gather", Reading)
    if not (conclusion and reading and conclusion.synthesis.findings):
        raise UserError(f"Run {run.id} has no findings to fix.")
    if not reading.is_checked_out:
        raise UserError(f"Run {run.id} read {reading.label}, not your checkout. Check that out, and review it again.")
    faults = conclusion.synthesis.findings
    named = _IDS.match(words)
    assert named
    ids = set(re.findall(r"F\d+", named[0].upper()))
    if unknown := sorted(ids.difference(*((fault.id, *fault.absorbed) for fault in faults))):
        raise UserError(f"Run {run.id} has no finding {some(unknown)} that stands. `podium show {run.id}` lists them.")
    # "all" may be the first word of a sentence.
    is_all, rest = words.lower() == "all", words[named.end() :] if ids else words
    chosen = [f for f in faults if is_all or (ids & {f.id, *f.absorbed} if ids else f.blocker)]
    if not chosen:
        raise UserError(f"Run {run.id} has no blockers. Name the findings to fix, such as F1 F3, or say all.")
    task = f"Fix {', '.join(fault.id for fault in chosen)}, which {run.spec.command} found in run {run.id}."
    tickets = tuple(_ticket(fault, chosen[:number]) for number, fault in enumerate(chosen))
    return FollowUp(task if is_all else f"{task} {rest}".strip(), tickets=tickets)


def _ticket(fault: Fault, before: Sequence[Fault]) -> Ticket:
    """Findings come in the order to fix them, so depending only on earlier ones also opens each cycle."""
    evidence = [
        " ".join(filter(None, [f"- {s.agent}, at {s.place or 'no one place'}:", s.title, s.detail, f"Fix: {s.fix}"]))
        for s in fault.sources
    ]
    return Ticket(
        id=fault.id,
        title=line(fault.title),
        acceptance=(f"This fault is gone, with a test for it where one can show it: {line(fault.title, 400)}",),
        description="\n".join(["Reviewers reported this from reading alone, so see that it is real first.", *evidence]),
        files=tuple(dict.fromkeys(source.file for source in fault.sources if source.file)),
        depends_on=tuple(other.id for other in before if fault.id in other.blocks),
    )
