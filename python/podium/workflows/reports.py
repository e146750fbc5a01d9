"""What each kind of agent hands in. The JSON Schema of a report is derived from its type."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from podium.model.work import Finding, Questions, Text, Ticket


class Report(Struct, frozen=True, kw_only=True):
    summary: Text
    questions: Questions = ()


class Pointer(Struct, frozen=True):
    path: str
    why: str


class Exploration(Report, frozen=True):
    files: tuple[Pointer, ...]
    conventions: tuple[str, ...] | str = ()
    tickets: tuple[Ticket, ...] = ()
    checks: dict[Text, Text] = {}
    setup: str | None = None


class Plan(Report, frozen=True):
    tickets: Annotated[tuple[Ticket, ...], Meta(min_length=1)]
    assumptions: tuple[str, ...] = ()
    non_goals: tuple[str, ...] = ()

    @property
    def criteria(self) -> list[str]:
        return [text for ticket in self.tickets for text in ticket.acceptance]


class Dispute(Struct, frozen=True):
    finding: str = ""
    reason: str = ""


class Implementation(Report, frozen=True):
    status: Literal["done", "blocked"]
    concerns: tuple[str, ...] = ()
    disputes: tuple[Dispute | str, ...] = ()
    commit: str = ""


class Criterion(Struct, frozen=True):
    number: int
    met: bool | None
    evidence: Text
    tests: tuple[str, ...] = ()


class Verification(Report, frozen=True):
    criteria: tuple[Criterion, ...]


class Waiver(Struct, frozen=True):
    name: Text
    reason: Text


class Review(Report, frozen=True):
    findings: tuple[Finding, ...]
    accepted: tuple[Waiver, ...] = ()
