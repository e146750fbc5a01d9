"""`podium check` inside a run. This is the one part of the engine that runs project code."""

from typing import Any

from podium.engine import worktrees
from podium.engine.effects import gate_of
from podium.engine.journal import Journal
from podium.engine.live import opened
from podium.gates import made
from podium.gates.gate import Gate
from podium.git.repo import Repo
from podium.model.checks import Assessment, Problem, Progress
from podium.model.events import Began
from podium.model.locks import locked
from podium.model.run import run_of
from podium.workflows.actions import Ask, RunChecks, Step


def step_at_work(repo: Repo) -> str | None:
    """An agent's step in this directory, whose base a plain `podium check` should be set against."""
    own = worktrees.run_at(repo.root)
    for id in [own] if own else Journal(repo.home).runs(repo.root, live=True):
        with opened(repo, id) as live:
            for step in live.steps():
                if isinstance(step, Ask) and "assessment" in step.context and step.site.directory == str(repo.root):
                    return step.id
    return None


def run_step(repo: Repo, id: str, progress: Progress) -> tuple[Assessment | None, bool]:
    """Check for a step. Gives the assessment (None if the step is over) and whether it was filed as the result."""
    with opened(repo, run_of(id)) as live:
        step = live.step(id)
    if step is None:
        return None, False
    gate = gate_of(step.site, repo, live.run)
    if not isinstance(step, RunChecks):
        with made.recording(gate.store):
            return _carry_out(step, gate, live.repo, progress), False
    with locked(repo.run_folder(run_of(id)) / f"{id}.lock"):
        with opened(repo, run_of(id)) as live:
            if not live.step(id):
                return None, False
            live.append(Began(id, locked=True))
        with made.recording(gate.store, afresh=step.on_base and step.site.isolated):
            found = _carry_out(step, gate, live.repo, progress)
        with opened(repo, run_of(id)) as live:
            if live.step(id):
                live.record(id, found)
    return found, True


def _carry_out(step: Step[Any], gate: Gate, project: Repo, progress: Progress) -> Assessment:
    from podium.engine import set_up

    site = step.site
    if not (isinstance(step, RunChecks) and step.on_base):
        if site.isolated and (trouble := set_up.refresh(gate, project, site.last, progress)):
            return Assessment("failed", site.last.tree, "", problems=(Problem("setup", trouble),))
        return gate.check(site.last, adopt=isinstance(step, Ask) and step.writes, progress=progress)
    if site.isolated:
        trouble = set_up.first(gate, project, progress)
    else:
        trouble = gate.set_up(step.setup, progress) if step.setup else None
    if trouble:
        return Assessment("unverified", site.base.tree, "", doubts=(Problem("setup", trouble),))
    if site.last.tree != site.base.tree:  # the checkout holds an earlier run's work
        gate.baseline.check_elsewhere(gate.baseline.in_turn, progress)
    return gate.baseline.check_shared(progress) if site.isolated else gate.baseline.check(progress)
