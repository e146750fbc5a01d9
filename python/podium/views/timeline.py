"""Who worked when, from a run's events."""

import time
from collections.abc import Mapping

from msgspec import Struct

from podium.model import events as e
from podium.model.roles import NAMED
from podium.model.run import Run
from podium.workflows.costs import by_model

_AGENTS = {kind: role.capitalize() for kind, role in NAMED.items()} | {"route": "router"}


class Span(Struct, frozen=True, kw_only=True):
    """One attempt at a step."""

    step: str
    kind: str
    agent: str
    ticket: str | None
    start: float
    end: float
    """In seconds from the run's start."""
    outcome: str
    tokens: dict[str, e.Tokens]
    """By model. Those of all a step's attempts are on its last."""


def elapsed(run: Run) -> float:
    return round((run.ended or time.time()) - run.began, 3)


def spans(run: Run, agents: Mapping[str, str]) -> tuple[Span, ...]:
    began: dict[str, e.Began] = {}
    attempts: list[tuple[e.Began, float, str]] = []
    for event in run.events:
        match event:
            case e.Began(step):
                began[step] = event
            case e.Reported(step) | e.Lost(step) | e.Overridden(step) if step in began:
                attempts.append((began.pop(step), event.at, type(event).__name__.lower()))
            case e.Reported(step) if step in run.announced:
                # Its report was filed for it, and nothing says when it began.
                attempts.append((e.Began(step, at=event.at), event.at, "reported"))
    attempts += [(event, run.began + elapsed(run), "unfinished") for event in began.values()]
    attempts.sort(key=lambda attempt: attempt[0].at)
    last = {first.step: first for first, _, _ in attempts}

    def span(first: e.Began, end: float, outcome: str) -> Span:
        *keys, kind, _ = first.step.split(".")[1:]
        key = keys[0] if keys else None
        return Span(
            step=first.step,
            kind="check" if first.locked else kind,
            agent="checks" if first.locked else agents.get(first.step) or _AGENTS.get(kind) or key or kind,
            ticket=key if run.spec.workflow == "backlog" else None,
            start=round(first.at - run.began, 3),
            end=round(end - run.began, 3),
            outcome=outcome,
            tokens=by_model(run, first.step) if last[first.step] is first else {},
        )

    return tuple(span(*attempt) for attempt in attempts)
