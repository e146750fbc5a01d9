"""An arena's reports, and the effects by which attacks are tried, kept and taken out again."""

from collections.abc import Mapping, Sequence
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


class FindFork(Effect[str], frozen=True, kw_only=True):
    """Gives the commit at which the branch left the default one, or nothing."""

    returns: Any = str


class ListAdded(Effect[list[str]], frozen=True, kw_only=True):
    """The files of a site that did not exist at an earlier snapshot."""

    returns: Any = list[str]
    site: Site
    since: Snapshot


class Try(Effect[dict[str, Trial]], frozen=True, kw_only=True):
    """Look tests up in a receipt. A name that fits no test, or several, is left out."""

    returns: Any = dict[str, Trial]
    site: Site
    assessment: Assessment
    names: Sequence[str]


class Weigh(Effect[dict[str, Standing]], frozen=True, kw_only=True):
    """How each landed attack stands on a checked tree."""

    returns: Any = dict[str, Standing]
    site: Site
    assessment: Assessment
    attacks: Sequence[Attack]


class PutBack(Effect[list[str]], frozen=True, kw_only=True):
    """Make these paths as they were at a snapshot. Gives those that it cannot, since they were untracked then."""

    returns: Any = list[str]
    site: Site
    to: Snapshot
    paths: Sequence[str]


class Prune(Effect[list[str]], frozen=True, kw_only=True):
    """Of these new files, keep only these tests and the files that they name. Gives the files that stay."""

    returns: Any = list[str]
    site: Site
    files: Sequence[str]
    tests: Mapping[str, Sequence[str]]


class Freeze(Effect[bool], frozen=True, kw_only=True):
    """Tell the guard which files no agent may edit."""

    returns: Any = bool
    site: Site
    paths: Sequence[str]
