"""Workflows are ordinary functions, replayed from the top against the journal.

`flow.do(action)` gives the action's recorded result. If there is none yet, the action is due and the replay stops
there. So a workflow holds no state, does no I/O, and must ask for the same actions whenever it is given the same
results. Work that goes on side by side is a *strand*, whose waiting holds up no other.
"""

import copy
from collections.abc import Callable, Sequence
from typing import Any, Literal, cast

import msgspec

from podium.model.events import Change, Ending
from podium.model.record import Record
from podium.model.run import Run
from podium.model.work import Question
from podium.workflows.actions import Action, Ask, Effect, Remember
from podium.workflows.questions import put_to_user
from podium.workflows.unasked import with_unasked

GateStatus = Literal["pending", "in_progress", "passed", "failed", "skipped"]


class Waiting(Exception):
    """The replay has reached an action with no result."""


class Stuck(Exception):
    """A strand cannot go on, for the reason in the message. The other strands can."""


class Board:
    """Where a run or a strand stands."""

    def __init__(self) -> None:
        self.phase = "exploration"
        self.iteration = 1
        self.round = 0
        self.title = self.obstacle = ""
        """A ticket's title, and why it is parked."""
        self.waits_for: list[str] = []
        self.gates: dict[str, GateStatus] = {}
        self.steps: dict[str, str] = {}
        """The latest step behind each gate that the user may override."""
        self.so_far: Callable[[], tuple[Change | None, Record]] = lambda: (None, Record())
        """What there is to show if it goes no further."""

    def enter(self, phase: str) -> None:
        self.phase = phase
        self.gates[phase] = "in_progress"

    def reopen(self) -> None:
        """What the judges passed is about to change, or has."""
        for gate in ("review_verification", "review", "verification"):
            if self.gates.get(gate) == "passed":
                self.gates[gate] = "pending"


class Flow:
    def __init__(self, run: Run) -> None:
        self.run, self.spec = run, run.spec
        self.actions: dict[str, Action[Any]] = {}
        self.due: dict[str, Action[Any]] = {}
        self.expendable: set[str] = set()
        """The steps that the run can go on without: those of strands and of `attempt`."""
        self.retained: set[str] = set()
        """The steps whose agents may be given another, and so stay open."""
        self.advice: str | None = None
        """What the lead should see to, in a workflow where the next move is its own."""
        self.loose_ends = ""
        """What the user should know if they cancel now."""
        self.lines: dict[str, list[str]] = {}
        """What to tell the user as each step is offered."""
        self.news: dict[str, str] = {}
        """What to tell the user once, whichever step comes next."""
        self.defaults: dict[str, tuple[Question, ...]] = {}
        """For each action, the questions before it whose defaults the user has taken."""
        self.strands: dict[str, Board] = {}
        self.ending: Ending | None = None
        # A strand shares all of the above, and has its own of these.
        self.key: str | None = None
        self.ticket: str | None = None
        self.board = Board()
        self.unsaid: list[str] = []
        self.accepted: tuple[Question, ...] = ()

    def id(self, *parts: str | int) -> str:
        return ".".join(map(str, (self.run.id, self.key, *parts) if self.key else (self.run.id, *parts)))

    def say(self, *lines: str) -> None:
        """Lines go out with the next step, or else with the ending."""
        self.unsaid += [f"[{self.key}] {text}" for text in lines] if self.key else lines

    def announce(self, name: str, *lines: str) -> None:
        self.news[self.id(name, "news")] = "\n".join(lines)

    def start[R](self, action: Action[R]) -> R | None:
        """The action's result, or None if it is still due."""
        if action.id not in self.actions:
            self.actions[action.id] = action
            self.defaults[action.id] = self.accepted
            if not isinstance(action, Effect):
                self.lines[action.id], self.unsaid = self.unsaid, []
        result = self.run.results.get(action.id)
        if result is None:
            if action.id in self.run.given_up:
                raise Stuck(self.run.given_up[action.id])
            if self.key:
                self.expendable.add(action.id)
            self.due[action.id] = action
            return None
        if result.decoded is None:
            result.decoded = msgspec.json.decode(result.event.value, type=action.returns)
        # One that edits files is looked at first, so that what the user does meanwhile is not taken for its work.
        if isinstance(action, Ask) and not action.writes and self.consult(action, result.decoded) is None:
            return None
        return cast(R, result.decoded)

    def consult(self, ask: Ask[Any], report: object) -> bool | None:
        """Put a report's questions to the user. Gives whether their defaults stand, or None until they answer."""
        questions: Sequence[Question] = getattr(report, "questions", ())
        if not questions:
            return True
        hold = put_to_user(ask, questions, self.key)
        is_new = hold.id not in self.actions
        if (agreed := self.start(hold)) is None and self.key:  # the other strands go on, so the run does not pause
            self.news[hold.id] = hold.reason
        if agreed and is_new:
            self.accepted = (*self.accepted, *questions)
        return agreed

    def do[R](self, action: Action[R]) -> R:
        result = self.start(action)
        if result is None:
            raise Waiting
        return result

    def remember[R](self, id: str, returns: type[R], compute: Callable[[], R]) -> R:
        """What `compute` gave the first time. It is for values that are too slow to work out in each replay."""
        return self.do(Remember(id=id, returns=returns, compute=compute))

    def all[R](self, *actions: Action[R]) -> list[R]:
        """Do several actions side by side."""
        for action in actions:
            self.start(action)
        return [self.do(action) for action in actions]

    def attempt[R](self, *actions: Action[R]) -> list[R | None]:
        """As `all`, but the run goes on without those that come to nothing, which give None."""
        self.expendable.update(action.id for action in actions)
        results = iter(self.all(*(action for action in actions if action.id not in self.run.given_up)))
        return [None if action.id in self.run.given_up else next(results) for action in actions]

    def strand[R](self, key: str, work: Callable[[Flow], R], ticket: str | None = None) -> R | None:
        """What `work` gives, or None while it waits. `key` goes into its steps' ids."""
        strand = copy.copy(self)
        strand.key, strand.ticket, strand.board, strand.unsaid = key, ticket, Board(), []
        self.strands[key] = strand.board
        try:
            return work(strand)
        except Waiting:
            return None

    def model(self, role: str, rank: int = 0) -> str | None:
        """The role's model in the settings. A higher rank moves on to the next one, if there is one."""
        models = self.spec.settings.models.get(role) or ("inherit",)
        chosen = models[min(rank, len(models) - 1)]
        return None if chosen == "inherit" or chosen in self.run.unavailable else chosen


Workflow = Callable[[Flow], Ending]


def replay(workflow: Workflow, run: Run) -> Flow:
    flow = Flow(run)
    try:
        flow.ending = workflow(flow)
    except Waiting:
        pass
    except Stuck as reason:
        flow.ending = Ending("failed", f"Not verified. {reason}", str(reason), *flow.board.so_far())
    if flow.ending:
        flow.ending = with_unasked(flow.ending, run)
    return flow
