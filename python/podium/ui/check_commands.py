"""`podium check`."""

import json
from pathlib import Path

import click

from podium.engine import checking
from podium.gates.standalone import check_tree
from podium.git.repo import Repo
from podium.model.text import line
from podium.ui import check_view


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
@click.option("--step", help="The step of a run to check for.")
@click.option("--dir", "directory", type=click.Path(exists=True, file_okay=False, path_type=Path), default=".")
def check(as_json: bool, step: str | None, directory: Path) -> None:
    """Run the project's own checks. Exits 0 if they pass, 1 if they fail, and 3 if they prove nothing."""
    repo = Repo.find(directory.absolute())
    filed = False
    if step := step or checking.step_at_work(repo):
        found, filed = checking.run_step(repo, step, lambda _: None)
    else:
        found = check_tree(repo, check_view.progress_printer())
    if found is None:
        click.echo(f"Step {step} is over, so nothing was run.")
    elif as_json:
        click.echo(json.dumps(check_view.as_json(found)))
    elif filed:
        click.echo("; ".join(f"{line(one.name)}: {line(one.detail)}" for one in found.checks) or "No checks to run.")
    else:
        click.echo(check_view.render(found))
    # A step that has filed its result has done its job, whatever the result.
    if found and not filed:
        raise SystemExit(check_view.EXIT[found.verdict])


COMMANDS = [check]
