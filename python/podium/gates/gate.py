"""Check a work tree, keep the receipt, and set it against the base's.

Hooks import this module for `recall`, so what only running a check needs is imported where it is used.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from podium.gates import ignored, written
from podium.gates.assess import assess
from podium.gates.compare import Edits
from podium.gates.names import outcomes
from podium.gates.output import digest
from podium.gates.receipt import Outcome, Receipt, Result
from podium.gates.shell import text_of
from podium.gates.store import Store
from podium.git import diff
from podium.git.repo import Repo
from podium.git.snapshot import differing, take
from podium.model.checks import Assessment, Check, Problem, Progress
from podium.model.settings import Settings
from podium.model.snapshot import Snapshot


@dataclass(frozen=True)
class Gate:
    repo: Repo
    scope: str
    checks: Sequence[Check]
    settings: Settings
    base: Snapshot | None
    """Without one, every check runs and every failure counts."""
    mentions: str = ""
    final: bool = False
    """Whether the checks that are kept for the end run too."""

    def snapshot(self, previous: Snapshot | None, *, adopt: bool = False, wary: bool = False) -> Snapshot:
        leave_out = [*written.known(self.store), *written.bytecode(self.repo)]
        return take(self.repo, previous, adopt=adopt, wary=wary, leave_out=leave_out)

    def check_base(self, progress: Progress) -> Assessment:
        """The base set against itself: `passed` means that its failures, if any, can be told from new ones."""
        assert self.base
        with alone(self.store.lock, progress):
            stored = self.store.latest(self._base_key)
            before = self.snapshot(self.base)
            if stored:
                assessment = assess(stored, stored, Edits())
                if assessment.verdict == "passed" or before.tree != self.base.tree:
                    return assessment
            if before.tree != self.base.tree:
                return _unsteady(before, "before the base was checked", differing(self.repo, self.base, before))
            ignored.excuse(self.store, ignored.sources(self.repo))
            # No agent writes yet, so every untracked file that moves is the checks' doing.
            receipt, after, edited = self._run(self._in_turn, (), before, progress, lambda path, in_tree: not in_tree)
            if edited:
                return _unsteady(after, "while the base was checked", edited)
            self.store.file(receipt, self._base_key, self._key(before), self._key(after))
            return assess(receipt, receipt, Edits())

    def check_shared_base(self, progress: Progress) -> Assessment:
        """For worktrees, where one check of a tree serves all that start from it."""
        shared = self.store.shared
        with alone(shared.folder / "base.lock", progress):
            known = shared.latest(self._base_key)
            # Files that the checks write have to be seen appearing, or they would be taken for an agent's.
            if known and not shared.load("writes", bool):
                self.store.file(known, self._base_key)
                ignored.excuse(self.store, ignored.sources(self.repo))
            found = self.check_base(progress)
            if not known and (receipt := self._base_receipt):
                shared.save("writes", bool(written.known(self.store)))
                shared.file(receipt, self._base_key)
            return found

    def promote(self, snapshot: Snapshot) -> None:
        """Make the receipt of these files the base of the worktrees that start from them."""
        receipt, base = self.store.latest(self._key(snapshot)), self._base_receipt
        if receipt:
            results = {result.check: result for result in (*(base.results if base else ()), *receipt.results)}
            promoted = Receipt(receipt.id, receipt.tree, "", tuple(results.values()))
            self.store.shared.file(promoted, replace(self, base=snapshot)._base_key)

    def set_up(self, command: str, progress: Progress) -> str | None:
        """Run a set-up command in the work tree. Gives what went wrong, if anything."""
        (result,) = self._execute([Check("setup", command, "build")], self.repo.root, os.urandom(5).hex(), progress)
        return None if result.state == "green" else f"`{command}`: {result.detail}\n{result.tail}"

    def check_base_elsewhere(self, checks: Sequence[Check], progress: Progress) -> Sequence[Result]:
        """Add to the base's receipt, from a checkout of its own, once the work tree has moved on."""
        from podium.gates.scratch import base_results

        assert self.base
        stored = self._base_receipt
        known = {result.check: result for result in (stored.results if stored else ()) if result.state != "unprepared"}
        if any(check not in known for check in checks):
            name, due = os.urandom(5).hex(), [check for check in checks if check not in known or check.kind == "build"]

            def say(line: str) -> None:
                progress(f"base: {line}")

            found = base_results(
                self.repo, self.base, due, self.settings, lambda root: self._execute(due, root, name, say), say
            )
            known = {result.check: result for result in found} | known
            self.store.file(Receipt(name, self.base.tree, "", tuple(known.values())), self._base_key)
        return list(known.values())

    def reassess(self, found: Assessment) -> Assessment:
        """The same receipt against the base's latest."""
        receipt = self.store.receipt(found.receipt)
        return self._assess(receipt) if receipt else found

    def check(self, previous: Snapshot | None, *, adopt: bool, progress: Progress) -> Assessment:
        """Run the checks, and once more if files changed meanwhile, as they do under a formatter."""
        edited: list[str] = []

        def is_output(path: str, in_tree: bool) -> bool:
            return not written.is_source(path) and (not in_tree or path in edited)

        with alone(self.store.lock, progress):
            before = self.snapshot(previous, adopt=adopt)
            for last in (False, True):
                wanted, earlier = self.wanted(before.tree), self._earlier(before)
                passed = self._passed(earlier) if earlier else []
                reused = [result for result in passed if result.check in wanted]
                if earlier and len(reused) == len(wanted):
                    progress("These files have passed already.")
                    return self._assess(earlier)
                receipt, after, edited = self._run(wanted, reused, before, progress, is_output)
                if not edited:
                    return self._conclude(_with_flaky(receipt, earlier), (before, after), progress)
                if not last:
                    progress(f"{edited[0]} changed while the checks ran, so they run again.")
                    before = self.snapshot(before, adopt=adopt)
        return _unsteady(after, "while the checks ran, twice over", edited)

    def recall(self, snapshot: Snapshot) -> Assessment | None:
        receipt = self.store.latest(self._key(snapshot))
        if receipt and set(self.wanted(receipt.tree)) <= {result.check for result in receipt.results}:
            return self._assess(receipt)
        return None

    def outcomes(self, assessment: Assessment, names: Iterable[str]) -> dict[str, Outcome | None]:
        receipt = self.store.receipt(assessment.receipt) if assessment.receipt else None
        return outcomes(receipt.cases if receipt else (), names)

    def base_outcomes(self, names: Iterable[str]) -> dict[str, Outcome | None]:
        receipt = self._base_receipt
        return outcomes(receipt.cases if receipt else (), names)

    @property
    def store(self) -> Store:
        return Store(self.repo, self.scope)

    @property
    def _base_key(self) -> str:
        return f"base-{digest(self.base and self.base.tree, tuple(self.checks))}"

    @property
    def _base_receipt(self) -> Receipt | None:
        return self.store.latest(self._base_key) or self.store.shared.latest(self._base_key)

    def _key(self, snapshot: Snapshot) -> str:
        return f"files-{digest(snapshot.tree, snapshot.aside, tuple(self.checks))}"

    @property
    def _in_turn(self) -> list[Check]:
        return [check for check in self.checks if self.final or check.when != "final"]

    def wanted(self, tree: str) -> list[Check]:
        base = self.base
        return [c for c in self._in_turn if not (base and c.paths) or diff.touches(self.repo, base.tree, tree, c.paths)]

    def _earlier(self, snapshot: Snapshot) -> Receipt | None:
        """The latest receipt for these files, if nothing around them has changed either."""
        receipt = self.store.latest(self._key(snapshot))
        if receipt and receipt.environment == self._surroundings(ignored.new(self.store, ignored.sources(self.repo))):
            return receipt
        return None

    def _surroundings(self, new_ignored: Sequence[str]) -> str:
        from podium.gates import environment

        root = self.repo.root
        return digest(environment.fingerprint(root), [(path, text_of(root / path)) for path in new_ignored])

    def _passed(self, receipt: Receipt) -> list[Result]:
        """What need not run again. After a failure everything does, since one check can depend on another."""
        return list(receipt.results) if self._assess(receipt).verdict == "passed" else []

    def _assess(self, receipt: Receipt) -> Assessment:
        from podium.gates.change import read_change

        if not self.base:
            return assess(receipt, None, Edits())
        edits, weakenings = read_change(self.repo, self.base.tree, receipt.tree, self.checks)
        found = assess(receipt, self._base_receipt, edits, self.mentions, weakenings)
        ran = {result.check for result in receipt.results}
        return replace(found, left_out=tuple(check.name for check in self._in_turn if check not in ran))

    def _conclude(self, receipt: Receipt, of: Sequence[Snapshot], progress: Progress) -> Assessment:
        failed = [r.check for r in receipt.results if r.check.when == "final" and r.state != "green"]
        if failed and self.base:
            self.check_base_elsewhere([*(c for c in self.checks if c.kind == "build"), *failed], progress)
        self.store.file(receipt, *map(self._key, of))
        return self._assess(receipt)

    def _execute(self, checks: Sequence[Check], root: Path, name: str, progress: Progress) -> tuple[Result, ...]:
        from podium.gates.execute import run_checks

        lock = self.store.lock.with_name("exclusive.lock")
        return run_checks(checks, root, self.settings.timeout, self.store.folder / name, lock, progress)

    def _run(
        self,
        checks: Sequence[Check],
        reused: Sequence[Result],
        before: Snapshot,
        progress: Progress,
        is_output: Callable[[str, bool], bool],
    ) -> tuple[Receipt, Snapshot, list[str]]:
        """The receipt, the files afterwards, and the edits that make the receipt worthless."""
        name, outputs, hidden = os.urandom(5).hex(), written.known(self.store), ignored.sources(self.repo)
        new_ignored = ignored.new(self.store, hidden)
        ignored.save(self.repo.root, new_ignored, self.store.folder / name / "ignored")
        due = [check for check in checks if check not in (result.check for result in reused)]
        results = (*reused, *self._execute(due, self.repo.root, name, progress))
        if self.store.load("ignored", set[str]) is not None:
            ignored.excuse(self.store, ignored.sources(self.repo) - hidden)
        written.record(self.store, outputs)
        after = self.snapshot(before)
        edited = differing(self.repo, before, after)
        if edited:
            tracked = set(self.repo.git("ls-files", "-z").split("\0"))
            in_tree = {change.old_path or change.path for change in diff.changed(self.repo, before.tree, after.tree)}
            new = {path for path in edited if path not in tracked and is_output(path, path in in_tree)}
            written.record(self.store, [*outputs, *new])
            edited = [path for path in edited if path not in new]
            after = self.snapshot(before)
        receipt = Receipt(name, after.tree, self._surroundings(new_ignored), results, ignored=tuple(new_ignored))
        return receipt, after, edited


def _with_flaky(receipt: Receipt, earlier: Receipt | None) -> Receipt:
    """Running the checks until they pass proves little, so what passed only on a later try is named."""
    if not earlier:
        return receipt
    ran = {result.check for result in receipt.results}
    before = {name for result in earlier.results if result.check in ran for name in result.failures}
    now = {name for result in receipt.results for name in result.failures}
    return replace(receipt, flaky=tuple(sorted((before | set(earlier.flaky)) - now)))


@contextmanager
def alone(path: Path, progress: Progress) -> Iterator[None]:
    from filelock import FileLock, Timeout

    path.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path)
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
