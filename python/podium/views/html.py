"""A run as one page that needs nothing else: no script, and no request."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import jinja2

from podium.model.text import count, duration, line
from podium.views import graph, wording
from podium.views.timeline import Span
from podium.views.view import View
from podium.workflows import costs

_WORDS = {
    "good": "verified,passed,proven,landed,fixed,accepted",
    "bad": "failed,not met,critical,high,blocked,blocker,altered,not accepted",
    "warn": "unverified,unproven,for you to check,medium,paused,unfinished,unconfirmed,override,open,parked,stale",
    "info": "observed,running,in progress,low",
}
_TONES = {word: tone for tone, words in _WORDS.items() for word in words.split(",")}
_ACTIVITIES = {
    **dict.fromkeys(("explore", "plan", "route", "inspect"), "reading"),
    **dict.fromkeys(("review", "verify", "judge"), "judging"),
    "attack": "attacking",
    "check": "checks",
}


def html(view: View) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "line": line,
        "counted": count,
        "duration": lambda seconds: f"{seconds:.1f} s" if seconds < 10 else duration(seconds),
        "number": "{:,}".format,
        "share": lambda part, whole: f"{100 * part / (whole or 1):.2f}%",
        "tone": lambda word: _TONES.get(word, "plain"),
        "activity": lambda kind: _ACTIVITIES.get(kind, "working"),
    }
    environment.globals |= {"wording": wording, "graph": graph, "costs": costs}
    return environment.get_template("report.html.j2").render(view=view, lanes=_lanes(view.timeline))


def _lanes(timeline: Sequence[Span]) -> dict[str, list[list[Span]]]:
    """For each ticket or agent, as many rows as it needs for no two spans to overlap."""
    lanes: dict[str, list[list[Span]]] = defaultdict(list)
    for span in timeline:
        rows = lanes[span.ticket or span.agent]
        if free := next((row for row in rows if row[-1].end <= span.start), None):
            free.append(span)
        else:
            rows.append([span])
    return lanes
