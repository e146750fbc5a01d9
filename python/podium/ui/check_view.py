"""Show what the checks found, to a person or to an agent who pays for every token."""

from collections.abc import Sequence
from textwrap import indent
from typing import Any

from msgspec import to_builtins

from podium.gates.output import plain
from podium.model.checks import Assessment, CheckSummary, Problem, Verdict
from podium.model.text import count, some

EXIT: dict[Verdict, int] = {"passed": 0, "failed": 1, "unverified": 3}
UNDO = "To undo that: "

_IN_FULL = 5
_BY_NAME = 20
_IN_PASSING = 5


def as_json(assessment: Assessment) -> dict[str, Any]:
    return dict(to_builtins(assessment))


def render(assessment: Assessment, against: str = "", *, in_run: bool = True) -> str:
    lines = [headline(assessment, against)]
    for check in assessment.checks:
        lines.append(f"  {check.name}: {detail(check)}")
        if check.verdict != "passed" and check.log:
            lines.append(f"    log: {check.log}")
    for _, title, entries in sections(assessment, in_run=in_run):
        lines += ["", title, *(indent(entry, "  ") for entry in entries)]
    return plain("\n".join(lines))


def detail(check: CheckSummary) -> str:
    if not check.old:
        return check.detail
    return f"{check.detail} ({'only old failures' if check.verdict == 'passed' else count(check.old, 'old failure')})"


def headline(assessment: Assessment, against: str) -> str:
    return f"Checks {assessment.verdict}{f' against {against}' if against else ''}."


def sections(assessment: Assessment, *, in_run: bool) -> list[tuple[Verdict | None, str, list[str]]]:
    """Each with the verdict that it speaks for, its title and its entries."""
    cut = assessment.cut
    weakened = "Weakenings, which block unless a reviewer accepts them by id:" if in_run else "Weakened:"
    old = _first(assessment.old_failures, _IN_PASSING, cut.get("old_failures", 0))
    rewritten = [f"{some(one.paths)}\n  {UNDO}{one.restore}" for one in assessment.rewritten]
    listed: list[tuple[Verdict | None, str, list[str]]] = [
        ("failed", "Failing:", _problems(assessment.problems, cut.get("problems", 0))),
        ("unverified", "Not proven:", _problems(assessment.doubts, 0)),
        ("failed", weakened, [f"{weakening.id}: {weakening.detail}" for weakening in assessment.weakenings]),
        ("unverified", "Rewritten while the checks ran:", rewritten),
        (None, "Failing on the base too, and not counted:", old),
        ("passed", "Fixed:", [] if in_run else _first(assessment.fixed, _IN_PASSING, cut.get("fixed", 0))),
        (None, "Left out, since the change touches none of their paths:", list(assessment.left_out)),
    ]
    gains = {
        "new": len(assessment.new_tests) + cut.get("new_tests", 0),
        # Outside a run they are listed.
        "fixed": len(assessment.fixed) + cut.get("fixed", 0) if in_run else 0,
    }
    tally = ", ".join(f"{number} {word}" for word, number in gains.items() if number)
    shown = [section for section in listed if section[2]]
    return [*shown, (None, f"Tests: {tally}.", [])] if tally else shown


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


def _first(entries: Sequence[str], shown: int, cut: int) -> list[str]:
    more = len(entries[shown:]) + cut
    return [*entries[:shown], *([f"and {more} more"] if more else [])]
