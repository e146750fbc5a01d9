"""Units of work, and what reviewers find in them."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Annotated, Literal

from msgspec import Meta, Struct

Text = Annotated[str, Meta(pattern=r"\S")]
Severity = Literal["critical", "high", "medium", "low", "info"]
DEFAULT_GOAL = "release"


class Ticket(Struct, frozen=True):
    id: Text
    title: Text
    acceptance: tuple[Text, ...] = ()
    description: str = ""
    files: tuple[str, ...] = ()
    depends_on: tuple[str, ...] = ()


class Question(Struct, frozen=True):
    question: Text
    default: Text


Questions = Annotated[tuple[Question, ...], Meta(max_length=5)]


class Finding(Struct, frozen=True):
    title: Text
    severity: Severity
    fix: str
    id: str | None = None
    file: str | None = None
    line: int | None = None
    quote: str | None = None
    detail: str | None = None
    blocks: tuple[str, ...] = ()
    """Goals, or the ids of findings in the same report."""

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}" if self.file and self.line else self.file or ""


def blocking(findings: Sequence[Finding]) -> list[Finding]:
    """The findings that send work back: the high and critical, and those with a path to one or to the goal."""
    blockers_of = defaultdict(list)
    for finding in findings:
        for name in finding.blocks:
            blockers_of[name].append(finding)
    found: set[Finding] = set()
    todo = [f for f in findings if f.severity in ("critical", "high") or DEFAULT_GOAL in f.blocks]
    while todo:
        finding = todo.pop()
        found.add(finding)
        todo += blockers_of.pop(finding.id or "", [])
    return [finding for finding in findings if finding in found]
