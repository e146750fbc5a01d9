"""`podium check` outside a run."""

import shutil
from contextlib import suppress
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from podium.gates import environment
from podium.gates.bench import alone
from podium.gates.discover import find_checks, unmatched
from podium.gates.gate import Gate
from podium.gates.output import digest
from podium.gates.settings import load_settings
from podium.gates.store import Store
from podium.gates.written import is_source
from podium.git.aside import fingerprint
from podium.git.repo import Repo
from podium.model.checks import Assessment, Check, Problem, Progress, Weakening
from podium.model.snapshot import Snapshot
from podium.model.text import some
lazy from podium.gates.provision import copied
lazy from podium.gates.scratch import SetupError, checkout

_SCOPE = "no-run"
_LOGS_KEPT = 10
_SHIFT = "base-shift"
_SAME_TREE = (
    "The base is the same tree as this one, so every failure looks old. "
    "Name an earlier base, such as the remote's branch, or leave out --base."
)


class _Shift(Struct, frozen=True):
    """How the checks that a branch declares differ from the base's."""

    added: tuple[Check, ...] = ()
    lost: tuple[Check, ...] = ()


def check_tree(repo: Repo, progress: Progress, base: str | None = None) -> Assessment:
    """Check the files as they are. Any failure fails; against the commit `base`, a new one or a weakening does."""
    settings = load_settings(repo.root)
    snapshot = Snapshot(repo.git("rev-parse", f"{base}^{{tree}}").strip(), base, None, "") if base else None
    gate = Gate(repo, _SCOPE, find_checks(repo.root, settings), settings, base=snapshot, final=True)
    with alone(gate.store.folder / "standalone.lock", progress):
        _tidy(gate.store)
        found = _against_base(gate, progress) if base else gate.check(None, adopt=True, progress=progress)
    return replace(found, verdict="failed") if base and found.weakenings else _as_given(found)


def _as_given(found: Assessment) -> Assessment:
    """Code that passes once a check has rewritten it is not the code that the caller is about to push."""
    sources = [path for rewrite in found.rewritten for path in rewrite.paths if is_source(path)]
    if found.verdict != "passed" or not sources:
        return found
    detail = f"The checks passed only on a rewritten {some(sources)}. Keep the edits or undo them; then retry."
    return replace(found, verdict="unverified", doubts=(Problem("tree-changed", detail),))


def _against_base(gate: Gate, progress: Progress) -> Assessment:
    """A kept result of the base can lead only to a pass: nothing is excused by it, and nothing blamed."""
    root, baseline = gate.repo.root, gate.baseline
    files = [(path, fingerprint(root, path)) for path in copied(root, gate.settings)]
    surroundings = digest(gate.base, gate.checks, gate.settings, files, environment.fingerprint(root))
    is_kept = baseline.is_kept(surroundings)
    if not is_kept:
        baseline.forget()

    def lacking(base_root: Path) -> tuple[Check, ...]:
        shift = _shift(gate, base_root)
        gate.store.save(_SHIFT, shift)
        return shift.added

    def check_base() -> _Shift:
        wanted = gate.wanted(gate.snapshot(None, adopt=True).tree) if any(c.paths for c in gate.checks) else gate.checks
        if not wanted and gate.settings.checks is None:
            with suppress(SetupError), checkout(gate.repo, baseline.snapshot, gate.settings, progress) as base_root:
                lacking(base_root)
        baseline.keep_if_green(baseline.check_elsewhere(wanted, progress, lacking), surroundings)
        return gate.store.load(_SHIFT, _Shift) or _Shift()

    shift = check_base()
    gate = replace(gate, added=shift.added)
    found = gate.check(None, adopt=True, progress=progress)
    if is_kept and found.problems:
        baseline.forget()
        check_base()
        found = gate.reassess(found)
    if found.tree == baseline.snapshot.tree and found.old_failures and found.verdict == "passed":
        found = replace(found, verdict="unverified", doubts=(Problem("same-tree", _SAME_TREE),))
    found = _if_not_installed(found)
    lost = [Weakening(f"gone:check:{one.name}", "the base has this check, and it no longer runs") for one in shift.lost]
    return replace(found, weakenings=(*found.weakenings, *lost))


def _if_not_installed(found: Assessment) -> Assessment:
    """Podium installs for the base but not in the user's folder, so a missing tool is not the branch's fault."""
    missing = {f"check:{check.name}" for check in found.checks if check.missing}
    if not found.problems or any(problem.id not in missing for problem in found.problems):
        return found
    advice = Problem("not-installed", "The base has these tools. Install the project's dependencies here; then retry.")
    checks = tuple(replace(check, verdict="unverified") if check.missing else check for check in found.checks)
    doubts = (*found.problems, *found.doubts, advice)
    return replace(found, verdict="unverified", checks=checks, problems=(), doubts=doubts)


def _shift(gate: Gate, base_root: Path) -> _Shift:
    if gate.settings.checks is not None:
        return _Shift()
    before = [check for check in find_checks(base_root, gate.settings) if not check.withheld]
    old, new = ({check.name for check in checks} for checks in (before, gate.checks))
    # A check that takes another's place is not new: it has to prove as much.
    added = [check for check in gate.checks if check.name not in old and not check.withheld and old <= new]
    return _Shift(tuple(added), tuple(unmatched(before, base_root, gate.checks, gate.repo.root)))


def _tidy(store: Store) -> None:
    logs = sorted(store.folder.glob("*/"), key=lambda folder: folder.stat().st_mtime)
    for folder in logs[:-_LOGS_KEPT]:
        shutil.rmtree(folder, ignore_errors=True)
    # No pass of the work tree is reused.
    for key in store.folder.glob("files-*"):
        key.unlink(missing_ok=True)
