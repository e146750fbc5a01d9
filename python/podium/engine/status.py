"""Where a run stands, as data. The plain text, the terminal's view and the JSON all come from this."""

from collections.abc import Iterator
from typing import Any, Literal

from msgspec import Struct

from podium.engine.drift import Drift, drift_of
from podium.engine.live import Live
from podium.engine.offer import how_to_go_on
from podium.engine.ownership import is_interrupted
from podium.model import events as e
from podium.model.checks import Assessment, Verdict
from podium.model.record import Record
from podium.model.run import Run
from podium.model.settings import ROUNDS
from podium.model.text import count, some
from podium.model.work import blocking
from podium.workflows.actions import Ask, Observation, RunChecks, Step
from podium.workflows.costs import by_model, counted
from podium.workflows.flow import Board, Flow
from podium.workflows.ledger import Ledger

_GATES = ("exploration", "planning", "implementation", "review", "verification")
_WORDS = {"in_progress": "under way", "in progress": "under way", "review_verification": "judging"}
_AFTER_THE_END = {"under way": "stopped", "busy": "stopped", "pending": "not reached"}


class Item(Struct, frozen=True):
    """A phase, a ticket, an agent or a todo."""

    name: str
    state: str
    title: str = ""
    note: str = ""
    needs: tuple[str, ...] = ()
    """The tickets that hold this one up."""


class Work(Struct, frozen=True):
    step: str
    title: str
    ticket: str | None
    since: float | None
    """None for a step that is due and has not started."""


class Result(Struct, frozen=True):
    name: str
    verdict: Verdict
    detail: str


class Checks(Struct, frozen=True):
    of: Literal["base", "change", "earlier change"]
    verdict: Verdict
    results: list[Result]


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
    run, flow, spec = live.run, live.flow, live.run.spec
    is_build, is_arena = spec.workflow in e.BUILDS, spec.workflow == "arena"
    agents, todos = _team(run) if spec.workflow == "team" else (_readers(flow), [])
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
        iteration=flow.board.iteration if is_build else None,
        max_iterations=spec.settings.max_iterations,
        round=flow.board.round if is_arena else None,
        max_rounds=int(spec.flags.get("rounds", ROUNDS)) if is_arena else None,
        phases=_phases(flow) if is_build else [],
        tickets=[_ticket(flow, key, board) for key, board in flow.strands.items()],
        agents=agents,
        todos=todos,
        working=[_work(run, step) for step in live.steps() if step.id in run.attempts or not live.pause_reason],
        checks=_checks(flow) if is_build else None,
        tokens=_spending(flow),
        outcome=_outcome(run.ending) if run.ending else None,
        since_verdict=drift_of(live.repo, run),
    )


def _outcome(ending: e.Ending) -> Outcome:
    record, change = ending.record or Record(), ending.change
    works = [work for work in (record.work, *(ticket.work for ticket in record.tickets)) if work]
    faults = record.synthesis.findings
    attacks = sum(attack.is_open for attack in record.attacks)
    return Outcome(
        overrides=tuple(text for work in works for text in work.overrides),
        to_check=sum(one.standing == "for you to check" for work in works for one in work.criteria),
        findings=len(faults) + attacks + sum(len(work.findings) for work in works),
        blockers=sum(fault.blocker for fault in faults) + attacks + sum(len(blocking(work.findings)) for work in works),
        branch=change.branch if change and change.new != change.old else None,
    )


def _work(run: Run, step: Step[Any]) -> Work:
    attempt = run.attempts.get(step.id)
    return Work(step.id, step.title, step.ticket, attempt.at if attempt else None)


def _state(run: Run, word: str) -> str:
    word = _WORDS.get(word, word)
    if word == "busy" and is_interrupted(run):
        return "stopped"
    return _AFTER_THE_END.get(word, word) if run.ending else word


