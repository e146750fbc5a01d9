"""What several reviewers found, before and after it is merged."""

from msgspec import Struct

from podium.model.work import Finding, Severity, Text


class Cleared(Struct, frozen=True):
    """A suspicion that a reviewer looked into, and found to be no fault."""

    title: Text
    file: str | None = None
    line: int | None = None


class Listing(Struct, frozen=True):
    """One reviewer's report."""

    agent: str
    findings: tuple[Finding, ...]
    cleared: tuple[Cleared, ...] = ()


class Source(Struct, frozen=True):
    agent: str
    finding: Finding
    """With its line corrected and its secrets masked."""
    confirmed: bool | None = None
    """Whether its quote is in its file. None if it has no quote."""


class Merged(Struct, frozen=True, kw_only=True):
    """One fault, however many reviewers saw it."""

    id: str
    """Such as `F3`. It stays the same when the order changes."""
    title: str
    severity: Severity
    fix: str
    place: str
    sources: tuple[Source, ...]
    confirmed: bool | None
    blocks: tuple[str, ...] = ()
    """Goals, and the ids of the findings that cannot be fixed before this one."""
    is_blocker: bool = False
    """Whether a path leads from it to the user's goal."""
    cycle: tuple[str, ...] = ()
    """The ids of the other findings that have to be fixed together with it."""
    refuted: str | None = None
    """The judge's reason."""


class Contradiction(Struct, frozen=True):
    finding: str
    """The id of a merged finding."""
    agent: str
    cleared: Cleared


class Synthesis(Struct, frozen=True):
    goals: tuple[str, ...]
    findings: tuple[Merged, ...]
    """Blockers first, in the order to fix them, and the refuted last."""
    contradictions: tuple[Contradiction, ...] = ()


class Refutation(Struct, frozen=True):
    id: str
    reason: Text


class Link(Struct, frozen=True):
    id: str
    blocks: tuple[str, ...] | str
