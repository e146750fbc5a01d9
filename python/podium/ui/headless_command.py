"""`podium run`, and the part of `podium resume` that goes on without a lead."""

import os
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn
lazy import importlib.util
lazy import logging
lazy import math

import click

from podium.engine.live import Live, opened
from podium.hosts.headless.options import Options
from podium.model.errors import UserError
from podium.model.events import Terms
from podium.model.places import SCRIPT
from podium.model.text import line
from podium.ui.inbox import TaskCommand, file_option, text_of
lazy from podium.engine import commands
lazy from podium.engine.offer import offer
lazy from podium.hosts.headless import host
lazy from podium.hosts.headless.driver import Show
lazy from podium.ui.progress import progress

EXIT = {"verified": 0, "done": 0, "paused": 3, "running": 3}
_ENVIRONMENT = "PODIUM_ENVIRONMENT"


def _positive(_: click.Context, __: click.Parameter, value: float | None) -> float | None:
    if value is not None and not 0 < value < math.inf:
        raise click.BadParameter("it must be a number above 0.")
    return value


def _rules(_: click.Context, __: click.Parameter, rules: tuple[str, ...]) -> tuple[str, ...]:
    if wrong := [rule for rule in rules if not re.fullmatch(r"(?:[A-Z]\w*|mcp__[\w*-]+)(?:\(.+\))?", rule, re.DOTALL)]:
        raise click.BadParameter(f"{wrong[0]!r} is no permission rule. One looks like 'Bash(npm test *)'.")
    return rules


_OPTIONS = (
    click.option("--max-cost", type=float, callback=_positive, metavar="USD", help="Pause at this estimated cost."),
    click.option("--max-tokens", type=int, callback=_positive, metavar="N", help="Pause at this many tokens."),
    click.option("--max-minutes", type=float, callback=_positive, metavar="N", help="Pause after this long."),
    click.option("--allow", multiple=True, callback=_rules, metavar="RULE", help="Add a permission rule. Repeatable."),
    click.option(
        "--permission-mode",
        type=click.Choice(["acceptEdits", "auto", "bypassPermissions"]),
        help="For every agent. By default only those that edit have edits accepted.",
    ),
    click.option("--untrusted", is_flag=True, help="Load no project's Claude Code settings, and no MCP server."),
    click.option("--unsandboxed-checks", is_flag=True, help="Run checks although your settings restrict commands."),
    click.option("--scheduler", metavar="ADDRESS", help="Send a backlog's steps to this Dask cluster, or `local`."),
)


def headless_options[F: Callable[..., Any]](command: F) -> F:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


@click.command(cls=TaskCommand, context_settings={"ignore_unknown_options": True})
@file_option
@headless_options
@click.argument("command")
@click.argument("words", nargs=-1, metavar="[FLAG]... [--] TASK")
def run(file: Path | None, command: str, words: tuple[str, ...], **options: Any) -> None:
    """Run a slash command with no lead and nobody watching. Exits 0 if verified or done, 1 if not, 3 if paused.

    COMMAND is team-orchestrate, orchestrate, backlog, arena, or a squad such as team-review. Its own flags, such as
    --quick, come before the task. For example:

    \b
      podium run backlog tickets.md --max-cost 40 --allow 'Bash(npm test *)'
      podium run team-orchestrate --quick 'Add a --json flag'
    """
    _refuse_stray_flags(command, words)
    terms = Options(**options).terms(None)
    _require_extra(terms)
    with text_of(file, optional=True) as text:
        arguments = " ".join([*words, text])
        _attend(lambda show: host.run(Path.cwd(), command, arguments, terms, show))


def _refuse_stray_flags(command: str, words: tuple[str, ...]) -> None:
    """A mistyped budget must not become a word of the task."""
    head = words[: words.index("--")] if "--" in words else words
    definition = commands.load(command)
    _, task = definition.parse(" ".join(head), needs_task=False)
    if stray := [word for word in head if re.fullmatch(r"--\w\S*", word) and word in task.split()]:
        raise UserError(
            f"{line(stray[0], 40)} is unknown, or comes after the task. Put `--` before a task that has such words. "
            f"Usage: podium run {definition.name} {definition.hint}"
        )


def go_on(live: Live, words: str, options: dict[str, Any]) -> None:
    terms = Options(**options).terms(live.run)
    _require_extra(terms)
    _attend(lambda show: host.resume(live, words, terms, show))


def _attend(drive: Callable[[Show], Live]) -> NoReturn:
    logging.disable(logging.ERROR)  # the SDK and Dask log with a traceback what they then raise
    try:
        with progress() as show:
            live = drive(show)
    except KeyboardInterrupt:  # before the first step
        click.echo("Interrupted. If the run has begun, `podium resume` goes on with it.")
        raise SystemExit(EXIT["paused"]) from None
    with opened(live.repo, live.run.id) as live:
        due = offer(live)
    click.echo(f"Run {live.run.id} goes on in another session." if due.status == "running" else due.say)
    if (dollars := live.run.dollars) is not None:
        click.echo(f"\nThe agents have used {live.run.tokens.total:,} tokens, about ${dollars:.2f}.", err=True)
    raise SystemExit(EXIT.get(due.status, 1))


def _require_extra(terms: Terms) -> None:
    """Start again in the pinned environment that has it, which the launcher builds on first use."""
    extra = "cluster" if terms.scheduler else "headless"
    modules = ["claude_agent_sdk", *(["distributed"] if terms.scheduler else [])]
    is_pinned = os.environ.pop(_ENVIRONMENT, None) == extra
    if all(map(importlib.util.find_spec, modules)):
        return
    if is_pinned:
        raise UserError(f"Podium's environment {sys.prefix} is damaged. Delete it, then retry.")
    command = ["sh", str(SCRIPT), *sys.argv[1:]]
    os.execve("/bin/sh", command, os.environ | {_ENVIRONMENT: extra})


COMMANDS = [run]
