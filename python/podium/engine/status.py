"""Where a run stands, as data. The plain text, the terminal's view and the JSON all come from this."""

from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from podium.engine.drift import Drift, drift_of
from podium.engine.live import Live
from podium.engine.offer import how_to_go_on
from podium.engine.ownership import is_interrupted
from podium.findings.remaining import open_findings
from podium.model import events as e
from podium.model.overview import Checks, Item
from podium.model.record import Record
from podium.model.run import Run
from podium.workflows.actions import Step
from podium.workflows.costs import by_model, counted
from podium.workflows.overview import overview_of

_AFTER_THE_END = {"under way": "stopped", "busy": "stopped", "pending": "not reached"}


class Work(Struct, frozen=True):
    step: str
    title: str
    ticket: str | None
    since: float | None
    """None for a step that is due and has not started."""


class Spending(Struct, frozen=True):
    total: int | None
    dollars: float | None
    by_model: dict[str, e.Tokens]
    by_step: dict[str, dict[str, e.Tokens]]
    not_recorded: list[str]
    """The steps whose agents have finished and left no count."""


class Delay(Struct, frozen=True):
    until: float
    reason: str


class Outcome(Struct, frozen=True):
    """What an ended run leaves to the user."""

    overrides: tuple[str, ...]
    to_check: int
    """How many criteria nothing has confirmed."""
    findings: int
    """How many are open, with the blockers."""
    blockers: int
    branch: str | None
    """Where work has landed."""


class Status(Struct, frozen=True, kw_only=True):
    run: str
    command: str
    workflow: str
    task: str
    status: str
    reason: str | None
    interrupted: bool
    headless: bool
    delay: Delay | None
    way_on: str
    began: float
    ended: float | None
    mode: str
    mode_reason: str
    iteration: int | None
    max_iterations: int
    round: int | None
    max_rounds: int | None
    phases: list[Item]
    tickets: list[Item]
    agents: list[Item]
    todos: list[Item]
    working: list[Work]
    checks: Checks | None
    tokens: Spending
    outcome: Outcome | None
    since_verdict: Drift | None


def status_of(live: Live) -> Status:
    """It adds nothing to the run, and so needs no lock."""
    run, spec = live.run, live.run.spec
    overview = run.ending.overview if run.ending else overview_of(live.flow)
    return Status(
        run=run.id,
        command=spec.command,
        workflow=spec.workflow,
        task=spec.task,
        status=live.status,
        reason=run.ending.reason if run.ending else live.pause_reason,
        interrupted=is_interrupted(run),
        headless=run.is_leadless,
        delay=Delay(run.delay.until, run.delay.reason) if run.delay and live.status == "running" else None,
        way_on="" if run.ending else how_to_go_on(live),
        began=run.began,
        ended=run.ended,
        mode=run.mode,
        mode_reason=run.mode_reason,
        iteration=overview.iteration,
        max_iterations=spec.settings.max_iterations,
        round=overview.round,
        max_rounds=overview.max_rounds,
        phases=_as_of_now(run, overview.phases),
        tickets=_as_of_now(run, overview.tickets),
        agents=_as_of_now(run, overview.agents),
        todos=_as_of_now(run, overview.todos),
        working=[_work(run, step) for step in live.steps() if step.id in run.attempts or not live.pause_reason],
        checks=overview.checks,
        tokens=_spending(run, overview.asked),
        outcome=_outcome(run.ending) if run.ending else None,
        since_verdict=drift_of(live.repo, run),
    )


def _outcome(ending: e.Ending) -> Outcome:
    record, change = ending.record or Record(), ending.change
    works = [work for work in (record.work, *(ticket.work for ticket in record.tickets)) if work]
    faults = open_findings(record)
    return Outcome(
        overrides=tuple(text for work in works for text in work.overrides),
        to_check=sum(one.standing == "for you to check" for work in works for one in work.criteria),
        findings=len(faults),
        blockers=sum(fault.blocker for fault in faults),
        branch=change.branch if change and change.new != change.old else None,
    )


def _work(run: Run, step: Step[Any]) -> Work:
    attempt = run.attempts.get(step.id)
    return Work(step.id, step.title, step.ticket, attempt.at if attempt else None)


def _as_of_now(run: Run, items: list[Item]) -> list[Item]:
    words = _AFTER_THE_END if run.ending else {"busy": "stopped"} if is_interrupted(run) else {}
    return [replace(item, state=words.get(item.state, item.state)) for item in items]


def _spending(run: Run, replayed: list[str]) -> Spending:
    by_step = {step: tokens for step in run.spent if (tokens := by_model(run, step))}
    # A finished ticket's steps are not replayed, so the events have to tell agents from checks, which hold a lock.
    asked = {event.step: not event.locked for event in run.events if isinstance(event, e.Began)}
    asked |= dict.fromkeys(replayed, True)
    known = counted(run)
    unknown = [id for id, is_ask in asked.items() if is_ask and id in run.results and id not in known]
    return Spending(run.tokens.total if by_step else None, run.dollars, by_model(run, *by_step), by_step, unknown)
