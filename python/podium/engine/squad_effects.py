"""The engine's work for a squad: the material before the agents, and the report after them."""

import json
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from podium.engine.allotment import Piece, allot
from podium.engine.digest import digest
from podium.engine.effects import keep, perform, write_report
from podium.engine.scope import Scope, unread
from podium.findings import fan_in
from podium.findings.masking import masked
from podium.findings.secrets import mask
from podium.gates import output
from podium.git import diff, snapshot
from podium.git.names import readable
from podium.git.repo import Repo
from podium.model.faults import Synthesis
from podium.model.run import Run
from podium.model.snapshot import Snapshot
from podium.model.text import some
from podium.workflows import squad_actions as a
from podium.workflows.squad_outcome import Outcome
from podium.workflows.squad_record import record_of
from podium.workflows.squad_report import report
from podium.workflows.squad_summary import summary

_INVENTORY = "inventory.json"
_NAMES_IN_OUTLINE = 60


@perform.register
def _gather(effect: a.Gather, repo: Repo, run: Run) -> a.Reading:
    assert run.spec.assignment
    target, squad, folder = run.spec.assignment.target, effect.squad, repo.run_folder(run.id)
    checkout = snapshot.take(repo, adopt=True)
    keep(repo, checkout, effect)
    scope = Scope.of(repo, checkout, target, squad)
    material, commit = scope.material, scope.span and scope.span.new

    lenses = {name: run.spec.assignment.lenses[name] for name in squad.specialists}
    thorough = bool(squad.thorough or scope.span or scope.paths)
    allotted = allot(material, lenses, squad.parts, target.goal, thorough)
    inventory = scope.inventory()
    # A project that has yet to be written can still be planned.
    is_idea = target.goal and not (target.span or scope.paths)
    has_work = is_idea or any(part for parts in allotted.values() for part in parts)
    (folder / _INVENTORY).write_text(json.dumps(inventory))
    names = list(inventory) if has_work else [f"{path} ({reason})" for path, reason in inventory.items()]
    described = Snapshot(commit, commit, commit[:12], "") if commit else checkout
    return a.Reading(
        label=scope.label,
        checkout=checkout,
        old=material.old,
        new=material.new,
        is_checked_out=not commit or not diff.changed(repo, commit, checkout.tree),
        digest=mask(digest(repo, described, run.spec.checks)),
        size=len(inventory),
        outline=readable(some(names, _NAMES_IN_OUTLINE)),
        portions={
            name: tuple(_portion(folder, part) for part in parts) for name, parts in allotted.items() if has_work
        },
    )


def _portion(folder: Path, pieces: Sequence[Piece]) -> a.Portion:
    text = "".join(piece.text for piece in pieces)
    path = folder / f"material-{output.digest(text)}.txt"
    path.write_bytes(text.encode())
    return a.Portion(path.name, tuple((readable(piece.path), piece.number, piece.of) for piece in pieces))


def _code(repo: Repo, reading: a.Reading) -> fan_in.Code:
    read_old = partial(diff.read_before, repo, reading.old, reading.new) if reading.old else None
    return fan_in.Code(str(repo.root), partial(diff.read, repo, reading.new), read_old)


@perform.register
def _synthesize(effect: a.Synthesize, repo: Repo, run: Run) -> Synthesis:
    return fan_in.synthesize(effect.reports, _code(repo, effect.reading), goal=None)


@perform.register
def _conclude(effect: a.Conclude, repo: Repo, run: Run) -> a.Conclusion:
    sitting, reading, folder = effect.sitting, effect.sitting.reading, repo.run_folder(run.id)
    if sitting.judgement:
        sources = [source for fault in sitting.synthesis.findings for source in fault.sources]
        judgement = masked(sitting.judgement, _code(repo, reading).files(sources).secrets(sources))
        synthesis = fan_in.ruled(sitting.synthesis, judgement)
        sitting = replace(sitting, judgement=judgement, synthesis=synthesis)
    missed = unread(sitting, json.loads((folder / _INVENTORY).read_text()))
    now = snapshot.take(repo, reading.checkout)
    drift = list(map(readable, snapshot.differing(repo, reading.checkout, now))) if reading.is_checked_out else []

    outcome = Outcome(run, sitting, missed, drift)
    listing = "".join(f"{reason}\t{path}\n" for reason, paths in missed.items() for path in paths)
    (folder / "unread.txt").write_text(listing, encoding="utf-8")
    path = write_report(repo, run, report(outcome))
    return a.Conclusion(summary(outcome, path), sitting.synthesis, record_of(outcome))
