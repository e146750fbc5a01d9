"""What a headless run shows on standard error as it goes: a live view for a person, and a log for a file."""

import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import click
lazy import rich.live
lazy from rich.console import Console
lazy from rich.text import Text

from podium.engine.live import Live
from podium.engine.status import Status, status_of
from podium.hosts.headless.driver import Show
from podium.ui.terminal import is_rich
lazy from podium.ui.status_terminal import draw


@contextmanager
def progress() -> Iterator[Show]:
    if not is_rich(sys.stderr):
        yield _log
        return
    console, latest = Console(stderr=True), list[Status]()

    def show(live: Live, lines: Sequence[str]) -> None:
        latest[:] = [status_of(live)]
        for text in _stamped(lines):
            console.print(Text(text, "dim"))

    def view() -> Text:
        return Text("\n") + draw(latest[0], console, spare=2) if latest else Text()

    with rich.live.Live(console=console, get_renderable=view, transient=True):
        yield show
    console.line()


def _log(_: Live, lines: Sequence[str]) -> None:
    for text in _stamped(lines):
        click.echo(text, err=True)


def _stamped(lines: Sequence[str]) -> list[str]:
    return [f"{time.strftime('%H:%M:%S')} {row}" for text in lines for row in text.splitlines()]
