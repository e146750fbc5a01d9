"""The engine's own work. Each effect is safe to repeat, since a crash can come between doing it and recording it."""

import re
from functools import singledispatch
from importlib import import_module
from pathlib import Path
from typing import Any

from podium.engine import deep_dive_file, saved_checks
from podium.engine.digest import digest
from podium.gates import made, written
from podium.gates.gate import Gate
from podium.git import aside, diff, snapshot
from podium.git.names import is_secret_like, readable
from podium.git.repo import Repo
from podium.model.places import REPORT_FILE
from podium.model.run import Run
from podium.model.settings import Settings
from podium.model.snapshot import Snapshot
from podium.workflows import actions as a

MARKER = re.compile(r"(?m)^(?:<{7}|>{7}) ")


def gate_of(site: a.Site, repo: Repo, run: str, settings: Settings) -> Gate:
    checkout = Repo(Path(site.directory), repo.common)
    return Gate(
        checkout,
        run,
        site.checks,
        settings,
        is_own=site.isolated,
        base=site.base,
        mentions=site.mentions,
        final=site.final,
        needs_base=site.needs_base,
    )


_REGISTERED_BY = {
    "podium.workflows.actions": __name__,
    "podium.workflows.worktree_actions": "podium.engine.worktree_effects",
    "podium.workflows.squad_actions": "podium.engine.squad_effects",
    "podium.workflows.arena_actions": "podium.engine.arena_effects",
}
"""A hook loads only those that its run needs."""


def carry_out(effect: a.Effect[Any], repo: Repo, run: Run) -> object:
    import_module(_REGISTERED_BY[type(effect).__module__])
    return perform(effect, repo, run)


@singledispatch
def perform(effect: a.Effect[Any], repo: Repo, run: Run) -> object:
    raise NotImplementedError(type(effect).__name__)


@perform.register
def _take_stock(effect: a.TakeStock, repo: Repo, run: Run) -> a.Survey:
    taken = snapshot.take(repo, adopt=effect.adopt)
    keep(repo, taken, effect)
    is_dirty = bool(taken.head and diff.changed(repo, taken.head, taken.tree))
    return a.Survey(taken, digest(repo, taken, run.spec.checks), is_dirty)


@perform.register(a.Remember)
def _remember(effect: a.Remember[Any], repo: Repo, run: Run) -> object:
    return effect.compute()


@perform.register
def _observe(effect: a.Observe, repo: Repo, run: Run) -> a.Observation:
    site, gate = effect.site, gate_of(effect.site, repo, run.id, run.spec.settings)
    if site.isolated and effect.adopt and not effect.wary:
        claim_outputs(gate)
    taken = gate.snapshot(site.last, adopt=effect.adopt, wary=effect.wary)
    if taken.tree != site.last.tree:
        keep(repo, taken, effect)
    touched, changed = (tuple(map(readable, snapshot.differing(repo, old, taken))) for old in (site.last, site.base))
    assessment = gate.recall(taken) if changed else None
    restored = () if effect.adopt else _restored(repo, site, taken, touched)
    return a.Observation(taken, touched, changed, assessment, _unresolved(repo, site, taken), restored)


def claim_outputs(gate: Gate) -> None:
    """What checks wrote because of the change is part of it, unless it may be secret or is huge."""
    outputs = set(written.known(gate.store))
    work = {
        path
        for path in made.unexpected(gate.store, outputs)
        if not is_secret_like(path) and not aside.is_huge(aside.fingerprint(gate.repo.root, path))
    }
    if work:
        written.record(gate.store, outputs - work)


def _restored(repo: Repo, site: a.Site, taken: Snapshot, touched: tuple[str, ...]) -> tuple[str, ...]:
    if not touched or not site.base.head:
        return ()
    changes = diff.changed(repo, site.base.head, taken.tree)
    uncommitted = {readable(path) for change in changes for path in (change.path, change.old_path) if path}
    return tuple(path for path in touched if path not in uncommitted)


def _unresolved(repo: Repo, site: a.Site, taken: Snapshot) -> tuple[str, ...]:
    paths = [conflict.path for conflict in site.conflicts]
    before, now = (diff.read(repo, tree, paths) for tree in (site.base.tree, taken.tree))
    return tuple(p for p, text in now.items() if len(MARKER.findall(text)) > len(MARKER.findall(before.get(p, ""))))


@perform.register
def _match_tests(effect: a.MatchTests, repo: Repo, run: Run) -> object:
    gate = gate_of(effect.site, repo, run.id, run.spec.settings)
    now, before = gate.outcomes(effect.assessment, effect.names), gate.base_outcomes(effect.names)
    return {name: "passed before" if now[name] == before[name] == "passed" else now[name] for name in now}


@perform.register
def _save_checks(effect: a.SaveChecks, repo: Repo, run: Run) -> object:
    return saved_checks.save(repo.root, effect.checks, effect.setup)


@perform.register
def _read_deep_dive(effect: a.ReadDeepDive, repo: Repo, run: Run) -> a.DeepDive:
    return deep_dive_file.read(repo, effect.now)


@perform.register
def _write_deep_dive(effect: a.WriteDeepDive, repo: Repo, run: Run) -> str:
    return deep_dive_file.write(repo, effect.of, effect.body)


def write_report(repo: Repo, run: Run, text: str) -> str:
    path = repo.run_folder(run.id) / REPORT_FILE
    path.write_text(text, encoding="utf-8")
    return str(path.relative_to(repo.root) if path.is_relative_to(repo.root) else path)


def keep(repo: Repo, taken: Snapshot, effect: a.Effect[Any]) -> None:
    snapshot.keep(repo, taken, "refs/podium/" + effect.id.replace(".", "/", 1))
