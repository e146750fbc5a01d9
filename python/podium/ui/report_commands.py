"""`podium show` and `podium diff`. Every command loads this module, so the views are imported late."""

import sys
from pathlib import Path
from pkgutil import resolve_name

import click
import msgspec

from podium.hosts.claude import client
from podium.hosts.claude.session import Session
from podium.model.text import visible


@click.command()
@click.argument("run", required=False)
@click.option("--format", "form", type=click.Choice(["md", "json", "html", "sarif"]), default="md", show_default=True)
def show(run: str | None, form: str) -> None:
    """Print a run's report: what it did, and the evidence."""
    from podium.views.markdown import markdown
    from podium.views.view import view_of

    with client.open_run(Path.cwd(), Session.current(), run, ended=True) as live:
        if form == "md":
            text = markdown(live)
        elif form == "json":
            text = msgspec.json.format(msgspec.json.encode(view_of(live))).decode()
        else:
            text = resolve_name(f"podium.views.{form}:{form}")(view_of(live))
    click.echo(text.encode())


@click.command()
@click.argument("run", required=False)
def diff(run: str | None) -> None:
    """Print a run's own change, as a patch."""
    from podium.views.patch import patch_of

    with client.open_run(Path.cwd(), Session.current(), run, ended=True) as live:
        content, remarks = patch_of(live)
    # A pipe gets the exact bytes, and a terminal nothing that could drive it.
    click.echo(visible(content.decode(errors="replace")) if sys.stdout.isatty() else content, nl=False)
    for remark in remarks:
        click.echo(f"podium: {remark}", err=True)


COMMANDS = [show, diff]
