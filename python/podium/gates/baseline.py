"""Check the base, and keep its receipt."""

import os
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from podium.gates import ignored, written
from podium.gates.assess import assess
from podium.gates.bench import Bench, alone, unsteady
from podium.gates.compare import Edits
from podium.gates.output import digest
from podium.gates.receipt import Receipt, Result
from podium.git.snapshot import differing
from podium.model.checks import Assessment, Check, Progress
from podium.model.snapshot import Snapshot
lazy from podium.gates.scratch import base_results

_PREFIX = "base-"
_GREEN = f"{_PREFIX}green"


class Baseline(Struct, frozen=True):
    bench: Bench
    snapshot: Snapshot
    in_turn: Sequence[Check]
    """The checks that are not kept for later."""

    @property
    def receipt(self) -> Receipt | None:
        return self.bench.store.latest(self._key) or self.bench.store.shared.latest(self._key)

    def check(self, progress: Progress) -> Assessment:
        """The base set against itself: `passed` means that its failures, if any, can be told from new ones."""
        bench, store, base = self.bench, self.bench.store, self.snapshot
        with alone(store.lock, progress):
            stored = store.latest(self._key)
            before = bench.snapshot(base)
            if stored:
                assessment = assess(stored, stored, Edits())
                if assessment.verdict == "passed" or before.tree != base.tree:
                    return assessment
            if before.tree != base.tree:
                return unsteady(before, "before the base was checked", differing(bench.repo, base, before))
            ignored.excuse(store, ignored.sources(bench.repo))
            # No agent writes yet, so every untracked file that moves is the checks' doing.
            receipt, after, edited = bench.run(self.in_turn, (), before, progress, lambda path, in_tree: not in_tree)
            if edited:
                return unsteady(after, "while the base was checked", edited, receipt.rewritten)
            store.file(receipt, self._key, bench.key(before), bench.key(after))
            return assess(receipt, receipt, Edits())

    def check_shared(self, progress: Progress) -> Assessment:
        """For worktrees, where one check of a tree serves all that start from it."""
        store, shared = self.bench.store, self.bench.store.shared
        with alone(shared.folder / "base.lock", progress):
            known = shared.latest(self._key)
            # Files that the checks write have to be seen appearing, or they would be taken for an agent's.
            if known and not shared.load("writes", bool):
                store.file(known, self._key)
                ignored.excuse(store, ignored.sources(self.bench.repo))
            found = self.check(progress)
            if not known and (receipt := self.receipt):
                shared.save("writes", bool(written.known(store)))
                shared.file(receipt, self._key)
            return found

    def shared_files(self) -> dict[str, bytes]:
        """What another machine needs of the shared store, to know this base."""
        shared = self.bench.store.shared
        receipt = shared.load(self._key, str)
        names = [f"{name}.json" for name in (f"{receipt}/receipt", "writes", self._key)] if receipt else []
        return {name: path.read_bytes() for name in names if (path := shared.folder / name).exists()}

    def check_elsewhere(
        self, checks: Sequence[Check], progress: Progress, lacking: Callable[[Path], Collection[Check]] = lambda _: ()
    ) -> Sequence[Result]:
        """Add to the receipt, from a checkout of its own, once the work tree has moved on.

        `lacking` names the checks that the checkout does not have.
        """
        bench, stored = self.bench, self.receipt
        known = {result.check: result for result in (stored.results if stored else ()) if result.state != "unprepared"}
        if any(check not in known for check in checks):
            name, due = os.urandom(5).hex(), [check for check in checks if check not in known or check.kind == "build"]

            def say(line: str) -> None:
                progress(f"base: {line}")

            def execute(root: Path) -> Sequence[Result]:
                new = lacking(root)
                ran = bench.execute([check for check in due if check not in new], root, name, say)
                return [*ran, *(Result(check, "empty", "is new") for check in due if check in new)]

            found = base_results(bench.repo, self.snapshot, due, bench.settings, execute, say)
            known = {result.check: result for result in found} | known
            bench.store.file(Receipt(name, self.snapshot.tree, "", tuple(known.values())), self._key)
        return list(known.values())

    def promote(self, snapshot: Snapshot) -> None:
        """Make the receipt of these files the base of the worktrees that start from them."""
        receipt, base = self.bench.store.latest(self.bench.key(snapshot)), self.receipt
        if receipt:
            results = {result.check: result for result in (*(base.results if base else ()), *receipt.results)}
            promoted = Receipt(receipt.id, receipt.tree, "", tuple(results.values()))
            self.bench.store.shared.file(promoted, replace(self, snapshot=snapshot)._key)

    def keep_if_green(self, results: Sequence[Result], surroundings: str) -> None:
        self.bench.store.save(_GREEN, surroundings if all(result.state == "green" for result in results) else "")

    def is_kept(self, surroundings: str) -> bool:
        return self.bench.store.load(_GREEN, str) == surroundings

    def forget(self) -> None:
        """This base and all earlier ones of the directory."""
        for key in self.bench.store.folder.glob(f"{_PREFIX}*"):
            key.unlink()

    @property
    def _key(self) -> str:
        return f"{_PREFIX}{digest(self.snapshot.tree, tuple(self.bench.checks))}"
