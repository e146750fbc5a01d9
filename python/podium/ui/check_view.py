"""Show what the checks found, to a person or to an agent who pays for every token."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from dataclasses import asdict
from textwrap import indent
from typing import Any

from podium.gates.output import plain
from podium.model.checks import Assessment, Problem, Verdict

EXIT: dict[Verdict, int] = {"passed": 0, "failed": 1, "unverified": 3}

_IN_FULL = 5
_BY_NAME = 20
_OLD_FAILURES = 5


def progress_printer() -> Callable[[str], None]:
    return lambda line: print(plain(line), file=sys.stderr, flush=True)


def as_json(assessment: Assessment) -> dict[str, Any]:
    return asdict(assessment)


def render(assessment: Assessment) -> str:
    cut = assessment.cut
    lines = [f"Checks {assessment.verdict}."]
    for check in assessment.checks:
        lines.append(f"  {check.name}: {check.detail}")
        if check.verdict != "passed":
            lines.append(f"    log: {check.log}")
    lines += _section("Failing:", _problems(assessment.problems, cut.get("problems", 0)))
    lines += _section("Not proven:", _problems(assessment.doubts, 0))
    lines += _section(
        "Weakenings, which block unless a reviewer accepts them by id:",
        [f"{weakening.id}: {weakening.detail}" for weakening in assessment.weakenings],
    )
    lines += _section(
        "Failing on the base too, and not counted:",
        _first(assessment.old_failures, _OLD_FAILURES, cut.get("old_failures", 0)),
    )
    gains = {
        "new": len(assessment.new_tests) + cut.get("new_tests", 0),
        "fixed": len(assessment.fixed) + cut.get("fixed", 0),
    }
    if any(gains.values()):
        lines += ["", f"Tests: {', '.join(f'{count} {word}' for word, count in gains.items() if count)}."]
    return plain("\n".join(lines))


def _section(title: str, entries: Sequence[str]) -> list[str]:
    return ["", title, *(indent(entry, "  ") for entry in entries)] if entries else []


def _problems(problems: Sequence[Problem], cut: int) -> list[str]:
    """One fault often fails many tests alike, so each message is shown once."""
    shown: set[str] = set()
    entries = []
    for problem in problems:
        if problem.detail in shown or len(shown) == _IN_FULL:
            entries.append(problem.id)
        else:
            shown.add(problem.detail)
            entries.append(f"{problem.id}\n{indent(problem.detail, '  ')}".rstrip())
    return _first(entries, _BY_NAME, cut)


def _first(entries: Sequence[str], count: int, cut: int) -> list[str]:
    more = len(entries[count:]) + cut
    return [*entries[:count], *([f"and {more} more"] if more else [])]
