"""The command line."""

from pathlib import Path
from typing import Any

import click

from podium.model.errors import UserError
from podium.ui import check_commands, clean_command, report_commands, run_commands, team_commands


class Podium(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (UserError, OSError) as error:
            click.echo(f"podium: {error}", err=True)
            ctx.exit(2)


_MODULES = (run_commands, check_commands, report_commands, team_commands, clean_command)


@click.group(cls=Podium, commands=[command for module in _MODULES for command in module.COMMANDS])
def cli() -> None:
    """Take a coding task through a team of agents, and say "verified" only with proof."""


@cli.command()
def doctor() -> None:
    """Show what Podium finds here, and how to call its scripts."""
    from podium.hosts.claude.doctor import examine

    click.echo(examine(Path.cwd()))


@cli.command()
def demo() -> None:
    """Watch a whole run in the real client, with a scripted model and no account."""
    from podium.demo.show import show

    raise SystemExit(show(click.echo))
