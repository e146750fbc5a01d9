"""The text of the state file: YAML for `grep`, then a log for `tail -f`."""

import json
import time

from podium.model import events as e
from podium.model.run import Run
from podium.model.text import line
from podium.workflows.flow import Flow

GROUP = "review_verification"
JUDGES = {"review": "Lawliet", "verification": "Alphonse"}
GATES = ("exploration", "planning", "implementation", GROUP, *JUDGES)
# A fixed size keeps the log in place, so `tail -f` sees nothing but new lines.
FRONT_MATTER_BYTES = 3072


def front_matter(flow: Flow, status: str) -> bytes:
    run, board = flow.run, flow.board
    gates = {name: board.gates.get(name, "pending") for name in GATES}
    times = {name: _span(run, board.steps.get(name)) for name in JUDGES}
    lines = [
        "---",
        f"run: {_quote(run.id)}",
        f"rev: {len(run.events)}",
        f"status: {_quote(status)}",
        f"task: {_quote(run.spec.task)}",
        f"mode: {_quote(run.mode)}",
        f"mode_reason: {_quote(run.mode_reason)}",
        f"team_available: {json.dumps(run.spec.team_available)}",
        f"current_phase: {_quote('complete' if run.ending else board.phase)}",
        f"iteration: {board.iteration}",
        f"max_iterations: {run.spec.settings.max_iterations}",
        f"started_at: {_time(run.began)}",
        "parallel_groups:",
        f"  {GROUP}:",
        f"    status: {_quote(gates[GROUP])}",
        f"    started_at: {_time(min((span[0] for span in times.values() if span), default=None))}",
    ]
    for name, agent in JUDGES.items():
        span = times[name]
        lines += [f"    {name}:", f"      status: {_quote(gates[name])}", f"      agent: {_quote(agent)}"]
        lines.append(f"      timestamp: {_time(span[-1] if span else None)}")
    lines.append("gates:")
    for name in GATES:
        lines += [f"  {name}:", f"    status: {_quote(gates[name])}"]
    lines.append('# To override the review or the verification while they are under way, set "passed" or "failed".')
    head, tail = "\n".join([*lines, ""]).encode(), b"---\n"
    # Short lines, because `grep -A20` reaches into them.
    room = FRONT_MATTER_BYTES - len(head) - len(tail)
    return head + ((b" " * 78 + b"\n") * (room // 79) + b"\n".rjust(room % 79)[: room % 79]) + tail


def log(run: Run) -> bytes:
    steps = {event.step for event in run.events if isinstance(event, e.Began)} | run.announced.keys()
    entries = ((event, _entry(event, steps)) for event in run.events)
    text = "".join(f"- {time.strftime('%H:%M:%S', time.localtime(x.at))} {line(t, 500)}\n" for x, t in entries if t)
    return f"# Podium run {run.id}\n{text}".encode()


def _entry(event: e.AnyEvent, steps: set[str]) -> str | None:
    match event:
        case e.Started(spec):
            return f"started in {spec.mode} mode: {spec.mode_reason}"
        case e.Began(step):
            return f"{step} started"
        case e.Reported(step) if step in steps:
            return f"{step} finished"
        case e.Rejected(step, reason):
            return f"{step} was asked to correct its report: {reason}"
        case e.Lost(step, reason):
            return f"{step} was lost: {reason}"
        case e.Overridden(step, passed):
            return f"{step} was overridden by the user: {'passed' if passed else 'failed'}"
        case e.Told(text):
            return f"the user added: {text}"
        case e.FellBack(reason):
            return f"fell back to sequential mode: {reason}"
        case e.Paused(reason):
            return f"paused: {reason}"
        case e.Resumed():
            return "resumed"
        case e.Ended(ending):
            return f"ended {ending.status}" + (f": {ending.reason}" if ending.reason else "")
    return None


def _span(run: Run, step: str | None) -> tuple[float, ...]:
    """When the step began and, if it has, when it ended."""
    if result := run.results.get(step or ""):
        return result.began, result.event.at
    moment = run.overrides.get(step or "") or run.attempts.get(step or "")
    return (moment.at,) if moment else ()


def _quote(text: str) -> str:
    quoted = json.dumps(line(text), ensure_ascii=False)
    # The guide greps for these two without an anchor, so a task must not match.
    return quoted.replace("gates:", r"gates\x3a").replace("groups:", r"groups\x3a")


def _time(moment: float | None) -> str:
    return time.strftime('"%Y-%m-%dT%H:%M:%SZ"', time.gmtime(moment)) if moment else "null"
