"""`podium status` and `podium runs`. Other commands load this module too, so the views are imported late."""

import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
lazy import shutil

import click
import msgspec

from podium.engine.journal import Journal
from podium.engine.live import Live
from podium.engine.ownership import is_interrupted
from podium.git.repo import Repo
from podium.hosts.claude import client
from podium.hosts.claude.session import Session
from podium.model.text import duration, line
from podium.ui.terminal import is_rich
lazy from podium.engine.history import Entry, entry
lazy from podium.engine.status import Status, status_of
lazy from podium.ui import status_terminal
lazy from podium.views.status_page import plain

TICK_SECONDS = 0.25
_PIPED_SIZE = (80, sys.maxsize)

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


@click.command()
@click.argument("run", required=False)
@click.option("--watch", is_flag=True, help="Keep the view up to date until the run ends.")
@json_option
def status(run: str | None, watch: bool, as_json: bool) -> None:
    """Show where a run stands, who is at work and what it has cost."""
    with client.open_run(Path.cwd(), Session.current(), run) as live:
        pass
    statuses = _watched(live) if watch else [status_of(live)]
    with suppress(KeyboardInterrupt):
        if is_rich(sys.stdout) and not as_json:
            status_terminal.follow(statuses) if watch else status_terminal.show(*statuses)
        else:
            _print_changes(statuses, as_json)


def _watched(live: Live) -> Iterator[Status]:
    """The status at each tick. It takes no lock, and replays the run only when the journal has grown."""
    current = status_of(live)
    yield current
    while not current.ended:
        time.sleep(TICK_SECONDS)
        if live.journal.length(current.run) > len(live.run.events) or is_interrupted(live.run) != current.interrupted:
            live = Live(live.repo, current.run)
            current = status_of(live)
        yield current


def _print_changes(statuses: Iterable[Status], as_json: bool) -> None:
    previous, shown = None, None
    for current in statuses:
        if current == previous:
            continue
        previous, size = current, _size()
        if as_json:
            click.echo(msgspec.json.encode(current))
        # With the clock held still, so that the time alone is no change.
        elif (timeless := plain(current, current.began, *size)) != shown:
            click.echo(("\n\n" if shown else "") + plain(current, time.time(), *size))
            shown = timeless


def _size() -> tuple[int, int]:
    columns, lines = shutil.get_terminal_size()
    return (columns, lines - 1) if sys.stdout.isatty() else _PIPED_SIZE


@click.command()
@click.option("--limit", "-n", type=click.IntRange(1, 10**9), default=20, show_default=True, help="How many to list.")
@json_option
def runs(limit: int, as_json: bool) -> None:
    """List the repository's runs, newest first."""
    repo = Repo.around(Path.cwd())
    ids = Journal(repo.home).all_runs()
    entries = [entry(repo, id) for id in ids[:limit]]
    if as_json:
        click.echo(msgspec.json.encode(entries))
    elif not entries:
        click.echo("There are no runs yet. Start one with /team-orchestrate <task>.")
    else:
        click.echo("\n".join(_table(entries)))
        if ids[limit:]:
            click.echo(f"and {len(ids) - limit} older: podium runs --limit {len(ids)}")


def _table(entries: list[Entry]) -> Iterator[str]:
    rows = [("run", "began", "outcome", "time", "tokens", "command"), *map(_cells, entries)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    room = max(_size()[0] - sum(widths[:-1]) - 10, 20) if sys.stdout.isatty() else 100
    for run, began, outcome, took, tokens, command in rows:
        cells = (run.ljust(widths[0]), began.ljust(widths[1]), outcome.ljust(widths[2]), took.rjust(widths[3]))
        yield "  ".join([*cells, tokens.rjust(widths[4]), line(command, room)])


def _cells(entry: Entry) -> tuple[str, ...]:
    is_stalled = entry.interrupted and entry.status == "running"
    return (
        entry.run,
        time.strftime("%b %d %H:%M", time.localtime(entry.began)),
        "interrupted" if is_stalled else entry.status,
        duration((entry.ended or time.time()) - entry.began),
        "not recorded" if entry.tokens is None else f"{entry.tokens:,}",
        line(f"/{entry.command} {entry.task}"),
    )


COMMANDS = [status, runs]
