"""What a host should start now, and what to tell the user."""

from typing import Any

from msgspec import Struct

from podium.engine.live import Live
from podium.model.events import Announced
from podium.model.text import line
from podium.workflows.actions import Ask, Step


class Offer(Struct, frozen=True):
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
        # Only a question that the user has been shown can be answered.
        if shown := tuple(hold.id for hold in live.holds() if hold.reason in reason and hold.id not in run.announced):
            live.append(Announced(shown))
        say = f"Podium run {run.id} is paused. {reason}\n{how_to_go_on(live)}"
        return Offer("paused", reason, say, [], waiting)
    steps = [step for step in live.steps() if step.id not in run.attempts]
    if run.mode == "sequential":
        agents = [step for step in waiting + steps if isinstance(step, Ask)]
        steps = [step for step in steps if not isinstance(step, Ask) or step is agents[0]]
    lines = [*unheard(live).values(), *(text for step in steps for text in lines_of(live, step))]
    return Offer("running", None, "\n".join(lines), steps, waiting)


def how_to_go_on(live: Live) -> str:
    if not live.run.is_leadless:
        return "Go on with `/podium resume` (add your answer after it), or stop with `/podium cancel`."
    is_asked = not live.run.paused and any(hold.wants != "a resume" for hold in live.holds())
    answer = "Answer with: echo 'your words' | podium tell\n" if is_asked else ""
    return f"{answer}Go on with `podium resume {live.run.id}`, or stop with `podium cancel`."


def unheard(live: Live) -> dict[str, str]:
    return {id: text for id, text in live.flow.news.items() if id not in live.run.announced}


def lines_of(live: Live, step: Step[Any]) -> list[str]:
    if reason := live.run.last_loss.get(step.id):
        return [f"{f'[{line(step.ticket, 40)}] ' if step.ticket else ''}{step.title} again: {reason}."]
    return live.flow.lines[step.id]
