"""What a host should start now, and what to tell the user."""

from dataclasses import dataclass
from typing import Any

from podium.engine.live import Live
from podium.workflows.actions import Ask, Step

HOW_TO_GO_ON = "Go on with `/podium resume` (add your answer after it), or stop with `/podium cancel`."


@dataclass(frozen=True)
class Offer:
    status: str
    reason: str | None
    say: str
    steps: list[Step[Any]]
    """Due and not yet started."""
    waiting: list[Step[Any]]


def offer(live: Live) -> Offer:
    live.advance()
    run = live.run
    if run.ending:
        return Offer(run.ending.status, run.ending.reason, run.ending.summary, [], [])
    waiting = [step for step in live.steps() if step.id in run.attempts]
    if reason := live.pause_reason:
        return Offer("paused", reason, f"Podium run {run.id} is paused. {reason}\n{HOW_TO_GO_ON}", [], waiting)
    steps = [step for step in live.steps() if step.id not in run.attempts]
    if run.mode == "sequential":
        agents = [step for step in waiting + steps if isinstance(step, Ask)]
        steps = [step for step in steps if not isinstance(step, Ask) or step is agents[0]]
    lines = [*unheard(live).values(), *(text for step in steps for text in _lines(live, step))]
    return Offer("running", None, "\n".join(lines), steps, waiting)


def unheard(live: Live) -> dict[str, str]:
    return {id: text for id, text in live.flow.news.items() if id not in live.run.announced}


def _lines(live: Live, step: Step[Any]) -> list[str]:
    if reason := live.run.last_loss.get(step.id):
        return [f"{step.title} again: {reason}."]
    return live.flow.lines[step.id]
