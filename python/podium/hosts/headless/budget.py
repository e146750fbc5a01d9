"""The limits on a headless run's money, tokens and time."""

import time

from msgspec.structs import replace

from podium.model.events import Terms
from podium.model.run import Run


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


def renewed(run: Run, terms: Terms, cost: float | None, tokens: int | None, minutes: float | None) -> Terms:
    """Each allowance counts from now. Without one, what is left of the old limit holds, if anything is."""
    limits = {
        "max_cost": cost and (run.dollars or 0) + cost,
        "max_tokens": tokens and run.tokens.total + tokens,
        "deadline": minutes and time.time() + minutes * 60,
    }
    return replace(terms, **dict.fromkeys(reached(run)) | {field: limit for field, limit in limits.items() if limit})
