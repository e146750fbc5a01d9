"""A squad's reports, and the effects by which its material is gathered and its findings are joined."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from msgspec import Meta, Struct

from podium.findings.lists import FindingList, Rulings
from podium.model.faults import Synthesis
from podium.model.record import Record
from podium.model.snapshot import Snapshot
from podium.model.squad import Squad
from podium.model.work import Finding, Questions, Text
from podium.workflows.actions import Effect

MOST_IN_A_REPORT = 50


class Inspection(FindingList, frozen=True, kw_only=True):
    summary: Text
    questions: Questions = ()
    findings: Annotated[tuple[Finding, ...], Meta(max_length=MOST_IN_A_REPORT)]
    left_out: Annotated[int, Meta(ge=0)] = 0
    """How many lesser findings it had no room for."""


class Judgement(Rulings, frozen=True, kw_only=True):
    summary: Text
    questions: Questions = ()
    entries: tuple[dict[str, str | tuple[str, ...]], ...] = ()
    """Those of the squad's deliverable."""

    @property
    def texts(self) -> list[dict[str, str]]:
        """The entries, with any list written out."""
        return [
            {name: text if isinstance(text, str) else "\n".join(f"- {x}" for x in text) for name, text in one.items()}
            for one in self.entries
        ]


class Portion(Struct, frozen=True):
    """The material of one brief."""

    file: str
    """In the run's folder. Specialists on the same material share it."""
    pieces: tuple[tuple[str, int, int], ...]
    """A path, which piece of it this is, and how many it has."""


class Reading(Struct, frozen=True, kw_only=True):
    """What a squad reads, and who reads which part."""

    label: str
    checkout: Snapshot
    old: str | None
    """The commit that a change starts from. None where whole files are read."""
    new: str
    """A tree or a commit."""
    is_checked_out: bool
    digest: str
    size: int
    """How many files are in scope."""
    outline: str
    """The first of their names, and if none can be read, why."""
    portions: dict[str, tuple[Portion, ...]]


class Gather(Effect[Reading], frozen=True, kw_only=True):
    returns: Any = Reading
    squad: Squad


class Synthesize(Effect[Synthesis], frozen=True, kw_only=True):
    returns: Any = Synthesis
    reading: Reading
    reports: Sequence[tuple[str, Inspection]]


class Sitting(Struct, frozen=True):
    """All that came of a squad's agents."""

    name: str
    squad: Squad
    reading: Reading
    synthesis: Synthesis
    judgement: Judgement | None
    read: Mapping[str, Sequence[Portion]]
    """What each specialist has reported on."""
    left_out: Mapping[str, int]
    """How many lesser findings each specialist had no room for."""
    agents: Mapping[str, str]
    """The name of each step's agent."""
    failures: Mapping[str, str]
    """By step."""
    preface: str = ""


class Conclusion(Struct, frozen=True):
    summary: str
    synthesis: Synthesis
    record: Record


class Conclude(Effect[Conclusion], frozen=True, kw_only=True):
    """Apply the judge's rulings, and write the report."""

    returns: Any = Conclusion
    sitting: Sitting
