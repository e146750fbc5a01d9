"""`podium show` and `podium diff`. Other commands load this module too, so the views are imported late."""

import os
import sys
from pathlib import Path

import click
import msgspec

from podium.hosts.claude import client
from podium.hosts.claude.session import Session
from podium.model.text import visible
lazy from podium.views.html import html
lazy from podium.views.markdown import markdown
lazy from podium.views.patch import patch_of
lazy from podium.views.sarif import sarif
lazy from podium.views.view import view_of

_STDOUT = 1


@click.command()
@click.argument("run", required=False)
@click.option(
    "--format",
    "form",
    type=click.Choice(["md", "json", "html", "sarif"]),
    default="md",
    show_default=True,
    help="The report's format.",
)
@click.option("--json", "as_json", is_flag=True, help="The same as --format json.")
def show(run: str | None, form: str, as_json: bool) -> None:
    """Print a run's report: what it did, and the evidence."""
    output = os.fstat(_STDOUT)
    with client.open_run(Path.cwd(), Session.current(), run, ended=True) as live:
        if as_json or form == "json":
            text = msgspec.json.format(msgspec.json.encode(view_of(live, output))).decode()
        elif form == "md":
            text = markdown(live, output)
        else:
            text = (html if form == "html" else sarif)(view_of(live, output))
    click.echo(text.encode())


@click.command()
@click.argument("run", required=False)
def diff(run: str | None) -> None:
    """Print a run's own change, as a patch."""
    with client.open_run(Path.cwd(), Session.current(), run, ended=True) as live:
        content, remarks = patch_of(live)
    # A pipe gets the exact bytes, and a terminal nothing that could drive it.
    click.echo(visible(content.decode(errors="replace")) if sys.stdout.isatty() else content, nl=False)
    for remark in remarks:
        click.echo(f"podium: {remark}", err=True)


COMMANDS = [show, diff]
