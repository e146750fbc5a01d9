"""A step as an executor sees it: data that can travel, and the function that does the work."""

import os
import shlex
import sysconfig
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import Struct

from podium.engine.checking import Order, result_of
from podium.gates import output, process
from podium.model.checks import Assessment
from podium.model.events import Conversed, Spent
from podium.model.places import PLUGIN_ROOT

POLL_SECONDS = 0.05
STOPPED = "stopped"
CHECK = "<podium-check-command>"
"""Stands for that command in a brief, since only the machine that does the step can spell it."""

Note = Conversed | Spent


class Part(Struct, frozen=True, kw_only=True):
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
    max_cost: float | None
    is_metered: bool
    """Whether a budget needs to hear of its spending before it ends."""


class Job(Struct, frozen=True):
    step: str
    order: Order
    part: Part | None = None
    """None for a check."""


class Failure(Struct, frozen=True):
    reason: str
    code: str = ""
    """The client's name for an API error, or STOPPED."""
    resets_at: float | None = None


class Outcome(Struct, frozen=True, kw_only=True):
    message: str = ""
    assessment: Assessment | None = None
    failure: Failure | None = None
    denied: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


class Wire(NamedTuple):
    """Between a job at work and the run's driver."""

    send: Callable[[Note], object]
    is_cut: Callable[[], bool]


CUT_SHORT = Outcome(failure=Failure("it was stopped", STOPPED))


def perform(job: Job, wire: Wire) -> Outcome:
    if wire.is_cut():
        return CUT_SHORT
    order = job.order.project.run_folder(job.order.run) / f"{job.step}.order"
    order.parent.mkdir(parents=True, exist_ok=True)
    order.write_bytes(msgspec.json.encode(job.order))
    command = [*program(), "check", "--order", str(order)]
    if job.part:
        from podium.hosts.headless import agent

        return agent.play(job, job.part, command, wire)
    return _check(job, order, shlex.join(command), wire)


def program() -> list[str]:
    """This very Podium. A package has its dependencies already, and needs no pinned environment."""
    script = Path(sysconfig.get_path("scripts"), "podium")
    is_package = PLUGIN_ROOT.name == "podium_plugin" and script.exists()
    return [str(script)] if is_package else ["sh", str(PLUGIN_ROOT / "scripts" / "podium")]


def _check(job: Job, order: Path, command: str, wire: Wire) -> Outcome:
    """In a process of its own, so that it can be stopped."""
    result, log = result_of(order), order.with_suffix(".log")
    result.unlink(missing_ok=True)
    with process.started(command, Path(job.order.site.directory), os.environ, log) as checking:
        while checking.poll() is None:
            if wire.is_cut():
                return CUT_SHORT
            time.sleep(POLL_SECONDS)
    if result.exists():
        return Outcome(assessment=msgspec.json.decode(result.read_bytes(), type=Assessment))
    return Outcome(failure=Failure(output.ending(log.read_text(errors="replace"), 1) or "its process was stopped"))
