"""Whether what a verdict was about is still as it was."""

from pathlib import Path
from typing import Literal

from msgspec import Struct

from podium.gates.bench import Bench
from podium.gates.receipt import Receipt
from podium.gates.store import Store
from podium.git import aside, branch, snapshot
from podium.git.names import readable
from podium.git.repo import Repo
from podium.model.errors import UserError
from podium.model.run import Run
from podium.model.snapshot import Snapshot


class Drift(Struct, frozen=True):
    state: Literal["unchanged", "changed", "merged", "gone", "unknown"]
    branch: str | None = None
    """None for the checkout's files."""
    paths: tuple[str, ...] = ()


def drift_of(repo: Repo, run: Run) -> Drift | None:
    """None for a run that has no verdict on the checkout or on a branch."""
    change = run.ending.change if run.ending else None
    try:
        if change and change.branch:
            if tip := repo.resolve(f"refs/heads/{change.branch}"):
                return Drift("unchanged" if tip == change.new else "changed", change.branch)
            is_merged = repo.resolve("HEAD") and repo.resolve(change.new) and branch.contains(repo, "HEAD", change.new)
            return Drift("merged" if is_merged else "gone", change.branch)
        if change and change.snapshot:
            paths = _edited(repo, run, change.snapshot)
            return Drift("changed" if paths else "unchanged", paths=paths)
    except UserError, OSError:  # the checkout has been deleted, or what was kept of it
        return Drift("unknown")
    return None


def _edited(repo: Repo, run: Run, then: Snapshot) -> tuple[str, ...]:
    bench = Bench(repo, run.id, (), run.spec.settings)
    # `git add` moves an untracked file into the tree, and leaves it as it was.
    marks = aside.load(repo, then.aside)
    paths = snapshot.differing(repo, then, bench.snapshot(then))
    edited = {readable(p) for p in paths if p not in marks or marks[p] != aside.fingerprint(repo.root, p)}
    if receipt := _receipt(bench.store, then.tree):
        edited = edited.difference(receipt.ignored).union(_edited_ignored(bench, receipt))
    return tuple(sorted(edited))


def _receipt(store: Store, tree: str) -> Receipt | None:
    """The latest for this tree."""
    files = sorted(store.folder.glob("*/receipt.json"), key=lambda file: file.stat().st_mtime_ns, reverse=True)
    receipts = (store.receipt(file.parent.name) for file in files)
    return next((receipt for receipt in receipts if receipt and receipt.tree == tree), None)


def _edited_ignored(bench: Bench, receipt: Receipt) -> list[str]:
    """No snapshot holds the new source files that git ignores, so they are compared with the receipt's copies."""
    # The copies are from before the checks, which may have rewritten the files.
    if not receipt.ignored or bench.surroundings(receipt.ignored) == receipt.environment:
        return []
    root, copies = bench.repo.root, bench.store.folder / receipt.id / "ignored"
    return [path for path in receipt.ignored if _content(root / path) != _content(copies / path)]


def _content(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None
