"""The commands that drive a run. With hooks off, these are all that the lead needs."""

import json
import re
import sys
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import click

from podium.engine import state_file, state_view
from podium.engine.journal import Journal
from podium.engine.live import Live, opened
from podium.git.repo import Repo
from podium.hosts.claude import client, orders
from podium.hosts.claude.session import Session
from podium.model.errors import UserError
from podium.model.run import run_of
from podium.ui.headless_command import go_on, headless_options
from podium.ui.inbox import TaskCommand, file_option, text_of
from podium.workflows.actions import Ask
lazy from podium.engine import briefs
lazy from podium.engine.intake import InvalidReport
lazy from podium.engine.ownership import is_interrupted
lazy from podium.views.status_page import describe

STATE_FILES = (".claude/team-orchestration.local.md", ".claude/orchestration.local.md")

run_argument = click.argument("run", required=False)


def _open(run: str | None) -> AbstractContextManager[Live]:
    return client.open_run(Path.cwd(), Session.current(), run)


def _require_id(command: str, run: str | None) -> None:
    if run and not re.fullmatch(r"r\d+", run):
        raise UserError(f"`podium {command}` takes only a run's id. Give your words with: echo 'words' | podium tell")


def _print_next(live: Live, *, again: bool = True) -> None:
    click.echo(json.dumps(orders.handed_over(live, again=again), ensure_ascii=False))


def _print_result(live: Live) -> None:
    """These commands are typed by people too, who want no JSON."""
    if sys.stdout.isatty() or live.run.is_leadless:
        click.echo(live.run.ending.summary if live.run.ending else describe(live))
    else:
        _print_next(live)


@click.command(cls=TaskCommand, context_settings={"ignore_unknown_options": True})
@file_option
@click.argument("command")
@click.argument("words", nargs=-1, metavar="[FLAG]... [--] TASK")
def start(file: Path | None, command: str, words: tuple[str, ...]) -> None:
    """Begin a run of a slash command, and print its first steps."""
    with text_of(file, optional=True) as text:
        repo, id = client.begin(Path.cwd(), command, " ".join([*words, text]), Session.current())
    with opened(repo, id) as live:
        _print_next(live)


@click.command("next")
@run_argument
def next_(run: str | None) -> None:
    """Print what is due and not yet started, or the outcome."""
    with client.open_run(Path.cwd(), Session.current(), run, ended=True) as live:
        _print_next(live)


@click.command()
@click.argument("step")
def brief(step: str) -> None:
    """Print a step's brief. The step then counts as started."""
    with _open(run_of(step)) as live:
        ask = live.step(step)
        if not isinstance(ask, Ask):
            raise UserError(f"Step {step} {'is a check, and has no brief' if ask else 'is over'}.")
        click.echo(briefs.read(live, ask), nl=False, color=True)
        live.start(ask)


@click.command()
@file_option
@click.argument("step")
def report(file: Path | None, step: str) -> None:
    """File an agent's last message, from standard input, and print what is due."""
    if re.fullmatch(r"r\d+", step):
        raise UserError(
            f"`podium report` files the result of an agent's step. For the run's report: podium show {step}"
        )
    with text_of(file) as message, _open(run_of(step)) as live:
        try:
            live.report(step, message)
        except InvalidReport as error:
            again = " Dispatch the step again, with this reason added to its prompt." * (step in live.run.attempts)
            raise UserError(f"The report is refused. {error}{again}") from None
        _print_next(live)


@click.command()
@file_option
@run_argument
def tell(file: Path | None, run: str | None) -> None:
    """Add the user's words to a run, from standard input. They outrank the plan."""
    _require_id("tell", run)
    with text_of(file) as words, _open(run) as live:
        live.tell(words)
        if not live.run.is_leadless:
            _print_next(live, again=False)
        else:
            way_on = f" Go on with `podium resume {live.run.id}`." if is_interrupted(live.run) else ""
            click.echo(f"Run {live.run.id} has your words.{way_on}")


@click.command()
@run_argument
def pause(run: str | None) -> None:
    """Start no more steps until `resume`. Agents that are at work finish theirs."""
    with _open(run) as live:
        live.require_live()
        live.pause("You asked for a pause.")
        _print_result(live)


@click.command()
@file_option
@click.option("--headless", is_flag=True, help="Take the run over from its session, and go on without a lead.")
@headless_options
@run_argument
def resume(file: Path | None, headless: bool, run: str | None, **options: Any) -> None:
    """Go on with a paused, stuck or interrupted run, with the user's words if --file has some.

    In a shell, a run whose session is gone goes on as under `podium run`, as does one given any of its options.
    """
    _require_id("resume", run)
    with text_of(file, optional=True) as words:
        with _open(run) as live:
            live.require_live()
            is_orphan = not Session.current() and (live.run.is_leadless or is_interrupted(live.run))
            if not (headless or is_orphan or any(options.values())):
                client.resume(live, Session.current(), words)
                _print_result(live)
                return
        # The lead may resume unprompted, and must not get project code run that way.
        if Session.current():
            raise UserError("To go on headless, run that command in a shell outside Claude Code.")
        go_on(live, words, options)


@click.command()
@run_argument
def cancel(run: str | None) -> None:
    """End a run. Nothing is undone."""
    with _open(run) as live:
        live.cancel()
        _print_result(live)


@click.command()
def teams() -> None:
    """Say, as JSON, whether agent teams are switched on."""
    found = client.teams()
    click.echo(json.dumps({"available": found.available, "message": found.message}, indent=2))


@click.command()
@click.option("--parallel-group", default=state_view.GROUP, show_default=True, help="The group to print.")
@click.option("--state-file", "path", type=click.Path(dir_okay=False, path_type=Path), help="By default, the run's.")
def merge(parallel_group: str, path: Path | None) -> None:
    """Take in edits to the state file, move the run on, and print how a parallel group stands."""
    try:
        repo = Repo.find(Path.cwd())
    except UserError:
        repo = None
    runs = [Journal(repo.home).load(id) for id in Journal(repo.home).runs(repo.root, live=True)] if repo else []
    root = repo.root if repo else Path.cwd()
    driven = {root / run.spec.state_file: run.id for run in runs if run.spec.state_file}
    known = list(driven) or [root / name for name in STATE_FILES]
    path = path or next((path for path in known if path.exists()), known[0])
    # Read first, so that a file with a mistake in it is reported and left as it is.
    state_file.group_result(path, parallel_group)
    for file, id in driven.items():
        if file.resolve() == path.resolve():
            with _open(id) as live:
                # An edit that the run did not take must not be printed as its result.
                if view := state_file.StateFile.of(live.repo, live.run):
                    view.write(live.flow, live.status)
    click.echo(json.dumps(state_file.group_result(path, parallel_group), indent=2))


COMMANDS = [start, next_, brief, report, tell, pause, resume, cancel, teams, merge]
