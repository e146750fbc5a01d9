"""A replay's phases, tickets, agents and checks."""

from collections.abc import Iterator

from podium.model.checks import Assessment
from podium.model.events import BUILDS, WRITERS, Ending
from podium.model.overview import Checks, Item, Overview, Result
from podium.model.run import Run
from podium.model.settings import ROUNDS
from podium.model.text import count, some
from podium.workflows.actions import Ask, Observation, RunChecks
from podium.workflows.flow import Board, Flow
from podium.workflows.ledger import Ledger

_GATES = ("exploration", "planning", "implementation", "review", "verification")
_WORDS = {"in_progress": "under way", "in progress": "under way", "review_verification": "judging"}


def overview_of(flow: Flow, ending: Ending | None = None) -> Overview:
    """With `ending`, of a run that is about to end so."""
    spec = flow.spec
    is_build, is_arena = spec.workflow in BUILDS, spec.workflow == "arena"
    agents, todos = _team(flow.run) if spec.workflow == "team" else (_readers(flow, ending), [])
    return Overview(
        iteration=flow.board.iteration if is_build else None,
        round=flow.board.round if is_arena else None,
        max_rounds=int(spec.flags.get("rounds", ROUNDS)) if is_arena else None,
        phases=_phases(flow) if is_build else [],
        tickets=[_ticket(flow, key, board) for key, board in flow.strands.items()],
        agents=agents,
        todos=todos,
        checks=_checks(flow) if is_build else None,
        asked=[id for id, action in flow.actions.items() if isinstance(action, Ask)],
    )


def _spoken(word: str) -> str:
    return _WORDS.get(word, word)


def _phases(flow: Flow) -> list[Item]:
    run, board = flow.run, flow.board
    states: dict[str, str] = {name: board.gates.get(name, "pending") for name in _GATES}
    states |= {name: "pending" for name, step in board.steps.items() if step in flow.due and step not in run.attempts}
    if run.spec.workflow == "arena":
        is_attacking = board.phase == "attack" and not flow.ending
        states["attack"] = "in_progress" if is_attacking else "done" if board.round else "pending"
    overridden = {name for name, step in board.steps.items() if step in run.overrides}
    return [
        Item(name, _spoken(state), note="your override" if name in overridden else "") for name, state in states.items()
    ]


def _ticket(flow: Flow, key: str, board: Board) -> Item:
    if board.phase in ("waiting", "landed", "parked"):
        note = f"waits for {some(board.waits_for)}" if board.waits_for else board.obstacle
        return Item(key, board.phase, board.title, note, tuple(board.waits_for))
    notes = [_spoken(board.phase), f"iteration {board.iteration}"]
    if (checks := _checks(flow, key)) and checks.of != "base":
        notes.append(f"checks {checks.verdict}")
    return Item(key, "under way", board.title, ", ".join(notes))


def _readers(flow: Flow, ending: Ending | None) -> list[Item]:
    """The agents of a squad, a route or a deep dive, each of whom has one step."""
    run, items = flow.run, []
    if run.spec.workflow in WRITERS:
        return []
    for ask in (action for action in flow.actions.values() if isinstance(action, Ask)):
        if result := run.results.get(ask.id):
            findings = getattr(result.decoded, "findings", None)
            items.append(Item(ask.title, "done", note="" if findings is None else count(len(findings), "finding")))
        elif ask.id not in run.given_up:
            items.append(Item(ask.title, "busy" if ask.id in run.attempts or ending else "pending"))
    if not run.given_up:
        return items
    # A replay passes over the steps that were given up, so only the record has their names.
    record = (ending.record if ending else None) or flow.board.so_far()[1]
    return items + [Item(record.agents.get(id, id), "failed", note=run.last_loss.get(id, "")) for id in run.given_up]


def _team(run: Run) -> tuple[list[Item], list[Item]]:
    ledger = Ledger(run)
    agents = [Item(one.name, one.status, one.role, count(len(one.tasks), "task")) for one in ledger.members.values()]
    return agents, [Item(id, _spoken(ledger.state_of(id)), todo.title) for id, todo in ledger.todos.items()]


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
