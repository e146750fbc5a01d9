"""The command line."""

import sys
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from podium.model.errors import UserError, explained
from podium.ui.install_command import version_option
lazy from podium.demo.show import show
lazy from podium.hosts.claude.doctor import examine, render
lazy from podium.ui.terminal import is_rich

_MODULES = (
    "run_commands",
    "check_commands",
    "status_commands",
    "report_commands",
    "headless_command",
    "team_commands",
    "synthesize_command",
    "clean_command",
    "install_command",
)
"""Loaded in this order until one has the command, so those that a run waits for come first."""


def _commands() -> Iterator[click.Command]:
    for name in _MODULES:
        yield from import_module(f"podium.ui.{name}").COMMANDS


class Podium(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted([*self.commands, *(str(command.name) for command in _commands())])

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        return self.commands.get(name) or next((command for command in _commands() if command.name == name), None)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (UserError, OSError) as error:
            click.echo(f"podium: {explained(error)}", err=True)
            ctx.exit(2)


@click.group(cls=Podium)
@version_option
def cli() -> None:
    """Take a coding task through a team of agents, and say "verified" only with proof."""


@cli.command()
def doctor() -> None:
    """Examine the machine and the project. Exit 1 if something stops Podium from working."""
    found = examine(Path.cwd())
    click.echo(render(found, click.style if is_rich(sys.stdout) else None))
    raise SystemExit(int(any(one.level == "problem" for one in found)))


@cli.command()
def demo() -> None:
    """Watch a whole run in the real client, with a scripted model and no account."""
    raise SystemExit(show(click.echo))
