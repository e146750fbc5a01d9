"""The engine's work for a squad: the material before the agents, and the report after them."""

import dataclasses
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

from podium.engine.allotment import Piece, allot
from podium.engine.digest import digest
from podium.engine.effects import keep, perform
from podium.engine.material import Material
from podium.findings import fan_in
from podium.findings.lists import Synthesis
from podium.findings.masking import masked
from podium.gates import output
from podium.git import diff, snapshot, spans
from podium.git.names import is_secret_like, readable
from podium.git.repo import Repo
from podium.model.places import REPORT_FILE
from podium.model.run import Run
from podium.model.snapshot import Snapshot
from podium.model.squad import Span, Squad, Target
from podium.model.text import some
from podium.model.work import DEFAULT_GOAL
from podium.workflows import squad_actions as a
from podium.workflows import squad_report

_INVENTORY = "inventory.json"
_NAMES_IN_OUTLINE = 60


@perform.register
def _gather(effect: a.Gather, repo: Repo, run: Run) -> a.Reading:
    assert run.spec.assignment
    target, squad, folder = run.spec.assignment.target, effect.squad, repo.run_folder(run.id)
    checkout = snapshot.take(repo, adopt=True)
    keep(repo, checkout, effect)
    paths = () if "" in target.paths else target.paths
    for span in _spans(repo, target, squad):
        old, commit = (span.old, span.new) if span else (None, None)
        material = Material(repo, old, commit or checkout.tree, paths, squad.tokens)
        if material.sizes:
            break

    lenses = {name: run.spec.assignment.lenses[name] for name in squad.specialists}
    # A project that has yet to be written can still be planned.
    has_work = material.sizes or (target.goal and not target.span and not paths)
    allotted = allot(material, lenses, squad.parts, target.goal) if has_work else {}
    inventory = dict.fromkeys(material.sizes, "") | dict.fromkeys(material.generated, "generated") | material.skipped
    for path in () if commit else snapshot.untracked(repo, checkout):
        if diff.is_under(path, paths or None):
            inventory[path] = (
                "untracked, and may hold secrets" if is_secret_like(path) else "huge, or another repository"
            )
    (folder / _INVENTORY).write_text(json.dumps(inventory))

    described = Snapshot(commit, commit, span.label, "") if span and commit else checkout
    return a.Reading(
        label=_label(repo, span, paths, checkout),
        checkout=checkout,
        old=old,
        new=material.new,
        is_checked_out=not commit or not diff.changed(repo, commit, checkout.tree),
        digest=digest(repo, described, run.spec.checks),
        size=len(inventory),
        outline=readable(some(material.sizes, _NAMES_IN_OUTLINE)),
        portions={name: tuple(_portion(folder, part) for part in parts) for name, parts in allotted.items()},
    )


def _spans(repo: Repo, target: Target, squad: Squad) -> Iterator[Span | None]:
    """What to try in turn, until there is something to read. None stands for whole files."""
    if target.span or target.paths:
        yield target.span
        return
    for extent in (*squad.scope, *(["project"] if target.goal or "change" not in squad.scope else [])):
        if extent == "release":
            yield from filter(None, [spans.release_span(repo)])
        else:
            yield spans.branch_span(repo) if extent == "change" else None


def _label(repo: Repo, span: Span | None, paths: Sequence[str], checkout: Snapshot) -> str:
    where = some(list(map(readable, paths)), 3)
    if not span:
        return where or "the whole project"
    head = checkout.head
    has_more = not span.new and head and head != span.old and diff.changed(repo, head, checkout.tree)
    return f"{f'{where} in ' if where else ''}{span.label}{' with its uncommitted work' if has_more else ''}"


def _portion(folder: Path, pieces: Sequence[Piece]) -> a.Portion:
    text = "".join(piece.text for piece in pieces)
    path = folder / f"material-{output.digest(text)}.txt"
    path.write_bytes(text.encode())
    return a.Portion(path.name, tuple((readable(piece.path), piece.number, piece.of) for piece in pieces))


def _code(repo: Repo, reading: a.Reading) -> fan_in.Code:
    read_old = partial(diff.read, repo, reading.old) if reading.old else None
    return fan_in.Code(str(repo.root), partial(diff.read, repo, reading.new), read_old)


@perform.register
def _synthesize(effect: a.Synthesize, repo: Repo, run: Run) -> Synthesis:
    assert run.spec.assignment
    goals = (DEFAULT_GOAL, run.spec.assignment.target.goal)
    return fan_in.synthesize(effect.reports, _code(repo, effect.reading), goals)


@perform.register
def _conclude(effect: a.Conclude, repo: Repo, run: Run) -> a.Conclusion:
    sitting, reading, folder = effect.sitting, effect.sitting.reading, repo.run_folder(run.id)
    if sitting.judgement:
        sources = [source for fault in sitting.synthesis.findings for source in fault.sources]
        judgement = masked(sitting.judgement, _code(repo, reading).files(sources).secrets(sources))
        synthesis = fan_in.ruled(sitting.synthesis, judgement)
        sitting = dataclasses.replace(sitting, judgement=judgement, synthesis=synthesis)
    unread = _unread(sitting, json.loads((folder / _INVENTORY).read_text()))
    now = snapshot.take(repo, reading.checkout)
    drift = list(map(readable, snapshot.differing(repo, reading.checkout, now))) if reading.is_checked_out else []

    outcome = squad_report.Outcome(run, sitting, unread, drift)
    listing = "".join(f"{reason}\t{path}\n" for reason, paths in unread.items() for path in paths)
    (folder / "unread.txt").write_text(listing, encoding="utf-8")
    path = folder / REPORT_FILE
    path.write_text(squad_report.report(outcome), encoding="utf-8")
    shown = path.relative_to(repo.root) if path.is_relative_to(repo.root) else path
    return a.Conclusion(squad_report.summary(outcome, str(shown)), sitting.synthesis)


def _unread(sitting: a.Sitting, inventory: dict[str, str]) -> dict[str, list[str]]:
    read, given = (_whole(portions.values()) for portions in (sitting.read, sitting.reading.portions))
    unread = defaultdict(list)
    for name, reason in inventory.items():
        if (path := readable(name)) not in read:
            unread["its specialist failed" if path in given else reason or squad_report.OVER_BUDGET].append(path)
    return unread


def _whole(portions: Iterable[Sequence[a.Portion]]) -> set[str]:
    """The files of which these hold every piece."""
    pieces = {piece for some_portions in portions for portion in some_portions for piece in portion.pieces}
    return {path for path, _, total in pieces if all((path, n, total) in pieces for n in range(1, total + 1))}
