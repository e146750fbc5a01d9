"""Give a worktree its dependencies, and keep them in step with the branch. This runs project code."""

from pathlib import Path

from podium.gates import ignored, made, moves, written
from podium.gates.bench import alone
from podium.gates.gate import Gate
from podium.gates.provision import MANIFESTS, brought, provision
from podium.gates.shell import text_of
from podium.git import diff, linked, snapshot
from podium.git.repo import Repo
from podium.model.checks import Progress
from podium.model.snapshot import Snapshot


def first(gate: Gate, project: Repo, progress: Progress) -> str | None:
    """Gives what went wrong, if anything."""
    assert gate.base
    linked.smudge(gate.repo)
    return _provide(gate, project, gate.base, progress)


def is_lacking(gate: Gate) -> bool:
    """Whether the worktree's first step, which sets it up, was done in another checkout."""
    return ignored.is_watched(gate.store) and not _mark(gate).exists()


def refresh(gate: Gate, project: Repo, last: Snapshot, progress: Progress) -> str | None:
    """Set up again, if that is lacking, or if what has been merged in since the last time may need it."""
    assert gate.base
    with alone(gate.store.lock, progress):
        then, now = text_of(_mark(gate)), gate.base.tree
        is_stale = then and then != now and (gate.settings.setup or diff.touches(project, then, now, MANIFESTS))
        return _again(gate, project, last, progress) if is_stale or is_lacking(gate) else None


def _mark(gate: Gate) -> Path:
    """Holds the base that the checkout is set up for. It is not in the store, which can travel."""
    return moves.folder(gate.repo.root) / "set-up-for"


def _again(gate: Gate, project: Repo, last: Snapshot, progress: Progress) -> str | None:
    """Set up a worktree that has work in it. What that makes is no part of the work."""
    store = gate.store
    before, hidden = gate.snapshot(last, adopt=True, wary=True), ignored.sources(gate.repo)
    # The work is uncommitted, and set-up may write over it.
    snapshot.keep(project, before, f"refs/podium/{gate.scope}/{gate.repo.root.name}.set-up")
    trouble = _provide(gate, project, before, progress)
    outputs = snapshot.differing(project, before, gate.snapshot(before))
    made.expect(store, outputs)
    written.record(store, [*written.known(store), *outputs])
    ignored.excuse(store, ignored.sources(gate.repo) - hidden)
    return trouble


def _provide(gate: Gate, project: Repo, before: Snapshot, progress: Progress) -> str | None:
    assert gate.base
    trouble = provision(gate.repo.root, project.root, gate.settings, progress)
    made.note_private(gate.store, brought(project.root, gate.settings))
    # Such as `npm install` touching the lock file. That is no part of any ticket.
    linked.restore(gate.repo, before.tree, gate.snapshot(before).tree)
    if not trouble:
        _mark(gate).write_text(gate.base.tree)
    return trouble
