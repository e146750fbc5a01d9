"""What the journal stores. Names and fields here are the journal's format: add to them, rename nothing."""

import time
from typing import Any, Literal

from msgspec import Raw, Struct, field
from msgspec.structs import astuple

from podium.model.checks import Check
from podium.model.overview import Overview
from podium.model.record import Record
from podium.model.settings import Settings
from podium.model.snapshot import Snapshot
from podium.model.squad import Assignment
from podium.model.team import AnyMove
from podium.model.work import Ticket

Mode = Literal["team", "sequential"]
Outcome = Literal["verified", "unverified", "failed", "cancelled", "done"]
BUILDS = ("build", "arena")
"""The workflows that make one change."""
WRITERS = (*BUILDS, "backlog")
"""Those that change code at all."""


class Unproven(Struct, frozen=True):
    """A change in the checkout that was never verified. A follow-up is judged together with it, against its base."""

    base: Snapshot
    last: Snapshot
    paths: tuple[str, ...]


class Earlier(Struct, frozen=True, kw_only=True):
    """What a follow-up knows of the runs before it."""

    run: str
    tasks: tuple[str, ...]
    """All that the user has asked for so far."""
    work: tuple[str, ...] = ()
    findings: str = ""
    files: dict[str, str] = {}
    start: str | None = None
    """The commit that has the work, if the checkout does not."""
    unproven: Unproven | None = None


class Instructions(Struct, frozen=True):
    text: str
    replace: bool = False


class Spec(Struct, frozen=True, kw_only=True):
    """Everything that a run fixes at its start."""

    command: str
    workflow: str
    task: str
    flags: dict[str, str]
    options: dict[str, Any]
    """The `metadata` of the command's file."""
    root: str
    settings: Settings
    checks: tuple[Check, ...]
    mode: Mode
    mode_reason: str
    team_available: bool
    state_file: str | None = None
    notices: tuple[str, ...] = ()
    """Shown under the banner."""
    isolated: bool = False
    """Whether the work is done in worktrees, and left on a branch."""
    tickets: tuple[Ticket, ...] = ()
    """Those of a backlog's file, or of a squad's findings."""
    assignment: Assignment | None = None
    earlier: Earlier | None = None
    instructions: dict[str, Instructions] = {}
    """The project's own, by role."""


class Teams(Struct, frozen=True):
    """Whether the host has agent teams, and how it knows."""

    available: bool
    message: str


class Owner(Struct, frozen=True):
    """The process that drives a run, and its name for the conversation."""

    pid: int
    session: str
    lock: str | None = None
    """A headless host has no conversation, and holds this file. Its pid would mean nothing after a reboot."""


class Terms(Struct, frozen=True, kw_only=True):
    """What the user has granted a headless run. Each limit is a total, or a time of day."""

    max_cost: float | None = None
    max_tokens: int | None = None
    deadline: float | None = None
    allow: tuple[str, ...] = ()
    permission_mode: str | None = None
    untrusted: bool = False
    unsandboxed_checks: bool = False
    scheduler: str | None = None


class Change(Struct, frozen=True):
    """What a run's verdict is about."""

    old: str
    new: str
    """Trees or commits."""
    snapshot: Snapshot | None = None
    """The user's checkout at the verdict, unless the work is on a branch."""
    branch: str | None = None
    paths: tuple[str, ...] | None = None
    """The run's own files, where others may have changed more."""
    foreign: tuple[tuple[str, str], ...] = ()
    """The trees before and after each edit that others made on the way."""
    aside: str = ""
    """Names the user's untracked files at the start, whose old content no tree holds."""


class Ending(Struct, frozen=True):
    status: Outcome
    summary: str
    reason: str | None = None
    change: Change | None = None
    record: Record | None = None
    overview: Overview = field(default_factory=Overview)
    """An ended run is shown without a replay, which a later release might take another way."""


class Event(Struct, frozen=True, kw_only=True, tag=True):
    at: float = field(default_factory=time.time)


class Started(Event, frozen=True):
    spec: Spec


class Owned(Event, frozen=True):
    owner: Owner


class Granted(Event, frozen=True):
    terms: Terms


class Announced(Event, frozen=True):
    """The lead has been handed these steps, and the user has been told of them."""

    steps: tuple[str, ...]


class Began(Event, frozen=True):
    step: str
    locked: bool = False
    """Whether the process at work holds the step's lock, which shows if it is still alive."""


class Launched(Event, frozen=True):
    """The host has a name for the agent at work on a step."""

    step: str
    agent: str
    teammate: str | None = None


class Closed(Event, frozen=True):
    agent: str


class Reported(Event, frozen=True):
    """The result of any action: an agent's report, a check's assessment, what an effect found."""

    step: str
    value: Raw
    denied: tuple[str, ...] = ()
    """The tools for which the agent was refused permission."""


class Tokens(Struct, frozen=True):
    input: int = 0
    cache_write: int = 0
    cache_read: int = 0
    output: int = 0

    def __add__(self, other: Tokens) -> Tokens:
        return Tokens(*map(int.__add__, astuple(self), astuple(other), strict=True))

    @property
    def total(self) -> int:
        return sum(astuple(self))


class Spent(Event, frozen=True):
    """All that one agent has used so far, by model, as its host recorded it."""

    step: str
    agent: str
    tokens: dict[str, Tokens]
    dollars: float | None = None
    """The client's estimate, which only a headless host is given."""


class Conversed(Event, frozen=True):
    """A headless agent has had an answer from the model, in a conversation that can be taken up again."""

    step: str
    session: str


class Delayed(Event, frozen=True):
    """The model or the cluster is out of reach, and the run waits for it until this time."""

    until: float
    reason: str


class Unasked(Event, frozen=True):
    """Nobody was there to ask, so a question took its default, a call was refused, or a stray file was put by."""

    topic: Literal["question", "permission", "file"]
    text: str


class Rejected(Event, frozen=True):
    step: str
    reason: str


class Lost(Event, frozen=True):
    step: str
    reason: str
    counts: bool = True
    """False where the step is not at fault, so that it uses up no retry."""
    gone: bool = True
    """False where the agent may still be at work, and has to be stopped."""


class GaveUp(Event, frozen=True):
    """A step was lost too often, and the run goes on without it."""

    step: str
    reason: str


class Overridden(Event, frozen=True):
    step: str
    passed: bool


class Moved(Event, frozen=True):
    """The lead of an ad-hoc team has done this."""

    move: AnyMove


class Told(Event, frozen=True):
    text: str


class FellBack(Event, frozen=True):
    """Team mode gave way to sequential mode."""

    reason: str


class Unavailable(Event, frozen=True):
    """The provider has no such model for this user, so the session's own stands in."""

    model: str


class Nudged(Event, frozen=True):
    """The lead was about to stop with work due, and was told to go on."""


class Interjected(Event, frozen=True):
    """The user spoke, so the lead's turn is theirs."""


class Paused(Event, frozen=True):
    reason: str


class Resumed(Event, frozen=True):
    pass


class Ended(Event, frozen=True):
    ending: Ending


AnyEvent = (
    Started
    | Owned
    | Granted
    | Announced
    | Began
    | Launched
    | Closed
    | Reported
    | Spent
    | Conversed
    | Delayed
    | Unasked
    | Rejected
    | Lost
    | GaveUp
    | Overridden
    | Moved
    | Told
    | FellBack
    | Unavailable
    | Nudged
    | Interjected
    | Paused
    | Resumed
    | Ended
)
