"""`podium install` and `podium --version`."""

import shlex
from collections.abc import Iterator

import click

from podium.model.places import PLUGIN_ROOT, launcher, version
from podium.model.text import inert
lazy from podium.hosts.claude import registration


@click.command()
def install() -> None:
    """Register this copy of Podium as a plugin of your Claude Code. It is safe to repeat."""
    click.echo("\n".join(map(inert, _lines(registration.register()))))


def _lines(former: str | None) -> Iterator[str]:
    yield f"Podium {version()} is registered with Claude Code, which runs it from {PLUGIN_ROOT}."
    if former:
        yield f"It replaces another copy. To go back: claude plugin marketplace add {shlex.quote(former)}"
    yield ""
    yield "Next, start Claude Code in a project, or restart it, and type:"
    yield "  /podium doctor"
    yield "  /team-orchestrate <task>"
    yield "To let checks run unprompted, allow this with /permissions:"
    yield f"  Bash({shlex.quote(str(launcher()))} check *)"


def _show_version(context: click.Context, _: click.Parameter, is_asked: bool) -> None:
    if is_asked:
        click.echo(f"podium {version()}")
        context.exit()


# click's own option reads the package's metadata, which a plugin that came from a marketplace does not have.
version_option = click.option(
    "--version", is_flag=True, is_eager=True, expose_value=False, callback=_show_version, help="Show the version."
)

COMMANDS = [install]
