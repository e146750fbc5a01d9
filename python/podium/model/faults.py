"""Findings once they are joined. The journal stores these, and `podium synthesize --json` prints their fields."""

from msgspec import Struct

from podium.model.work import Finding, Severity, Text

GOAL = "goal"
"""In `blocks`, it stands for the user's goal, whatever that is."""


class Cleared(Struct, frozen=True):
    """A suspicion that an agent looked into and found baseless."""

    title: Text
    file: str | None = None
    line: int | None = None
    detail: str | None = None


class Source(Finding, frozen=True, kw_only=True):
    """One agent's account of a fault."""

    agent: str
    confirmed: bool | None = None
    """Whether its quote is in its file. None if it gave no quote."""
    stated_line: int | None = None
    """The line that the agent gave, if that was wrong."""
    removed: bool = False
    """Whether the quote is of code that the change took out, so that the line is one of the old file."""


class Fault(Struct, frozen=True, kw_only=True):
    """All the findings that are about one thing. The title, place and fix are those of the first source."""

    id: str
    title: str
    severity: Severity
    file: str | None
    line: int | None
    fix: str
    confirmed: bool | None
    sources: tuple[Source, ...]
    blocks: tuple[str, ...] = ()
    """The goal, and the ids of the faults that cannot be fixed before this one."""
    blocker: bool = False
    """Whether it blocks the goal, directly or through others."""
    cycle: str | None = None
    """Faults that block each other share this: the id of the first of them."""
    ruling: str | None = None
    """Why the judge refuted, upheld or downgraded it."""
    absorbed: tuple[str, ...] = ()
    """The ids of the faults that the judge found to be this one."""

    @property
    def label(self) -> str:
        return "/".join((self.id, *self.absorbed))

    @property
    def agents(self) -> list[str]:
        return list(dict.fromkeys(source.agent for source in self.sources))

    @property
    def is_serious(self) -> bool:
        return self.blocker or self.severity in ("critical", "high")


class Contradiction(Struct, frozen=True):
    finding: str
    title: str
    found_by: tuple[str, ...]
    cleared_by: str
    cleared: Cleared


class Remarks(Struct, frozen=True):
    agent: str
    summary: str
    notes: tuple[str, ...]


class Synthesis(Struct, frozen=True):
    findings: tuple[Fault, ...]
    """The blockers come first, each after whatever blocks it."""
    contradictions: tuple[Contradiction, ...] = ()
    refuted: tuple[Fault, ...] = ()
    remarks: tuple[Remarks, ...] = ()
