"""Run checks in a work tree, and see what they do to its files."""

import os
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from podium.gates import ignored, rewritten, written
from podium.gates.output import digest
from podium.gates.receipt import Receipt, Result
from podium.gates.shell import text_of
from podium.gates.store import Store
from podium.git import diff
from podium.git.repo import Repo
from podium.git.snapshot import differing, take
from podium.git.survey import split
from podium.model.checks import Assessment, Check, Problem, Progress, Rewrite
from podium.model.locks import locked
from podium.model.settings import Settings
from podium.model.snapshot import Snapshot
lazy from podium.gates import environment
lazy from podium.gates.execute import run_checks


class Bench(Struct, frozen=True):
    repo: Repo
    scope: str
    checks: Sequence[Check]
    settings: Settings

    @property
    def store(self) -> Store:
        return Store(self.repo, self.scope)

    def snapshot(self, previous: Snapshot | None, *, adopt: bool = False, wary: bool = False) -> Snapshot:
        return take(self.repo, previous, adopt=adopt, wary=wary, leave_out=written.known(self.store))

    def key(self, snapshot: Snapshot) -> str:
        return f"files-{digest(snapshot.tree, snapshot.aside, tuple(self.checks))}"

    def new_ignored(self, snapshot: Snapshot, present: set[str]) -> list[str]:
        return ignored.new(self.store, present)

    def surroundings(self, new_ignored: Sequence[str]) -> str:
        root = self.repo.root
        return digest(environment.fingerprint(root), [(path, text_of(root / path)) for path in new_ignored])

    def set_up(self, command: str, progress: Progress) -> str | None:
        """Run a set-up command in the work tree. Gives what went wrong, if anything."""
        (result,) = self.execute([Check("setup", command, "build")], self.repo.root, os.urandom(5).hex(), progress)
        return None if result.state == "green" else f"`{command}`: {result.detail}\n{result.tail}"

    def execute(self, checks: Sequence[Check], root: Path, name: str, progress: Progress) -> tuple[Result, ...]:
        lock = self.store.lock.with_name("exclusive.lock")
        return run_checks(checks, root, self.settings.timeout, self.store.folder / name, lock, progress)

    def run(
        self,
        checks: Sequence[Check],
        reused: Sequence[Result],
        before: Snapshot,
        progress: Progress,
        is_output: Callable[[str, bool], bool],
        rewrites: Sequence[Rewrite] = (),
    ) -> tuple[Receipt, Snapshot, list[str]]:
        """The receipt, the files afterwards, and the edits that make the receipt worthless.

        `rewrites` are those of earlier tries.
        """
        name, outputs, hidden = os.urandom(5).hex(), written.known(self.store), ignored.sources(self.repo)
        new_ignored = self.new_ignored(before, hidden)
        ignored.save(self.repo.root, new_ignored, self.store.folder / name / "ignored")
        due = [check for check in checks if check not in (result.check for result in reused)]
        results = (*reused, *self.execute(due, self.repo.root, name, progress))
        if ignored.is_watched(self.store):
            ignored.excuse(self.store, ignored.sources(self.repo) - hidden)
        written.record(self.store, outputs)
        after = self.snapshot(before)
        edited = differing(self.repo, before, after)
        if edited:
            rewrites = rewritten.rescue(self.repo, before, after, rewrites)
            tracked = set(split(self.repo.git("ls-files", "-z")))
            in_tree = {change.old_path or change.path for change in diff.changed(self.repo, before.tree, after.tree)}
            new = {path for path in edited if path not in tracked and is_output(path, path in in_tree)}
            written.record(self.store, [*outputs, *new])
            edited = [path for path in edited if path not in new]
            after = self.snapshot(before)
        receipt = Receipt(name, after.tree, self.surroundings(new_ignored), results, ignored=tuple(new_ignored))
        return replace(receipt, rewritten=tuple(rewrites)), after, edited


def alone(path: Path, progress: Progress) -> AbstractContextManager[None]:
    return locked(path, lambda: progress("Waiting for another check in this directory."))


def unsteady(snapshot: Snapshot, when: str, paths: Sequence[str], rewrites: Sequence[Rewrite] = ()) -> Assessment:
    names = ", ".join(ascii(path)[1:-1] for path in paths[:5]) + (" and more" if paths[5:] else "")
    detail = f"{names} changed {when}. If a check rewrites files, turn that off or have git ignore them; then retry."
    doubt = Problem("tree-changed", detail)
    return Assessment("unverified", snapshot.tree, "", doubts=(doubt,), rewritten=tuple(rewrites))
