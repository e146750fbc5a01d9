"""The limits on a headless run's money, tokens and time."""

import time
from collections.abc import Iterable
from typing import Any

from msgspec.structs import replace

from podium.engine.live import Live
from podium.model.events import Granted, Terms
from podium.model.run import Run
from podium.model.text import clock, line, some
from podium.workflows.actions import Ask, Step


def reached(run: Run) -> dict[str, str]:
    """In words, by the field of `Terms`."""
    terms, dollars, tokens, found = run.terms, run.dollars or 0, run.tokens.total, {}
    if terms.max_cost and dollars >= terms.max_cost:
        found["max_cost"] = f"--max-cost is reached: the agents have used about ${dollars:.2f}."
    if terms.max_tokens and tokens >= terms.max_tokens:
        found["max_tokens"] = f"--max-tokens is reached: the agents have used {tokens:,}."
    if terms.deadline and time.time() >= terms.deadline:
        found["deadline"] = "--max-minutes is reached."
    return found


def binding(limits: dict[str, str], steps: Iterable[Step[Any]]) -> dict[str, str]:
    """Those that stop these steps. Checks cost only time."""
    has_agents = any(isinstance(step, Ask) for step in steps)
    return {field: text for field, text in limits.items() if has_agents or field == "deadline"}


def enforce(live: Live, limits: dict[str, str]) -> None:
    """Pause at these limits. A limit is lifted only by the pause that tells the user of it."""
    run = live.run
    if limits and not (run.ending or run.paused):
        advice = "Everything is kept. Resuming lifts that limit, unless you give it again to allow so much more."
        live.pause(" ".join([*limits.values(), advice]))
        live.append(Granted(replace(run.terms, **dict.fromkeys(limits))))


def in_words(terms: Terms) -> str:
    limits = [
        terms.max_cost and f"${terms.max_cost:.2f} in all",
        terms.max_tokens and f"{terms.max_tokens:,} tokens in all",
        terms.deadline and f"until {clock(terms.deadline)}",
    ]
    grants = [
        terms.permission_mode and f" Permission mode: {terms.permission_mode}.",
        terms.allow and f" Allowed: {some(terms.allow)}.",
        terms.scheduler and f" Cluster: {line(terms.scheduler)}.",
    ]
    budget = ", ".join(str(text) for text in limits if text) or "none"
    return f"Budget: {budget}." + "".join(str(text) for text in grants if text)
