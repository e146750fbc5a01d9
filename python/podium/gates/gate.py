"""Check a work tree, keep the receipt, and set it against the base's."""

from collections.abc import Iterable

from msgspec.structs import replace

from podium.gates import ignored, jitter, written
from podium.gates.assess import assess
from podium.gates.baseline import Baseline
from podium.gates.bench import Bench, alone, unsteady
from podium.gates.compare import Edits
from podium.gates.names import outcomes
from podium.gates.receipt import Case, Outcome, Receipt
from podium.git import diff
from podium.model.checks import Assessment, Check, Progress, Rewrite
from podium.model.snapshot import Snapshot
lazy from podium.gates.change import read_change
lazy from podium.gates.provision import copied
lazy from podium.gates.unreached import doubted


class Gate(Bench, frozen=True, kw_only=True):
    base: Snapshot | None
    """Without one, every check runs and every failure counts."""
    mentions: str = ""
    final: bool = False
    """Whether the checks that are kept for the end run too."""
    added: tuple[Check, ...] = ()
    """The checks that the base lacks, which no edit to their settings can have weakened."""
    is_own: bool = False
    """Whether the run made the checkout, so that no change to its surroundings can explain a failure away."""
    needs_base: bool = False
    """Whether the base could be checked. If its receipt is then missing, a test that has gone would not be noticed."""

    @property
    def baseline(self) -> Baseline:
        assert self.base
        return Baseline(self, self.base, self._in_turn)

    def reassess(self, found: Assessment) -> Assessment:
        """The same receipt against the base's latest."""
        receipt = self.store.receipt(found.receipt)
        return self._assess(receipt) if receipt else found

    def check(self, previous: Snapshot | None, *, adopt: bool, progress: Progress) -> Assessment:
        """Run the checks, and once more if files changed meanwhile, as they do under a formatter."""
        edited: list[str] = []
        rewrites: tuple[Rewrite, ...] = ()

        def is_output(path: str, in_tree: bool) -> bool:
            return not written.is_source(path) and (not in_tree or path in edited)

        with alone(self.store.lock, progress):
            if self._lacks_base:
                self.baseline.check_elsewhere(self._in_turn, progress)
            before = self.snapshot(previous, adopt=adopt)
            for last in (False, True):
                wanted, earlier = self.wanted(before.tree), self._earlier(before)
                was = self._assess(earlier) if earlier else None
                # After a failure everything runs again, since one check can depend on another.
                passed = earlier.results if earlier and was and was.verdict == "passed" else ()
                reused = [result for result in passed if result.check in wanted]
                if was and len(reused) == len(wanted):
                    progress("These files have passed already.")
                    return replace(was, rewritten=rewrites or was.rewritten)
                receipt, after, edited = self.run(wanted, reused, before, progress, is_output, rewrites)
                if not edited:
                    self._complete_base(receipt, progress)
                    base = self.baseline.receipt if self.base else None
                    if base and (suspects := jitter.suspects(receipt, base)):
                        progress("An old failure shows other numbers, so it runs again to see whether they vary.")
                        again, after, edited = self.run(suspects, (), after, progress, is_output, receipt.rewritten)
                        receipt = replace(jitter.blanked(receipt, again), tree=again.tree, rewritten=again.rewritten)
                if not edited:
                    receipt = _with_flaky(receipt, self.store.latest(self.key(before)) if self.is_own else earlier)
                    self.store.file(receipt, self.key(before), self.key(after))
                    return self._assess(receipt)
                rewrites = receipt.rewritten
                if not last:
                    progress(f"{edited[0]} changed while the checks ran, so they run again.")
                    before = self.snapshot(before, adopt=adopt)
        return unsteady(after, "while the checks ran, twice over", edited, rewrites)

    def recall(self, snapshot: Snapshot) -> Assessment | None:
        receipt = self.store.latest(self.key(snapshot))
        if (
            receipt
            and not self._lacks_base
            and set(self.wanted(receipt.tree)) <= {result.check for result in receipt.results}
        ):
            return self._assess(receipt)
        return None

    def annul(self) -> None:
        """Let no receipt so far stand for its files, but remember what failed in it."""
        for key in (path.stem for path in list(self.store.folder.glob("files-*.json"))):
            if old := self.store.latest(key):
                failed = old.failures.union(old.flaky)
                self.store.file(Receipt(f"{old.id}-annulled", old.tree, "", (), tuple(sorted(failed))), key)

    def cases(self, assessment: Assessment) -> list[Case]:
        receipt = self.store.receipt(assessment.receipt) if assessment.receipt else None
        return receipt.cases if receipt else []

    def outcomes(self, assessment: Assessment, names: Iterable[str]) -> dict[str, Outcome | None]:
        return outcomes(self.cases(assessment), names)

    def base_outcomes(self, names: Iterable[str]) -> dict[str, Outcome | None]:
        receipt = self.baseline.receipt if self.base else None
        return outcomes(receipt.cases if receipt else (), names)

    @property
    def _lacks_base(self) -> bool:
        return self.needs_base and not self.baseline.receipt

    @property
    def _in_turn(self) -> list[Check]:
        return [check for check in self.checks if self.final or check.when != "final"]

    def wanted(self, tree: str) -> list[Check]:
        base = self.base
        return [c for c in self._in_turn if not (base and c.paths) or diff.touches(self.repo, base.tree, tree, c.paths)]

    def new_ignored(self, snapshot: Snapshot, present: set[str]) -> list[str]:
        if not self.base or ignored.is_watched(self.store):
            return super().new_ignored(snapshot, present)
        undeclared = present.difference(copied(self.repo.root, self.settings))
        return ignored.imported(self.repo, self.base.tree, snapshot.tree, undeclared)

    def _earlier(self, snapshot: Snapshot) -> Receipt | None:
        """The latest receipt for these files, if nothing around them has changed either."""
        receipt = self.store.latest(self.key(snapshot))
        if receipt and receipt.environment == self.surroundings(self.new_ignored(snapshot, ignored.sources(self.repo))):
            return receipt
        return None

    def _assess(self, receipt: Receipt) -> Assessment:
        if not self.base:
            return assess(receipt, None, Edits())
        base, watched = self.baseline.receipt, [check for check in self.checks if check not in self.added]
        suites = {case.path for case in base.cases if case.id != case.path} if base else set()
        edits, weakenings = read_change(self.repo, self.base.tree, receipt.tree, watched, suites)
        found = assess(receipt, base, edits, self.mentions, weakenings)
        if self.settings.checks is None:
            found = doubted(found, self.repo, self.base.tree, receipt, base)
        ran = {result.check for result in receipt.results}
        return replace(found, left_out=tuple(check.name for check in self._in_turn if check not in ran))

    def _complete_base(self, receipt: Receipt, progress: Progress) -> None:
        """A check that is kept for the end runs on the base only once it has failed."""
        failed = [r.check for r in receipt.results if r.check.when == "final" and r.state != "green"]
        if failed and self.base:
            self.baseline.check_elsewhere([*(c for c in self.checks if c.kind == "build"), *failed], progress)


def _with_flaky(receipt: Receipt, earlier: Receipt | None) -> Receipt:
    """Running the checks until they pass proves little, so what passed only on a later try is named."""
    if not earlier:
        return receipt
    ran = {result.check for result in receipt.results}
    before = {name for result in earlier.results if result.check in ran for name in result.failures}
    return replace(receipt, flaky=tuple(sorted((before | set(earlier.flaky)) - receipt.failures)))