def _phases(flow: Flow) -> list[Item]:
    run, board = flow.run, flow.board
    states: dict[str, str] = {name: board.gates.get(name, "pending") for name in _GATES}
    states |= {name: "pending" for name, step in board.steps.items() if step in flow.due and step not in run.attempts}
    if run.spec.workflow == "arena":
        is_attacking = board.phase == "attack" and not flow.ending
        states["attack"] = "in_progress" if is_attacking else "done" if board.round else "pending"
    overridden = {name for name, step in board.steps.items() if step in run.overrides}
    return [
        Item(name, _state(run, state), note="your override" if name in overridden else "")
        for name, state in states.items()
    ]


def _ticket(flow: Flow, key: str, board: Board) -> Item:
    if board.phase in ("waiting", "landed", "parked"):
        note = f"waits for {some(board.waits_for)}" if board.waits_for else board.obstacle
        return Item(key, board.phase, board.title, note, tuple(board.waits_for))
    notes = [_WORDS.get(board.phase, board.phase), f"iteration {board.iteration}"]
    if (checks := _checks(flow, key)) and checks.of != "base":
        notes.append(f"checks {checks.verdict}")
    return Item(key, _state(flow.run, "under way"), board.title, ", ".join(notes))


def _readers(flow: Flow) -> list[Item]:
    """The agents of a squad, a route or a deep dive, each of whom has one step."""
    run, items = flow.run, []
    if run.spec.workflow in e.WRITERS:
        return []
    for ask in (action for action in flow.actions.values() if isinstance(action, Ask)):
        if result := run.results.get(ask.id):
            findings = getattr(result.decoded, "findings", None)
            items.append(Item(ask.title, "done", note="" if findings is None else count(len(findings), "finding")))
        elif ask.id not in run.given_up:
            items.append(Item(ask.title, _state(run, "busy") if ask.id in run.attempts or run.ending else "pending"))
    if not run.given_up:
        return items
    # A replay passes over the steps that were given up, so only the record has their names.
    record = (run.ending.record if run.ending else None) or flow.board.so_far()[1]
    return items + [Item(record.agents.get(id, id), "failed", note=run.last_loss.get(id, "")) for id in run.given_up]


def _team(run: Run) -> tuple[list[Item], list[Item]]:
    ledger = Ledger(run)
    agents = [
        Item(one.name, _state(run, one.status), one.role, count(len(one.tasks), "task"))
        for one in ledger.members.values()
    ]
    return agents, [Item(id, _state(run, ledger.state_of(id)), todo.title) for id, todo in ledger.todos.items()]


def _checks(flow: Flow, ticket: str | None = None) -> Checks | None:
    """The latest, whoever ran them."""
    latest_tree = None
    for action, result in _results(flow, flow.id(ticket, "") if ticket else ""):
        if isinstance(result, Observation):
            latest_tree, result = latest_tree or result.snapshot.tree, result.assessment
        if isinstance(result, Assessment):
            results = [Result(check.name, check.verdict, check.detail) for check in result.checks]
            if isinstance(action, RunChecks) and action.on_base:
                return Checks("base", result.verdict, results)
            return Checks("change" if latest_tree in (None, result.tree) else "earlier change", result.verdict, results)
    return None


def _results(flow: Flow, prefix: str) -> Iterator[tuple[object, object]]:
    """Newest first."""
    for id, action in reversed(flow.actions.items()):
        if id.startswith(prefix) and id in flow.run.results:
            yield action, flow.run.results[id].decoded


def _spending(flow: Flow) -> Spending:
    run = flow.run
    by_step = {step: tokens for step in run.spent if (tokens := by_model(run, step))}
    # A finished ticket's steps are not replayed, so the events have to tell agents from checks, which hold a lock.
    asked = {event.step: not event.locked for event in run.events if isinstance(event, e.Began)}
    asked |= {id: True for id, action in flow.actions.items() if isinstance(action, Ask)}
    known = counted(run)
    unknown = [id for id, is_ask in asked.items() if is_ask and id in run.results and id not in known]
    return Spending(run.tokens.total if by_step else None, run.dollars, by_model(run, *by_step), by_step, unknown)
