"""The limits on a headless run's money, tokens and time."""

import time

from msgspec.structs import replace

from podium.model.events import Terms
from podium.model.run import Run
from podium.model.text import clock, line, some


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


def stop_reason(run: Run, needs_agents: bool) -> str | None:
    """Checks cost only time, so a run whose agents are done is not stopped by their cost."""
    reasons = [text for field, text in reached(run).items() if needs_agents or field == "deadline"]
    advice = "Everything is kept. Resuming lifts that limit, unless you give it again to allow so much more."
    return " ".join([*reasons, advice]) if reasons else None


def renewed(terms: Terms, run: Run | None, cost: float | None, tokens: int | None, minutes: float | None) -> Terms:
    """Each allowance counts from now. Without one the old limit holds, unless the user was told that it is reached."""
    dollars, used = (run.dollars or 0, run.tokens.total) if run else (0, 0)
    told = [field for field, text in reached(run).items() if text.split()[0] in (run.paused or "")] if run else []
    limits = {
        "max_cost": cost and dollars + cost,
        "max_tokens": tokens and used + tokens,
        "deadline": minutes and time.time() + minutes * 60,
    }
    return replace(terms, **dict.fromkeys(told) | {field: limit for field, limit in limits.items() if limit})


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
