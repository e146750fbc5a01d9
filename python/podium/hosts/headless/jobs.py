"""A step as an executor sees it: data that can travel, and the function that does the work."""

import os
import shlex
import sysconfig
import time
from collections.abc import Callable
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from podium.engine import set_up
from podium.engine.checking import CheckOrder, result_of
from podium.gates import output, process
from podium.model.checks import Assessment
from podium.model.events import Conversed, Delayed, Spent
from podium.model.places import PLUGIN_ROOT, SCRIPT
lazy from podium.hosts.headless import sitting

POLL_SECONDS = 0.05
CHECK = "<podium-check-command>"
"""Stands for that command in a brief, since only the machine that does the step can spell it."""

Note = Conversed | Delayed | Spent


class AgentJob(Struct, frozen=True, kw_only=True):
    """An agent's share of a job."""

    role: str
    definition: str
    """The name of its file in `agents/`."""
    model: str | None
    brief: str
    sequel: str
    """What has happened since it was last at work on this step."""
    session: str | None
    """The conversation to go on with, if this machine has it."""
    may_check: bool
    rules: dict[str, list[str]]
    """Permission rules, by their decision."""
    permission_mode: str
    untrusted: bool
    is_metered: bool
    """Whether a budget needs to hear of its spending before it ends."""


class Job(Struct, frozen=True):
    step: str
    order: CheckOrder
    agent: AgentJob | None = None
    """None for a check."""


class Failure(Struct, frozen=True):
    reason: str
    cause: Literal["stop", "outage", "machine", "step"]
    """What is wrong with the machine or the account would fail every ticket, and must not park them all."""
    resets_at: float | None = None


class Outcome(Struct, frozen=True, kw_only=True):
    message: str = ""
    assessment: Assessment | None = None
    failure: Failure | None = None
    denied: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    rescued: tuple[str, ...] = ()
    """Copies of files that an agent left outside git, on another machine."""


class Wire(NamedTuple):
    """Between a job at work and the run's driver."""

    send: Callable[[Note], object]
    is_stopped: Callable[[], bool]


STOPPED = Outcome(failure=Failure("it was stopped", "stop"))


def perform(job: Job, wire: Wire) -> Outcome:
    order, agent = job.order, job.agent
    if wire.is_stopped():
        return STOPPED
    if not agent:
        return _check(job.step, order, wire)
    if order.site.isolated and set_up.is_lacking(order.gate):
        done = _check(job.step, replace(order, only_set_up=True), wire)
        if not done.assessment:
            return done
        for problem in done.assessment.problems:
            if order.site.last.tree == order.site.base.tree:
                return Outcome(failure=Failure(problem.detail, "machine"))
            agent = replace(agent, sequel=f"{agent.sequel}\nThis checkout lacks its dependencies. {problem.detail}")
    return sitting.play(job, agent, _command(_written(job.step, order)), wire)


def _written(step: str, order: CheckOrder) -> Path:
    path = order.project.run_folder(order.run) / f"{step}.order"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(msgspec.json.encode(order))
    return path


def _command(order: Path) -> list[str]:
    """It runs this very Podium. A package has its dependencies already, and needs no pinned environment."""
    script = Path(sysconfig.get_path("scripts"), "podium")
    is_package = PLUGIN_ROOT.name == "podium_plugin" and script.exists()
    program = [str(script)] if is_package else ["sh", str(SCRIPT)]
    return [*program, "check", "--order", str(order)]


def _check(step: str, order: CheckOrder, wire: Wire) -> Outcome:
    """In a process of its own, so that it can be stopped."""
    path = _written(step, order)
    result, log = result_of(path), path.with_suffix(".log")
    result.unlink(missing_ok=True)
    with process.started(shlex.join(_command(path)), Path(order.site.directory), os.environ, log) as checking:
        while checking.poll() is None:
            if wire.is_stopped():
                return STOPPED
            time.sleep(POLL_SECONDS)
    if result.exists():
        return Outcome(assessment=msgspec.json.decode(result.read_bytes(), type=Assessment))
    if checking.returncode in (1, 2):  # Podium has said why
        return Outcome(failure=Failure(output.ending(log.read_text(errors="replace"), 1), "machine"))
    return Outcome(failure=Failure("its process was killed", "step"))
