"""`podium check` outside a run."""

from __future__ import annotations

import shutil
from dataclasses import replace

from podium.gates import environment
from podium.gates.discover import find_checks
from podium.gates.gate import Gate, alone
from podium.gates.output import digest
from podium.gates.settings import load_settings
from podium.gates.store import Store
from podium.git.aside import fingerprint
from podium.git.repo import Repo
from podium.model.checks import Assessment, Progress
from podium.model.snapshot import Snapshot

_SCOPE = "no-run"
_LOGS_KEPT = 10


def check_tree(repo: Repo, progress: Progress, base: str | None = None) -> Assessment:
    """Check the files as they are. Any failure fails; against the commit `base`, a new one or a weakening does."""
    settings = load_settings(repo.root)
    snapshot = Snapshot(repo.git("rev-parse", f"{base}^{{tree}}").strip(), base, None, "") if base else None
    gate = Gate(repo, _SCOPE, find_checks(repo.root, settings), settings, snapshot, final=True)
    with alone(gate.store.folder / "standalone.lock", progress):
        _tidy(gate.store)
        found = _against_base(gate, progress) if base else gate.check(None, adopt=True, progress=progress)
    return replace(found, verdict="failed") if base and found.weakenings else found


def _against_base(gate: Gate, progress: Progress) -> Assessment:
    """A kept result of the base can lead only to a pass: nothing is excused by it, and nothing blamed."""
    from podium.gates.provision import copied

    root, store = gate.repo.root, gate.store
    files = [(path, fingerprint(root, path)) for path in copied(root, gate.settings)]
    surroundings = digest(gate.base, gate.checks, gate.settings, files, environment.fingerprint(root))
    is_kept = store.load("green-base", str) == surroundings
    if not is_kept:
        _forget_base(store)

    def check_base() -> None:
        wanted = gate.wanted(gate.snapshot(None, adopt=True).tree) if any(c.paths for c in gate.checks) else gate.checks
        results = gate.check_base_elsewhere(wanted, progress)
        store.save("green-base", surroundings if all(result.state == "green" for result in results) else "")

    check_base()
    found = gate.check(None, adopt=True, progress=progress)
    if is_kept and found.problems:
        _forget_base(store)
        check_base()
        return gate.reassess(found)
    return found


def _forget_base(store: Store) -> None:
    for key in (*store.folder.glob("base-*"), *store.folder.glob("green-base*")):
        key.unlink()


def _tidy(store: Store) -> None:
    logs = sorted(store.folder.glob("*/"), key=lambda folder: folder.stat().st_mtime)
    for folder in logs[:-_LOGS_KEPT]:
        shutil.rmtree(folder, ignore_errors=True)
    # No pass of the work tree is reused.
    for key in store.folder.glob("files-*"):
        key.unlink(missing_ok=True)
