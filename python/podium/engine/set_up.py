"""Give a worktree its dependencies, and keep them in step with the branch. This runs project code."""

from podium.gates import ignored, made, written
from podium.gates.bench import alone
from podium.gates.gate import Gate
from podium.gates.provision import MANIFESTS, brought, provision
from podium.git import diff, linked, snapshot
from podium.git.repo import Repo
from podium.model.checks import Progress
from podium.model.snapshot import Snapshot


def first(gate: Gate, project: Repo, progress: Progress) -> str | None:
    """Gives what went wrong, if anything."""
    assert gate.base
    linked.smudge(gate.repo)
    return _provide(gate, project, gate.base, progress)


def refresh(gate: Gate, project: Repo, last: Snapshot, progress: Progress) -> str | None:
    """Set up again, if what has been merged in since the last time may need it."""
    assert gate.base
    store = gate.store
    with alone(store.lock, progress):
        then = store.load("set-up-for", str)
        if then is None or then == gate.base.tree:
            return None
        if not gate.settings.setup and not diff.touches(project, then, gate.base.tree, MANIFESTS):
            return None
        return again(gate, project, last, progress)


def again(gate: Gate, project: Repo, last: Snapshot, progress: Progress) -> str | None:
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
        gate.store.save("set-up-for", gate.base.tree)
    return trouble
