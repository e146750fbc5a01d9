"""Squads: who is in one, and what it is asked to read."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

NAME = r"^[a-z0-9][a-z0-9-]{0,39}\Z"
MOST_PARTS = 10
Name = Annotated[str, Meta(pattern=NAME)]
Extent = Literal["change", "release", "project"]


class Lens(Struct, frozen=True, forbid_unknown_fields=True):
    """One specialist's way of looking. `files` and `words` say what it reads first when it cannot read everything."""

    text: str
    description: str = ""
    files: tuple[str, ...] = ()
    words: tuple[str, ...] = ()


class Deliverable(Struct, frozen=True, forbid_unknown_fields=True):
    """What a squad hands over besides its findings: a numbered list, which the judge writes."""

    title: str
    """The list's heading."""
    entries: str
    """What one entry is, and their order."""
    fields: dict[Name, str]
    """What each entry holds besides its title. The closing summary shows the first."""
    notes: str = ""
    """What the specialists are to gather for it."""


class Squad(Struct, frozen=True, forbid_unknown_fields=True):
    specialists: Annotated[tuple[str, ...], Meta(min_length=1, max_length=16)]
    """Up to 16 lenses."""
    purpose: str = ""
    """What its agents are told that it is for. The text after the front matter sets it."""
    goal: str = "this code is released"
    """It completes "must be fixed before", where the user names no goal."""
    more: tuple[str, ...] = ()
    """Those that `--all` adds."""
    scope: Annotated[tuple[Extent, ...], Meta(min_length=1)] = ("change", "project")
    """What it reads when the user names nothing: the first of `change`, `release` or `project` that is not empty."""
    tokens: Annotated[int, Meta(ge=2_000, le=100_000)] = 40_000
    """The most material in one brief, from 2000 to 100000."""
    parts: Annotated[int, Meta(ge=1, le=MOST_PARTS)] = 2
    """The most briefs for one specialist."""
    thorough: bool = False
    """Whether a specialist fills all its briefs even after it has read its own field."""
    decides: bool = False
    """Whether it ends in a go or no-go."""
    deliverable: Deliverable | None = None
    """A numbered list that the judge writes."""
    signals: dict[Name, str] = {}
    """What in a request calls for this squad, as names and meanings."""


class Span(Struct, frozen=True):
    """A change between two commits."""

    label: str
    old: str
    new: str | None = None
    """None for the checkout as it is, with its uncommitted and new files."""


class Target(Struct, frozen=True):
    """What the user's words name. With no span and no paths, the squad's own scope holds."""

    span: Span | None = None
    paths: tuple[str, ...] = ()
    """Files and folders, from the project's root. An empty one is the root."""
    goal: str = ""
    """The words that name none of these."""


class Assignment(Struct, frozen=True):
    """The squads that a run may use, the lenses that they name, and what they are to read."""

    squads: dict[str, Squad]
    lenses: dict[str, Lens]
    target: Target
    set_aside: tuple[str, ...] = ()
    """The project's replacements for the plugin's own that are not used, since the branch changes them."""
