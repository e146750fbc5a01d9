"""Where a run stands, in a few lines."""

import time
from collections import Counter

from podium.engine.live import Live
from podium.engine.offer import offer
from podium.engine.start import is_attended
from podium.model.text import duration, line


def describe(live: Live) -> str:
    run, due, board = live.run, offer(live), live.flow.board
    lines = [f"Run {run.id} is {due.status}: /{run.spec.command} {line(run.spec.task, 100)}"]
    if due.status != "running":
        return "\n".join([*lines, due.say])
    if strands := Counter(strand.phase for strand in live.flow.strands.values()):
        lines.append(", ".join(f"{phase}: {number}" for phase, number in strands.items()))
    else:
        lines.append(f"Phase {board.phase}, iteration {board.iteration}, {run.mode} mode ({run.mode_reason})")
    for step in (*due.waiting, *due.steps):
        attempt = run.attempts.get(step.id)
        since = f"{duration(time.time() - attempt.at)} so far" if attempt else "not started"
        lines.append(f"  {f'{line(step.ticket, 40)}: ' if step.ticket else ''}{step.title} ({since})")
    if run.owner and not is_attended(run):
        lines.append("Interrupted: its session is gone. Take it over with `/podium resume`, or use `/podium cancel`.")
    return "\n".join(lines)
