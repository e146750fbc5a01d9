"""`podium clean`."""

import shlex
from collections.abc import Iterator
from pathlib import Path

import click

from podium.engine import cleaning
from podium.git.repo import Repo
from podium.model.text import count, some


@click.command()
def clean() -> None:
    """Remove the worktrees and fetched pull requests of ended runs. Unsaved work and branches stay."""
    click.echo("\n".join(_lines(cleaning.clean(Repo.find(Path.cwd())))) or "Nothing to clean.")


def _lines(done: cleaning.Cleaning) -> Iterator[str]:
    if done.removed:
        yield f"Removed {count(len(done.removed), 'worktree')} with nothing unsaved."
    if done.pulls:
        yield f"Removed the refs of {count(done.pulls, 'fetched pull request')}."
    for path, held in done.kept.items():
        place = shlex.quote(str(path))
        yield f"Kept {place}, because it holds {some(held)}."
        yield "  To keep the work: commit it there on a branch (`git switch -c NAME`), and move ignored files out."
        yield f"  To drop it: git worktree remove --force --force {place}"
    for name in done.branches:
        yield f"Branch {name} is not merged. Take it with `git merge {name}`, or drop it with `git branch -D {name}`."
    for run in sorted(done.live):
        yield f"Run {run} is live, so its worktrees stay. `podium cancel {run}` ends it."


COMMANDS = [clean]
