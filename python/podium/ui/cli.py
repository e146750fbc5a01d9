"""The command line."""

import sys
from pathlib import Path
from typing import Any

import click

from podium.model.errors import UserError
from podium.ui import (
    check_commands,
    clean_command,
    headless_command,
    install_command,
    report_commands,
    run_commands,
    status_commands,
    synthesize_command,
    team_commands,
)
from podium.ui.terminal import is_rich


class Podium(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (UserError, OSError) as error:
            click.echo(f"podium: {error}", err=True)
            ctx.exit(2)


_MODULES = (
    run_commands,
    headless_command,
    status_commands,
    check_commands,
    report_commands,
    synthesize_command,
    team_commands,
    clean_command,
    install_command,
)


@click.group(cls=Podium, commands=[command for module in _MODULES for command in module.COMMANDS])
@install_command.version_option
def cli() -> None:
    """Take a coding task through a team of agents, and say "verified" only with proof."""


@cli.command()
def doctor() -> None:
    """Examine the machine and the project. Exit 1 if something stops Podium from working."""
    from podium.hosts.claude.doctor import examine, render

    found = examine(Path.cwd())
    click.echo(render(found, click.style if is_rich(sys.stdout) else None))
    raise SystemExit(int(any(one.level == "problem" for one in found)))


@cli.command()
def demo() -> None:
    """Watch a whole run in the real client, with a scripted model and no account."""
    from podium.demo.show import show

    raise SystemExit(show(click.echo))
