"""`podium check` inside a run. This is the one part of the engine that runs project code."""

import time
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

import msgspec

from podium.engine import worktrees
from podium.engine.effects import gate_of
from podium.engine.journal import Journal
from podium.engine.live import Live, opened
from podium.gates import made
from podium.gates.gate import Gate
from podium.git.repo import Repo
from podium.model.checks import Assessment, Problem, Progress
from podium.model.errors import UserError
from podium.model.events import Began
from podium.model.locks import locked
from podium.model.run import run_of
from podium.model.settings import Settings
from podium.workflows.actions import SLOW_CHECK_SECONDS, Ask, RunChecks, Site, Step
lazy from podium.engine import set_up


class CheckOrder(msgspec.Struct, frozen=True, kw_only=True):
    """All that a step's checks need, so that they can run where the journal is not."""

    run: str
    root: str
    common: str
    settings: Settings
    site: Site
    on_base: bool = False
    setup: str | None = None
    adopt: bool = False
    """Whether new files are part of the work."""
    only_set_up: bool = False

    @classmethod
    def of(cls, live: Live, step: Step[Any]) -> Self:
        return cls(
            run=live.run.id,
            root=str(live.repo.root),
            common=str(live.repo.common),
            settings=live.run.spec.settings,
            site=step.site,
            on_base=isinstance(step, RunChecks) and step.on_base,
            setup=step.setup if isinstance(step, RunChecks) else None,
            adopt=isinstance(step, Ask) and step.writes,
        )

    @property
    def project(self) -> Repo:
        return Repo(Path(self.root), Path(self.common))

    @property
    def gate(self) -> Gate:
        return gate_of(self.site, self.project, self.run, self.settings)

    def carry_out(self, progress: Progress) -> Assessment:
        with made.recording(self.gate.store, afresh=self.on_base and self.site.isolated):
            return self._check_base(progress) if self.on_base else self._check(progress)

    def _check(self, progress: Progress) -> Assessment:
        gate, last = self.gate, self.site.last
        if self.site.isolated and (trouble := set_up.refresh(gate, self.project, last, progress)):
            return Assessment("failed", last.tree, "", problems=(Problem("setup", trouble),))
        if self.only_set_up:
            return Assessment("passed", last.tree, "")
        return gate.check(last, adopt=self.adopt, progress=progress)

    def _check_base(self, progress: Progress) -> Assessment:
        gate, site = self.gate, self.site
        if site.isolated:
            trouble = set_up.first(gate, self.project, progress)
        else:
            trouble = gate.set_up(self.setup, progress) if self.setup else None
        if trouble:
            return Assessment("unverified", site.base.tree, "", doubts=(Problem("setup", trouble),))
        if site.last.tree != site.base.tree:  # the checkout holds an earlier run's work
            gate.baseline.check_elsewhere(gate.baseline.in_turn, progress)
        return gate.baseline.check_shared(progress) if site.isolated else gate.baseline.check(progress)


def run_order(path: Path) -> Assessment:
    """Carry out the order in this file, and leave the assessment beside it."""
    try:
        order = msgspec.json.decode(path.read_bytes(), type=CheckOrder)
    except msgspec.DecodeError as error:
        raise UserError(f"{path} is not an order of Podium's: {error}.") from None
    found = order.carry_out(lambda _: None)
    result_of(path).write_bytes(msgspec.json.encode(found))
    return found


def result_of(order: Path) -> Path:
    return order.with_suffix(".result")


def step_at_work(repo: Repo) -> str | None:
    """An agent's step in this directory, whose base a plain `podium check` should be set against."""
    own = worktrees.run_at(repo.root)
    for id in [own] if own else Journal(repo.home).runs(repo.root, live=True):
        with opened(repo, id) as live:
            for step in live.steps():
                if isinstance(step, Ask) and "assessment" in step.context and step.site.directory == str(repo.root):
                    return step.id
    return None


def run_step(repo: Repo, id: str, progress: Progress) -> tuple[dict[str, Assessment], bool]:
    """Check for a step. Gives each step's assessment (none if it is over) and whether they were filed as results."""
    with opened(repo, run_of(id)) as live:
        step = live.step(id)
    if step is None:
        return {}, False
    if not isinstance(step, RunChecks):
        return {id: CheckOrder.of(live, step).carry_out(progress)}, False
    return _run_in_a_row(live, step, progress), True


def _run_in_a_row(live: Live, first: RunChecks, progress: Progress) -> dict[str, Assessment]:
    """File a step's result, and go on while all that follows is another check, which spares the lead a request each."""
    deadline, found = time.monotonic() + SLOW_CHECK_SECONDS, {}
    with ExitStack() as locks:
        locks.enter_context(locked(live.lock_of(first.id)))
        with opened(live.repo, live.run.id) as live:
            if step := first if live.step(first.id) else None:
                live.append(Began(first.id, locked=True))
        while step:
            found[step.id] = CheckOrder.of(live, step).carry_out(progress)
            with opened(live.repo, live.run.id) as live:
                if step := _file(live, step, found[step.id], deadline - time.monotonic()):
                    # It came due under the run's lock, so nobody else holds its own.
                    locks.enter_context(locked(live.lock_of(step.id)))
                    live.append(Began(step.id, locked=True))
    return found


def _file(live: Live, step: RunChecks, found: Assessment, seconds: float) -> RunChecks | None:
    """Gives the step that came due by it, if that is one check and should end within `seconds`."""
    if not live.step(step.id):
        return None
    known = {one.id for one in live.steps()}
    live.record(step.id, found)
    live.advance()
    match [one for one in live.steps() if one.id not in known]:
        # A base's check comes with set-up, whose length is unknown.
        case [RunChecks(on_base=False) as following] if live.status == "running":
            return following if following.expected_seconds < seconds else None
    return None
