"""A run's status, laid out to fit a screen, and as plain text. Other people's words are made inert here."""

import re
import textwrap
import time
from collections import Counter
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from podium.engine.drift import Drift
from podium.engine.live import Live
from podium.engine.status import Outcome, Spending, Status, Work, status_of
from podium.model.overview import Item
from podium.model.text import clock, count, duration, inert, line, some

NOT_RECORDED = "not recorded"
_INTERRUPTED = "Interrupted: its session is gone. Take it over with `/podium resume`, or use `/podium cancel`."
_PRESSING = ("under way", "busy", "parked", "failed", "stopped", "unverified", "waiting", "pending", "open")
"""The states whose rows are the last to be cut."""
_SUBJECTS = {"base": "the base", "change": "the change", "earlier change": "an earlier state of the change"}


class Row(Struct, frozen=True):
    name: str
    state: str = ""
    detail: str = ""
    figure: str = ""
    rank: int = 0
    """Where there is no room, the highest goes first."""
    is_live: bool = False


class Section(Struct, frozen=True):
    title: str
    rows: list[Row] = []
    summary: str = ""
    hidden: int = 0

    @property
    def cells(self) -> list[list[str]]:
        """Each row's name, state, detail and figure, padded to line up."""
        table = [(row.name, row.state, row.detail, row.figure) for row in self.rows]
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        return [
            [f"{text:{side}{width}}  " if width else "" for text, side, width in zip(row, "<<<>", widths, strict=True)]
            for row in table
        ]


class Page(Struct, frozen=True):
    status: str
    headline: str
    subtitles: list[str]
    sections: list[Section]
    notices: list[tuple[str, bool]]
    """Lines, and whether each calls for the user's attention."""


def describe(live: Live) -> str:
    """For the client, which indents it and whose screen cannot be measured from a hook."""
    return plain(status_of(live), time.time(), 72, 40)


def plain(status: Status, now: float, width: int, height: int) -> str:
    page = lay_out(status, now, width, height)
    lines = [page.headline, *page.subtitles]
    for section in page.sections:
        lines += ["", f"{section.title}: {section.summary}".removesuffix(": ")]
        lines += ["  " + "".join(row) for row in section.cells]
        lines += [f"  and {section.hidden} more"] if section.hidden else []
    lines += ["", *(text for text, _ in page.notices)] if page.notices else []
    return "\n".join(text.rstrip() for text in lines)


def lay_out(status: Status, now: float, width: int, height: int) -> Page:
    verb = "has" if status.status == "failed" else "is"
    word = "interrupted" if status.interrupted and status.status == "running" else status.status
    headline = line(f"Run {status.run} {verb} {word}{_reservation(status)}: /{status.command} {status.task}", width)
    subtitles = textwrap.wrap(", ".join(_facts(status, now)), width)
    notices = [
        (part, is_pressing)
        for text, is_pressing in _notices(status, now)
        for paragraph in text.split("\n")
        for part in textwrap.wrap(paragraph, width, subsequent_indent=_indent(paragraph), break_on_hyphens=False)
    ]
    sections = [_narrowed(section, width) for section in _sections(status, now)]
    room = height - 1 - len(subtitles) - len(notices) - bool(notices)
    return Page(word, headline, subtitles, _shortened(sections, room), notices)


def _reservation(status: Status) -> str:
    """What the outcome's one word would hide."""
    if failed := sum(agent.state == "failed" for agent in status.agents):
        return f", with {count(failed, 'failed agent')}"
    return ", with your override" if status.outcome and status.outcome.overrides else ""


def _indent(paragraph: str) -> str:
    number = re.match(r" *\d+\. ", paragraph)
    return " " * number.end() if number else ""


def _facts(status: Status, now: float) -> Iterator[str]:
    yield f"Took {duration(status.ended - status.began)}" if status.ended else f"{duration(now - status.began)} so far"
    if status.round:
        yield f"round {status.round} of {status.max_rounds}"
    if status.iteration:
        yield f"iteration {status.iteration} of {status.max_iterations}"
        yield f"{status.mode} mode"


def _notices(status: Status, now: float) -> Iterator[tuple[str, bool]]:
    if status.reason:
        yield _question(status.reason) if status.status == "paused" else line(status.reason, 300), True
    if status.status == "paused":
        yield status.way_on, False
    elif status.interrupted:
        yield status.way_on if status.headless else _INTERRUPTED, True
    elif status.delay and status.delay.until > now:
        yield f"Waiting until {clock(status.delay.until)}: {line(status.delay.reason)}", True
    if status.outcome:
        yield from _left_open(status, status.outcome)
    if drift := status.since_verdict:
        yield _drift(drift), drift.state not in ("unchanged", "merged")
        if status.outcome and status.outcome.branch and drift.state not in ("gone", "merged"):
            yield f"Take the work with: git merge {line(status.outcome.branch)}", False
    if status.ended:
        yield f"The report: `/podium report {status.run}` or `podium show {status.run}`.", False


def _question(reason: str) -> str:
    """Its lines stay apart, since they may be numbered questions."""
    text = inert(reason)
    return text if len(text) <= 2000 else text[:1999] + "…"


