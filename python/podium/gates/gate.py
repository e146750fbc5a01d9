"""Check a work tree, keep the receipt, and set it against the base's.

Hooks import this module for `recall`, so what only running a check needs is imported where it is used.
"""

from __future__ import annotations

import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from podium.gates import environment, written
from podium.gates.assess import assess
from podium.gates.change import read_change
from podium.gates.compare import Edits
from podium.gates.discover import find_checks
from podium.gates.names import outcomes
from podium.gates.output import digest
from podium.gates.receipt import Outcome, Receipt
from podium.gates.settings import load_settings
from podium.gates.store import Store
from podium.git import diff
from podium.git.repo import Repo
from podium.git.snapshot import differing, take
from podium.model.checks import Assessment, Check, Problem
from podium.model.snapshot import Snapshot

Progress = Callable[[str], None]

_NO_RUN = "no-run"
_LOGS_KEPT_WITHOUT_A_RUN = 10


@dataclass(frozen=True)
class Gate:
    repo: Repo
    scope: str
    checks: Sequence[Check]
    timeout: int
    base: Snapshot
    mentions: str = ""

    def snapshot(self, previous: Snapshot | None, *, adopt: bool) -> Snapshot:
        return _take(self.repo, previous, written.known(self._store), adopt=adopt)

    def check_base(self, progress: Progress) -> Assessment:
        """The base set against itself: `passed` means that its failures, if any, can be told from new ones."""
        with _alone(self._store, progress):
            stored = self._store.latest(self._base_key)
            before = self.snapshot(self.base, adopt=False)
            if stored:
                assessment = assess(stored, stored, Edits())
                if assessment.verdict == "passed" or before.tree != self.base.tree:
                    return assessment
            if before.tree != self.base.tree:
                return _unsteady(before, "before the base was checked", differing(self.repo, self.base, before))
            # No agent writes yet, so every untracked file that moves is the checks' doing.
            receipt, after, edited = self._run(before, progress, lambda path, in_tree: not in_tree)
            if edited:
                return _unsteady(after, "while the base was checked", edited)
            self._store.file(receipt, self._base_key, self._key(before), self._key(after))
            return assess(receipt, receipt, Edits())

    def check(self, previous: Snapshot | None, *, adopt: bool, progress: Progress) -> Assessment:
        with _alone(self._store, progress):
            before = self.snapshot(previous, adopt=adopt)
            stored = self._store.latest(self._key(before))
            if stored and stored.environment == environment.fingerprint(self.repo.root):
                assessment = self._assess(stored)
                if assessment.verdict == "passed":
                    progress("These files have passed already.")
                    return assessment
            return self._settle(before, adopt, progress, self._assess)

    def recall(self, snapshot: Snapshot) -> Assessment | None:
        receipt = self._store.latest(self._key(snapshot))
        return self._assess(receipt) if receipt else None

    def outcomes(self, assessment: Assessment, names: Iterable[str]) -> dict[str, Outcome | None]:
        receipt = self._store.receipt(assessment.receipt) if assessment.receipt else None
        return outcomes(receipt.cases if receipt else (), names)

    @property
    def _store(self) -> Store:
        return Store(self.repo, self.scope)

    @property
    def _base_key(self) -> str:
        return f"base-{digest(self.base.tree, tuple(self.checks))}"

    def _key(self, snapshot: Snapshot) -> str:
        return f"files-{digest(snapshot.tree, snapshot.aside, tuple(self.checks))}"

    def _assess(self, receipt: Receipt) -> Assessment:
        edits, weakenings = read_change(self.repo, self.base.tree, receipt.tree, self.checks)
        return assess(receipt, self._store.latest(self._base_key), edits, self.mentions, weakenings)

    def _settle(
        self, before: Snapshot, adopt: bool, progress: Progress, judge: Callable[[Receipt], Assessment]
    ) -> Assessment:
        """Run the checks, and once more if files changed meanwhile, as they do under a formatter."""
        edited: list[str] = []

        def is_output(path: str, in_tree: bool) -> bool:
            return not written.is_source(path) and (not in_tree or path in edited)

        for last in (False, True):
            receipt, after, edited = self._run(before, progress, is_output)
            if not edited:
                self._store.file(receipt, self._key(before), self._key(after))
                return judge(receipt)
            if not last:
                progress(f"{edited[0]} changed while the checks ran, so they run again.")
                before = self.snapshot(before, adopt=adopt)
        return _unsteady(after, "while the checks ran, twice over", edited)

    def _run(
        self, before: Snapshot, progress: Progress, is_output: Callable[[str, bool], bool]
    ) -> tuple[Receipt, Snapshot, list[str]]:
        """The receipt, the files afterwards, and the edits that make the receipt worthless."""
        from podium.gates.execute import run_checks

        name = os.urandom(5).hex()
        logs = self._store.folder / name
        logs.mkdir(parents=True)
        outputs = written.known(self._store)
        results = run_checks(self.checks, self.repo.root, self.timeout, logs, progress)
        after = _take(self.repo, before, outputs)
        edited = differing(self.repo, before, after)
        if edited:
            tracked = set(self.repo.git("ls-files", "-z").split("\0"))
            in_tree = {change.old_path or change.path for change in diff.changed(self.repo, before.tree, after.tree)}
            new = {path for path in edited if path not in tracked and is_output(path, path in in_tree)}
            outputs += new
            edited = [path for path in edited if path not in new]
            after = _take(self.repo, before, outputs)
        written.record(self._store, outputs)
        return Receipt(name, after.tree, environment.fingerprint(self.repo.root), results), after, edited


def check_tree(repo: Repo, progress: Progress) -> Assessment:
    """Outside a run nothing is reused, and with no base any failure fails."""
    settings, store = load_settings(repo.root), Store(repo, _NO_RUN)
    with _alone(store, progress):
        logs = sorted(store.folder.glob("*/"), key=lambda folder: folder.stat().st_mtime)
        for folder in logs[:-_LOGS_KEPT_WITHOUT_A_RUN]:
            shutil.rmtree(folder, ignore_errors=True)
        for key in store.folder.glob("files-*"):
            key.unlink()
        now = _take(repo, None, written.known(store), adopt=True)
        gate = Gate(repo, _NO_RUN, find_checks(repo.root, settings), settings.timeout, now)
        return gate._settle(now, True, progress, lambda receipt: assess(receipt, None, Edits()))


def _take(repo: Repo, previous: Snapshot | None, outputs: list[str], *, adopt: bool = False) -> Snapshot:
    return take(repo, previous, adopt=adopt, leave_out=[*outputs, *written.bytecode(repo)])


@contextmanager
def _alone(store: Store, progress: Progress) -> Iterator[None]:
    from filelock import FileLock, Timeout

    store.folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(store.lock)
    try:
        held = lock.acquire(blocking=False)
    except Timeout:
        progress("Waiting for another check in this directory.")
        held = lock.acquire()
    with held:
        yield


def _unsteady(snapshot: Snapshot, when: str, paths: Sequence[str]) -> Assessment:
    names = ", ".join(ascii(path)[1:-1] for path in paths[:5]) + (" and more" if paths[5:] else "")
    detail = f"{names} changed {when}. If a check rewrites files, turn that off or have git ignore them; then retry."
    return Assessment("unverified", snapshot.tree, "", doubts=(Problem("tree-changed", detail),))
