"""`podium check` for a person: colour and live progress on a terminal, and plain lines anywhere else."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

lazy from rich.console import Console
lazy from rich.live import Live
lazy from rich.padding import Padding
lazy from rich.spinner import Spinner
lazy from rich.table import Table
lazy from rich.text import Text

from podium.gates.output import plain
from podium.model.checks import Assessment, Verdict
from podium.model.text import duration, line
from podium.ui import check_view
from podium.ui.terminal import is_rich

_COLOURS: dict[Verdict | None, str] = {"passed": "green", "failed": "red", "unverified": "yellow", None: "default"}
_MARKS: dict[Verdict, str] = {"passed": "✓", "failed": "✗", "unverified": "?"}


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    if not is_rich(sys.stderr):
        yield lambda text: print(plain(text), file=sys.stderr, flush=True)
        return
    # For each subject, its latest line and, while it runs, when that began.
    rows: dict[str, tuple[str, float | None]] = {}
    spinner = Spinner("dots", style="cyan")

    def note(text: str) -> None:
        subject, running, _ = text.partition(": running ")
        subject = subject if running else next((name for name in rows if text.startswith(f"{name}: ")), text)
        rows[subject] = line(text), time.monotonic() if running else None

    def draw() -> Table:
        table = Table.grid(padding=(0, 1), expand=True)
        table.add_column(width=1)
        table.add_column(ratio=1, no_wrap=True)
        table.add_column(justify="right", style="dim")
        for text, began in list(rows.values()):
            if began is None:
                table.add_row("·", Text(text), style="dim")
            else:
                table.add_row(spinner, Text(text), duration(time.monotonic() - began))
        return table

    with Live(console=Console(stderr=True), get_renderable=draw, transient=True, refresh_per_second=8):
        yield note


def show(assessment: Assessment, against: str) -> None:
    if not is_rich(sys.stdout):
        print(check_view.render(assessment, against, in_run=False))
        return
    console, table = Console(), Table.grid(padding=(0, 2))
    for check in assessment.checks:
        name = Text.assemble((_MARKS[check.verdict], _COLOURS[check.verdict]), " ", (line(check.name), "bold"))
        table.add_row(
            name, Text(line(check_view.detail(check))), Text(f"{check.seconds:.1f} s", "dim", justify="right")
        )
    console.print(table)
    for verdict, title, entries in check_view.sections(assessment, in_run=False):
        console.print(Text(f"\n{title}", f"bold {_COLOURS[verdict]}"))
        for entry in entries:
            for number, text in enumerate(plain(entry).splitlines()):
                if text.startswith(f"  {check_view.UNDO}"):
                    # Unwrapped, so that the command can be copied.
                    console.print(Text(f"  {text}"), soft_wrap=True)
                    continue
                console.print(Padding(Text(text.removeprefix("  ")), (0, 0, 0, 4 if number else 2), expand=False))
    console.print()
    for check in assessment.checks:
        if check.verdict != "passed" and check.log:
            # Unwrapped, so that the path can be copied.
            console.print(Text(f"log: {plain(check.log)}", "dim"), soft_wrap=True)
    console.print(Text(check_view.headline(assessment, against), f"bold {_COLOURS[assessment.verdict]}"))
