"""Clear away what ended runs have left. It starts from git's records, so a run that left nothing costs nothing."""

import re
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from podium.engine import removal, worktrees
from podium.engine.journal import Journal
from podium.git import branch, linked
from podium.git.pulls import drop_pulls
from podium.git.repo import GitError, Repo
from podium.model.events import Started
from podium.model.locks import locked

_BRANCH = re.compile(r"podium-(r\d+)(?:-\d+)?")


class Cleaning(Struct):
    branches: list[str]
    """Those of ended runs that are not merged."""
    removed: list[Path] = []
    kept: dict[Path, list[str]] = {}
    """With what each one holds."""
    live: set[str] = set()
    pulls: int = 0
    """How many fetched pull requests were dropped."""


def clean(repo: Repo) -> Cleaning:
    journal = Journal(repo.home)
    # Inside one of Podium's worktrees, the HEAD that counts is the project's.
    project = Repo(repo.common, repo.common) if worktrees.run_at(repo.root) else repo
    names = filter(None, map(_BRANCH.fullmatch, branch.unmerged(project, "podium-r*")))
    done = Cleaning([name[0] for name in names if not journal.is_live(name[1])])
    with locked(repo.home / "clean.lock"):
        for path in linked.listed(repo):
            if not (run := worktrees.run_at(path)):
                continue
            if journal.is_live(run):
                done.live.add(run)
            elif held := _remove(project, run, path):
                done.kept[path] = held
            else:
                done.removed.append(path)
        done.pulls = drop_pulls(project, _being_read(journal))
    return done


def _being_read(journal: Journal) -> Iterator[str]:
    """The commits that live squads are about."""
    for id in filter(journal.is_live, journal.all_runs()):
        assignment = journal.load(id, only=(Started,)).spec.assignment
        if assignment and (span := assignment.target.span) and span.new:
            yield span.new


def _remove(repo: Repo, run: str, path: Path) -> list[str]:
    try:
        return removal.remove_if_saved(repo, run, path)
    except (GitError, OSError) as error:
        return [f"files that could not be examined or removed ({error})"]
