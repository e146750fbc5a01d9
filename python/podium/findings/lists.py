"""What goes into the fan-in: each agent's list, and a judge's rulings."""

from typing import get_args

from msgspec import Struct

from podium.model.faults import GOAL, Cleared
from podium.model.work import Finding, Severity, Text

SEVERITIES: tuple[Severity, ...] = get_args(Severity)
MAX_FINDINGS = 10_000


class FindingList(Struct, frozen=True, kw_only=True):
    findings: tuple[Finding, ...]
    cleared: tuple[Cleared, ...] = ()
    summary: str = ""
    notes: tuple[str, ...] | str = ()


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
