"""What goes into the fan-in, and what comes out. `podium synthesize --json` prints these fields."""

from typing import get_args

from msgspec import Struct

from podium.model.work import Finding, Severity, Text

GOAL = "goal"
"""In `blocks`, it stands for the user's goal, whatever that is."""
SEVERITIES: tuple[Severity, ...] = get_args(Severity)
MAX_FINDINGS = 10_000


class Cleared(Struct, frozen=True):
    """A suspicion that an agent looked into and found baseless."""

    title: Text
    file: str | None = None
    line: int | None = None
    detail: str | None = None


class FindingList(Struct, frozen=True, kw_only=True):
    findings: tuple[Finding, ...]
    cleared: tuple[Cleared, ...] = ()
    summary: str = ""
    notes: tuple[str, ...] | str = ()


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


class Ruling(Struct, frozen=True):
    id: str
    reason: Text


class Downgrade(Ruling, frozen=True):
    severity: Severity


class Link(Struct, frozen=True):
    id: str
    blocks: tuple[str, ...]


class Rulings(Struct, frozen=True, kw_only=True):
    """A judge's changes to a synthesis. What they do not name stands."""

    refuted: tuple[Ruling, ...] = ()
    upheld: tuple[Ruling, ...] = ()
    """These hold, although an agent cleared them."""
    downgraded: tuple[Downgrade, ...] = ()
    """These are real, and do not block the goal."""
    links: tuple[Link, ...] = ()
    duplicates: tuple[tuple[str, ...], ...] = ()

    def ids(self) -> set[str]:
        named = {ruling.id for ruling in (*self.refuted, *self.upheld, *self.downgraded)}
        linked = {name for link in self.links for name in (link.id, *set(link.blocks) - {GOAL})}
        return named.union(linked, *self.duplicates)
