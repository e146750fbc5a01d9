"""Where a run stands, in a few lines."""

import time

from podium.engine.live import Live
from podium.engine.offer import offer
from podium.engine.start import is_attended
from podium.model.text import duration, line


def describe(live: Live) -> str:
    run, due, board = live.run, offer(live), live.flow.board
    lines = [f"Run {run.id} is {due.status}: /{run.spec.command} {line(run.spec.task, 100)}"]
    if due.status != "running":
        return "\n".join([*lines, due.say])
    lines.append(f"Phase {board.phase}, iteration {board.iteration}, {run.mode} mode ({run.mode_reason})")
    lines += [f"  {step.title} ({duration(time.time() - run.attempts[step.id].at)} so far)" for step in due.waiting]
    lines += [f"  {step.title} (not started)" for step in due.steps]
    if run.owner and not is_attended(run):
        lines.append("Interrupted: its session is gone. Take it over with `/podium resume`, or use `/podium cancel`.")
    return "\n".join(lines)
