"""`scripts/evals`."""

import shutil
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import click

from podium.model.errors import UserError
from scorer.case import Case, Points
from scorer.cases import CASES
from scorer.stage import Stage

names_argument = click.argument("names", nargs=-1, type=click.Choice(list(CASES)), metavar="[CASE]...")
repeat_option = click.option("--repeat", type=click.IntRange(1), default=1, help="Try each case this many times.")


def _chosen(names: Sequence[str], repeat: int = 1) -> list[Case]:
    return [CASES[name] for name in dict.fromkeys(names or CASES) for _ in range(repeat)]


class Table:
    """It prints each row at once, since a model takes minutes."""

    def __init__(self) -> None:
        self.points: list[bool] = []
        self.costs: list[float] = []
        click.echo("| case | folder | points | cost | points not met |\n|---|---|---|---|---|")

    def add(self, stage: Stage, points: Points, cost: float | None = None) -> None:
        self.points += points.values()
        self.costs += [] if cost is None else [cost]
        failed = "; ".join(name for name, passed in points.items() if not passed)
        self._row(stage.case.name, stage.folder.name, list(points.values()), cost, failed)

    def close(self) -> bool:
        """Whether every point is passed."""
        self._row("all", "", self.points, sum(self.costs) if self.costs else None, "")
        return all(self.points)

    def _row(self, name: str, folder: str, points: Sequence[bool], cost: float | None, failed: str) -> None:
        dollars = "" if cost is None else f"${cost:.2f}"
        click.echo(f"| {name} | {folder} | {sum(points)}/{len(points)} | {dollars} | {failed} |")


@click.group()
def cli() -> None:
    """Score Podium's prompts on small cases. With no command, `run` is meant."""


@cli.command(epilog=f"Cases: {', '.join(CASES)}.")
@names_argument
@repeat_option
@click.option("--model", help="Use this model for every role, in place of Podium's choice.")
def run(names: Sequence[str], repeat: int, model: str | None) -> None:
    """Try the cases with your Claude Code login or ANTHROPIC_API_KEY."""
    folder, table = Path(tempfile.mkdtemp()), Table()
    for case in _chosen(names, repeat):
        stage = Stage.create(case, folder)
        cost = stage.perform(model)
        table.add(stage, stage.score(), cost)
    if not table.close():
        click.echo(f"The replies and repositories are kept in {folder}", err=True)
        sys.exit(1)
    shutil.rmtree(folder)


@cli.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@names_argument
@repeat_option
def prepare(folder: Path, names: Sequence[str], repeat: int) -> None:
    """Write each case's repository and prompt, for a model that you reach in some other way."""
    if folder.exists() and any(folder.iterdir()):
        raise UserError(f"{folder} is not empty. Name a new folder.")
    click.echo("| case | prompt | its last message goes in |\n|---|---|---|")
    for case in _chosen(names, repeat):
        stage = Stage.create(case, folder)
        stage.write_prompt()
        click.echo(f"| {case.name} | {stage.prompt} | {stage.reply} |")


@cli.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@names_argument
def score(folder: Path, names: Sequence[str]) -> None:
    """File the replies in a prepared folder, and score them."""
    if not (stages := Stage.found(_chosen(names), folder)):
        raise UserError(f"{folder} holds no such case. Make it with `scripts/evals prepare`.")
    table = Table()
    for stage in stages:
        if not stage.reply.exists():
            table.add(stage, {"has a reply": False})
            continue
        if error := stage.file(stage.reply.read_text(errors="replace")):
            click.echo(f"{stage.reply}: {error}", err=True)
        table.add(stage, stage.score())
    sys.exit(0 if table.close() else 1)


def main(arguments: Sequence[str]) -> None:
    is_named = arguments and arguments[0] in (*cli.commands, "--help")
    try:
        cli(arguments if is_named else ["run", *arguments], prog_name="scripts/evals")
    except UserError as error:
        click.echo(f"scripts/evals: {error}", err=True)
        sys.exit(2)
