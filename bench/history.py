"""What `podium next` costs in a long backlog. One ticket is really built, and its events are copied for the others."""

import os
import resource
from pathlib import Path

import msgspec

from podium.demo import client
from podium.engine.journal import Journal
from podium.model.events import AnyEvent
from podium.model.places import PLUGIN_ROOT
from rig import head, median_ms, row, staged
from support.backlog import loid, module, play_to, start, ticket
from support.driver import Driver
from support.project import Project

TICKETS, UNDER_WAY, TIMES = 200, 4, 21


def measure(name: str, root: Path) -> None:
    before = _cpu_seconds()
    wall = median_ms(["sh", PLUGIN_ROOT / "scripts/podium", "next"], root, os.environ, times=TIMES)
    cpu = (_cpu_seconds() - before) / TIMES * 1000
    row(f"`podium next`, {TICKETS} tickets, {name}", f"{wall:.0f} ms ({cpu:.0f} ms of CPU)", "300 ms")


def _cpu_seconds() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def land_first(driver: Driver) -> None:
    """It takes two attempts. All the others depend on it."""
    detail = "Some detail. " * 40
    tickets = [ticket(f"t{n}", *["t0"][:n], files=[f"t{n}.py"], description=detail) for n in range(TICKETS)]
    start(driver, *tickets)
    implement = loid(t0=[module("t0") | {"t0.py": "NAME = ''\n"}, module("t0")])
    driver.do(play_to(driver, "r1.t0.review.2", implement=implement))


def copy_history(project: Project) -> int:
    """Gives the number of events in all."""
    journal = Journal(project.repo.home)
    run = journal.load("r1")
    first = [body for body in map(msgspec.json.encode, run.events) if b"r1.t0." in body]
    for n in range(1 + UNDER_WAY, TICKETS):
        for body in first:
            journal.append(run, msgspec.json.decode(body.replace(b"r1.t0.", b"r1.t%d." % n), type=AnyEvent))
    return len(run.events)


def history() -> None:
    with staged() as stage:
        project, driver, env = stage.project, Driver(stage.project.root), client.environment(stage.model, stage.home)
        os.environ.clear()
        os.environ.update(env)
        land_first(driver)
        measure(f"{TICKETS - 1 - UNDER_WAY} waiting", project.root)
        events = copy_history(project)
        assert len(driver.json("next")["dispatch"]) == UNDER_WAY
        measure(f"{TICKETS - UNDER_WAY} landed ({events:,} events)", project.root)


if __name__ == "__main__":
    head("measure", "result", "target")
    history()
