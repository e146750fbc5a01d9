"""Where a run stands, in a few lines."""

import time
from collections import Counter

from podium.engine.live import Live
from podium.engine.offer import offer
from podium.engine.start import is_attended
from podium.model.text import duration, line, some

_AT_REST = ("waiting", "landed", "parked")
_HELD_SHOWN = 10


def describe(live: Live) -> str:
    run, due, board = live.run, offer(live), live.flow.board
    verb = "has" if due.status == "failed" else "is"
    lines = [f"Run {run.id} {verb} {due.status}: /{run.spec.command} {line(run.spec.task, 100)}"]
    if due.status != "running":
        return "\n".join([*lines, due.say])
    if strands := Counter(s.phase if s.phase in _AT_REST else "under way" for s in live.flow.strands.values()):
        lines.append("Tickets: " + ", ".join(f"{number} {state}" for state, number in strands.items()))
    else:
        lines.append(f"Phase {board.phase}, iteration {board.iteration}, {run.mode} mode ({run.mode_reason})")
    for step in (*due.waiting, *due.steps):
        attempt = run.attempts.get(step.id)
        since = f"{duration(time.time() - attempt.at)} so far" if attempt else "not started"
        lines.append(f"  {f'{line(step.ticket, 40)}: ' if step.ticket else ''}{step.title} ({since})")
    held = [f"{key}: waits for {some(s.waits_for)}" for key, s in live.flow.strands.items() if s.waits_for]
    lines += [f"  {text}" for text in held[:_HELD_SHOWN]]
    if run.owner and not is_attended(run):
        lines.append("Interrupted: its session is gone. Take it over with `/podium resume`, or use `/podium cancel`.")
    return "\n".join(lines)
