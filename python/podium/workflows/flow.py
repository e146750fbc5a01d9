"""Workflows are ordinary functions, replayed from the top against the journal.

`flow.do(action)` gives the action's recorded result. If there is none yet, the action is due and the replay stops
there. So a workflow holds no state, does no I/O, and must ask for the same actions whenever it is given the same
results.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, Literal, TypeVar, cast

import msgspec

from podium.model.events import Ending
from podium.model.run import Run
from podium.workflows.actions import Action, Effect

R = TypeVar("R")
GateStatus = Literal["pending", "in_progress", "passed", "failed", "skipped"]


class Waiting(Exception):
    """The replay has reached an action with no result."""


class Board:
    """Where a run stands, for the state file."""

    def __init__(self) -> None:
        self.phase = "exploration"
        self.iteration = 1
        self.gates: dict[str, GateStatus] = {}
        self.steps: dict[str, str] = {}
        """The latest step behind each gate that the user may override."""

    def enter(self, phase: str) -> None:
        self.phase = phase
        self.gates[phase] = "in_progress"


class Flow:
    def __init__(self, run: Run) -> None:
        self.run, self.spec = run, run.spec
        self.board = Board()
        self.actions: dict[str, Action[Any]] = {}
        self.due: dict[str, Action[Any]] = {}
        self.lines: dict[str, list[str]] = {}
        """What to tell the user as each step is offered."""
        self.unsaid: list[str] = []
        self.ending: Ending | None = None

    def id(self, *parts: str | int | None) -> str:
        return ".".join(str(part) for part in (self.run.id, *parts) if part is not None)

    def say(self, *lines: str) -> None:
        """Lines go out with the next step, or else with the ending."""
        self.unsaid += lines

    def start(self, action: Action[R]) -> R | None:
        """The action's result, or None if it is still due."""
        if action.id not in self.actions:
            self.actions[action.id] = action
            if not isinstance(action, Effect):
                self.lines[action.id], self.unsaid = self.unsaid, []
        result = self.run.results.get(action.id)
        if result is None:
            self.due[action.id] = action
            return None
        if result.decoded is None:
            result.decoded = msgspec.json.decode(result.event.value, type=action.returns)
        return cast(R, result.decoded)

    def do(self, action: Action[R]) -> R:
        result = self.start(action)
        if result is None:
            raise Waiting
        return result

    def all(self, *actions: Action[R]) -> list[R]:
        """Do several actions side by side."""
        for action in actions:
            self.start(action)
        return [self.do(action) for action in actions]

    def model(self, role: str, rank: int = 0) -> str | None:
        """The role's model in the settings. A higher rank moves on to the next one, if there is one."""
        models = self.spec.settings.models.get(role) or ("inherit",)
        chosen = models[min(rank, len(models) - 1)]
        return None if chosen == "inherit" else chosen


Workflow = Callable[[Flow], Ending]


def replay(workflow: Workflow, run: Run) -> Flow:
    flow = Flow(run)
    with suppress(Waiting):
        flow.ending = workflow(flow)
    return flow
