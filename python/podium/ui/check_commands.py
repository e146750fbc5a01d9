"""`podium check`."""

import json
from pathlib import Path

import click

from podium.git.repo import Repo
from podium.model.text import line
lazy from podium.engine import checking
lazy from podium.gates.standalone import check_tree
lazy from podium.git.worktree import merge_base
lazy from podium.ui import check_terminal, check_view


@click.command()
@click.option("--base", metavar="REV", help="Fail only on what was broken or weakened since this branch left REV.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
@click.option(
    "--step", help="The step of a run to check for. A step that is only a check files its result, and exits 0."
)
@click.option("--order", type=click.Path(exists=True, dir_okay=False, path_type=Path), hidden=True)
@click.option(
    "--dir",
    "directory",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    default=".",
    help="A folder of the project, in place of the current one.",
)
def check(base: str | None, as_json: bool, step: str | None, order: Path | None, directory: Path) -> None:
    """Run the project's own checks. Exits 0 if they pass, 1 if they fail, and 3 if they prove nothing."""
    if step and base is not None:
        raise click.UsageError("A step has its own base. Leave out --base or --step.")
    if order:
        done = checking.run_order(order)
        click.echo(json.dumps(check_view.as_json(done)) if as_json else check_view.render(done))
        raise SystemExit(check_view.EXIT[done.verdict])
    repo = Repo.find(directory.absolute())
    commit = None if base is None else merge_base(repo, base)
    filed = False
    if step := step or (None if commit else checking.step_at_work(repo)):
        row, filed = checking.run_step(repo, step, lambda _: None)
        found = row.get(step)
    else:
        with check_terminal.progress() as progress:
            found = check_tree(repo, progress, commit)
    if found is None:
        click.echo(f"Step {step} is over, so nothing was run.")
    elif as_json:
        click.echo(json.dumps(check_view.as_json(found) | ({"base": commit} if commit else {})))
    elif filed:
        for id, each in row.items():
            details = "; ".join(f"{line(one.name)}: {line(one.detail)}" for one in each.checks) or "No checks to run."
            click.echo(details if id == step else f"Then {id}: {details}")
    elif step:
        click.echo(check_view.render(found))
    else:
        against = f"{line(base)} ({commit[:7]})" if base and commit else ""
        check_terminal.show(found, against)
    # A step that has filed its result has done its job, whatever the result.
    if found and not filed:
        raise SystemExit(check_view.EXIT[found.verdict])


COMMANDS = [check]
