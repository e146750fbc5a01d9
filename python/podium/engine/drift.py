"""Whether what a verdict was about is still as it was."""

from typing import Literal

from msgspec import Struct

from podium.gates.bench import Bench
from podium.git import aside, snapshot
from podium.git.names import readable
from podium.git.repo import GitError, Repo
from podium.model.run import Run
from podium.model.snapshot import Snapshot


class Drift(Struct, frozen=True):
    state: Literal["unchanged", "changed", "gone", "unknown"]
    branch: str | None = None
    """None for the checkout's files."""
    paths: tuple[str, ...] = ()


def drift_of(repo: Repo, run: Run) -> Drift | None:
    """None for a run that has no verdict on the checkout or on a branch."""
    change = run.ending.change if run.ending else None
    try:
        if change and change.branch:
            tip = repo.resolve(f"refs/heads/{change.branch}")
            return Drift("gone" if not tip else "unchanged" if tip == change.new else "changed", change.branch)
        if change and change.snapshot:
            paths = _edited(repo, run, change.snapshot)
            return Drift("changed" if paths else "unchanged", paths=paths)
    except (GitError, OSError):  # the checkout has been deleted, or its snapshot pruned
        return Drift("unknown")
    return None


def _edited(repo: Repo, run: Run, then: Snapshot) -> tuple[str, ...]:
    now = Bench(repo, run.id, (), run.spec.settings).snapshot(then)
    # `git add` moves an untracked file into the tree, and leaves it as it was.
    marks = aside.load(repo, then.aside)
    paths = snapshot.differing(repo, then, now)
    return tuple(readable(p) for p in paths if p not in marks or marks[p] != aside.fingerprint(repo.root, p))