def _left_open(status: Status, outcome: Outcome) -> Iterator[tuple[str, bool]]:
    if outcome.to_check:
        yield (
            f"{outcome.to_check} {'criterion is' if outcome.to_check == 1 else 'criteria are'} for you to check.",
            True,
        )
    if outcome.findings:
        blockers = count(outcome.blockers, "blocker") if outcome.blockers else "no blockers"
        yield f"{count(outcome.findings, 'open finding')}, with {blockers}.", bool(outcome.blockers)
    elif status.workflow in ("squad", "route") and status.status == "done" and status.agents:
        yield "No findings from the agents that reported.", False


def _drift(drift: Drift) -> str:
    if drift.branch:
        what = {"unchanged": "not moved", "changed": "moved", "merged": "been merged"}.get(drift.state, "been deleted")
        return f"Branch {line(drift.branch)} has {what} since the verdict."
    if drift.state == "changed":
        return f"The tree has changed since the verdict: {some([line(path, 60) for path in drift.paths], 3)}."
    if drift.state == "unchanged":
        return "The tree is unchanged since the verdict."
    return "Podium cannot tell whether the tree has changed since the verdict: the checkout or its snapshot is gone."


def _sections(status: Status, now: float) -> Iterator[Section]:
    if status.phases:
        yield Section("Phases", [_row(item) for item in status.phases])
    for title, items in (("Tickets", status.tickets), ("Agents", status.agents), ("Todos", status.todos)):
        if items:
            tally = Counter(item.state for item in sorted(items, key=lambda item: _rank(item.state)))
            yield Section(title, [_row(item) for item in items], ", ".join(f"{n} {x}" for x, n in tally.items()))
    if status.working:
        yield Section("At work", [_at_work(work, now, status.interrupted) for work in status.working])
    if checks := status.checks:
        rows = [Row(one.name, one.verdict, one.detail, rank=_rank(one.verdict)) for one in checks.results]
        yield Section(f"Checks on {_SUBJECTS[checks.of]}", rows, checks.verdict)
    yield _tokens(status.tokens, is_over=bool(status.ended))


def _rank(state: str) -> int:
    return _PRESSING.index(state) if state in _PRESSING else len(_PRESSING)


def _row(item: Item) -> Row:
    detail = f"{line(item.title, 28)} ({item.note})" if item.title and item.note else item.title or item.note
    return Row(item.name, item.state, detail, rank=2 * _rank(item.state) + bool(item.needs))


def _at_work(work: Work, now: float, is_interrupted: bool) -> Row:
    name = f"{line(work.ticket, 20)}: {work.title}" if work.ticket else work.title
    if work.since is None or is_interrupted:
        return Row(name, figure="interrupted" if work.since else "not started", rank=1)
    return Row(name, figure=duration(now - work.since), is_live=True)


def _tokens(spent: Spending, is_over: bool) -> Section:
    if spent.total is None:
        return Section("Tokens", summary=NOT_RECORDED if is_over or spent.not_recorded else f"{NOT_RECORDED} so far")
    rows = [
        Row(step.partition(".")[2], detail=model, figure=f"{tokens.total:,}", rank=-tokens.total)
        for step, models in spent.by_step.items()
        for model, tokens in models.items()
    ]
    rows += [Row(step.partition(".")[2], figure=NOT_RECORDED) for step in spent.not_recorded]
    if len(spent.by_model) > 1:
        sums = spent.by_model.items()
        rows += [Row("all steps", detail=name, figure=f"{x.total:,}", rank=-spent.total) for name, x in sums]
    gap = f", and {len(spent.not_recorded)} of the steps {NOT_RECORDED}" if spent.not_recorded else ""
    who = "the agents" if is_over or spent.dollars is not None else "agents that have finished"
    cost = "" if spent.dollars is None else f", about ${spent.dollars:.2f}"
    return Section("Tokens", rows, f"{spent.total:,} by {who}{cost}{gap}")


def _narrowed(section: Section, width: int) -> Section:
    has_details = any(row.detail for row in section.rows)
    rows = [replace(row, name=line(row.name, width * (2 if has_details else 3) // 5)) for row in section.rows]
    columns = zip(*((row.name, row.state, row.figure) for row in rows), strict=True)
    # The terminal's view puts a mark in front of each row.
    room = width - 4 - sum(longest + 2 for column in columns if (longest := max(map(len, column))))
    return replace(section, rows=[replace(row, detail=line(row.detail, max(room, 8))) for row in rows])


def _shortened(sections: list[Section], room: int) -> list[Section]:
    """Rows go from the tokens until few are left, and then from whichever section is the longest."""
    shown = [len(section.rows) for section in sections]

    def height() -> int:
        return sum(2 + number + (number < len(one.rows)) for one, number in zip(sections, shown, strict=True))

    while height() > room and max(shown) > 1:
        shown[-1 if shown[-1] > 2 else shown.index(max(shown))] -= 1
    return [_cut(section, number) for section, number in zip(sections, shown, strict=True)]


def _cut(section: Section, number: int) -> Section:
    if number >= len(section.rows) - 1:  # the line that says so would take that row's place
        return section
    kept = sorted(sorted(range(len(section.rows)), key=lambda at: section.rows[at].rank)[:number])
    return replace(section, rows=[section.rows[at] for at in kept], hidden=len(section.rows) - number)
