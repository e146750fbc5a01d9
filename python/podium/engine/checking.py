"""`podium check` inside a run. This is the one part of the engine that runs project code."""

from collections.abc import Callable
from pathlib import Path

from podium.engine import worktrees
from podium.engine.effects import gate_of
from podium.engine.journal import Journal
from podium.engine.live import folder_of, opened
from podium.engine.locks import locked
from podium.gates import made
from podium.gates.gate import Gate
from podium.git import linked
from podium.git.repo import Repo
from podium.model.checks import Assessment, Problem
from podium.model.events import Began
from podium.model.run import run_of
from podium.workflows.actions import Ask, RunChecks

Progress = Callable[[str], None]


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
            return gate.check(step.site.last, adopt=isinstance(step, Ask) and step.writes, progress=progress), False
    with locked(folder_of(repo, run_of(id)) / f"{id}.lock"):
        with opened(repo, run_of(id)) as live:
            if not live.step(id):
                return None, False
            live.append(Began(id, locked=True))
        with made.recording(gate.store, afresh=step.on_base and step.site.isolated):
            found = _carry_out(step, gate, live.repo.root, progress)
        with opened(repo, run_of(id)) as live:
            if live.step(id):
                live.record(id, found)
    return found, True


def _carry_out(step: RunChecks, gate: Gate, project: Path, progress: Progress) -> Assessment:
    if not step.on_base:
        return gate.check(step.site.last, adopt=False, progress=progress)
    if step.site.isolated:
        from podium.gates.provision import provision

        linked.smudge(gate.repo)
        trouble = provision(gate.repo.root, project, gate.settings, progress)
    else:
        trouble = gate.set_up(step.setup, progress) if step.setup else None
    if trouble:
        return Assessment("unverified", step.site.base.tree, "", doubts=(Problem("setup", trouble),))
    return gate.check_shared_base(progress) if step.site.isolated else gate.check_base(progress)
