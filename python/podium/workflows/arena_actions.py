"""An arena's reports, and the effects by which attacks are tried, kept and taken out again."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from podium.findings.lists import Ruling
from podium.model.checks import Assessment
from podium.model.snapshot import Snapshot
from podium.model.work import Finding
from podium.workflows.actions import Effect, Site
from podium.workflows.reports import Report

MOST_ATTACKS = 10
Standing = Literal["fixed", "open", "altered"]


class Claim(Finding, frozen=True, kw_only=True):
    test: str = ""


class Attacks(Report, frozen=True):
    findings: Annotated[tuple[Claim, ...], Meta(max_length=MOST_ATTACKS)]


class Refereeing(Report, frozen=True):
    refuted: tuple[Ruling, ...] = ()


class Trial(Struct, frozen=True):
    """A test as the project's runner reported it."""

    test: str
    path: str
    outcome: Literal["passed", "failed", "skipped"]
    message: str
    failing: tuple[str, ...]
    """Its cases that failed. Each has to pass, so that dropping a parameter is no fix."""


class Attack(Struct, frozen=True, kw_only=True):
    id: str
    round: int
    lens: str
    claim: Claim
    trial: Trial | None = None
    rejected: str | None = None
    """Why it does not count."""
    tree: str = ""
    """For one that landed, the tree that has its test as it has to stay."""


@dataclass(frozen=True, kw_only=True)
class FindFork(Effect[str]):
    """Gives the commit at which the branch left the default one, or nothing."""

    returns: Any = str


@dataclass(frozen=True, kw_only=True)
class ListAdded(Effect[list[str]]):
    """The files of a site that did not exist at an earlier snapshot."""

    returns: Any = list[str]
    site: Site
    since: Snapshot


@dataclass(frozen=True, kw_only=True)
class Try(Effect[dict[str, Trial]]):
    """Look tests up in a receipt. A name that fits no test, or several, is left out."""

    returns: Any = field(default_factory=lambda: dict[str, Trial])
    site: Site
    assessment: Assessment
    names: Sequence[str]


@dataclass(frozen=True, kw_only=True)
class Weigh(Effect[dict[str, Standing]]):
    """How each landed attack stands on a checked tree."""

    returns: Any = field(default_factory=lambda: dict[str, Standing])
    site: Site
    assessment: Assessment
    attacks: Sequence[Attack]


@dataclass(frozen=True, kw_only=True)
class PutBack(Effect[list[str]]):
    """Make these paths as they were at a snapshot. Gives those that it cannot, since they were untracked then."""

    returns: Any = list[str]
    site: Site
    to: Snapshot
    paths: Sequence[str]


@dataclass(frozen=True, kw_only=True)
class Prune(Effect[list[str]]):
    """Of these new files, keep only these tests and the files that they name. Gives the files that stay."""

    returns: Any = list[str]
    site: Site
    files: Sequence[str]
    tests: Mapping[str, Sequence[str]]


@dataclass(frozen=True, kw_only=True)
class Freeze(Effect[bool]):
    """Tell the guard which files no agent may edit."""

    returns: Any = bool
    site: Site
    paths: Sequence[str]
