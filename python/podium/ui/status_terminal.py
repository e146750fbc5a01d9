"""A run's status in colour."""

import time
from collections.abc import Iterable, Iterator

from rich.console import Console
from rich.live import Live
from rich.text import Text

from podium.engine.status import Status
from podium.views.status_page import Row, Section, lay_out

_SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
_LOOKS = {
    **dict.fromkeys(("verified", "passed", "landed", "done", "closed"), ("✓", "green")),
    **dict.fromkeys(("running", "under way", "busy"), ("●", "cyan")),
    **dict.fromkeys(("paused", "interrupted", "parked", "unverified", "stopped", "cancelled"), ("!", "yellow")),
    "failed": ("✗", "red"),
}
_AT_REST = ("·", "dim")


def show(status: Status) -> None:
    console = Console()
    console.print(draw(status, console))


def follow(statuses: Iterable[Status]) -> None:
    console = Console()
    with Live(console=console, auto_refresh=False) as live:
        for status in statuses:
            live.update(draw(status, console), refresh=True)


def draw(status: Status, console: Console, spare: int = 1) -> Text:
    now = time.time()
    page = lay_out(status, now, console.width, console.height - spare)
    headline = Text(page.headline)
    headline.stylize("bold", 0, page.headline.find(":"))
    start = page.headline.find(page.status)
    headline.stylize(_LOOKS[page.status][1], start, start + len(page.status))
    lines = [headline, *(Text(text, "dim") for text in page.subtitles)]
    for section in page.sections:
        lines += [Text(), *_section(section, _SPINNER[int(now * 4) % len(_SPINNER)])]
    if page.notices:
        lines += [Text(), *(Text(text, "yellow" if is_pressing else "") for text, is_pressing in page.notices)]
    return Text("\n", no_wrap=True, overflow="ellipsis").join(lines)


def _section(section: Section, spinner: str) -> Iterator[Text]:
    yield Text.assemble((section.title, "bold"), (section.summary and f"  {section.summary}", "dim"))
    for row, (name, state, detail, figure) in zip(section.rows, section.cells, strict=True):
        mark, colour = _mark(row, spinner)
        text = Text.assemble("  ", (mark, colour), " ", name, (state, colour), (detail, "dim"), figure)
        text.rstrip()
        yield text
    if section.hidden:
        yield Text(f"    and {section.hidden} more", "dim")


def _mark(row: Row, spinner: str) -> tuple[str, str]:
    return (spinner, "cyan") if row.is_live else _LOOKS.get(row.state, _AT_REST)
