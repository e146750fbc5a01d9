"""What a workflow can ask for. An action is plain data: the engine or a host carries it out."""

from collections.abc import Callable, Mapping
from typing import Any, Literal

from msgspec import Struct

from podium.model.checks import Assessment, Check
from podium.model.snapshot import Snapshot

SLOW_CHECK_SECONDS = 300

TestOutcome = Literal["passed", "passed before", "failed", "skipped"] | None
ConflictKind = Literal["marked", "unmarked", "gone there", "gone here"]


class Conflict(Struct, frozen=True):
    path: str
    kind: ConflictKind
    """Only the first has markers. In the last two, the branch or the ticket has no file at the path."""
    ours: str | None
    """The blob that the ticket had."""
    subjects: tuple[str, ...]
    """Of the landed commits that touch the path."""


class Site(Struct, frozen=True, kw_only=True):
    """A directory under work, and what its checks are measured against."""

    directory: str
    checks: tuple[Check, ...]
    base: Snapshot
    last: Snapshot
    """The latest snapshot, which tells the run's new files from the user's."""
    mentions: str = ""
    """The task and the plan. An old failure that they name has to pass."""
    final: bool = False
    """Whether the checks that are kept for the end are due."""
    isolated: bool = False
    """Whether it is a worktree of the run's own."""
    needs_base: bool = False
    """Whether the base has been checked, so that no verdict may go without its receipt."""
    conflicts: tuple[Conflict, ...] = ()
    """What the latest merge has left for the implementer."""


class Action[R](Struct, frozen=True, kw_only=True):
    id: str
    returns: Any
    """The type of the result, R."""


class Step[R](Action[R], frozen=True, kw_only=True):
    """Work for the host."""

    kind: str
    title: str
    site: Site
    ticket: str | None = None


class Ask[R](Step[R], frozen=True, kw_only=True):
    """An agent, its brief and the type of its report: JSON, or for `str` its last message as it is."""

    role: str
    template: str
    context: Mapping[str, Any] = {}
    model: str | None = None
    writes: bool = False
    at_start: Effect[Any] | None = None
    """Done as the agent is first started, if the host tells of that."""
    follows: str | None = None
    """An earlier step whose agent takes this one too, if it is still there."""
    masked: bool = False
    """Whether what has the look of a secret in its report is masked before that is stored."""
    objection: Callable[[R], str | None] = lambda report: None
    """What is wrong with a report that fits its schema, if anything."""


class RunChecks(Step[Assessment], frozen=True, kw_only=True):
    """Project code, so it runs under the user's permissions."""

    returns: Any = Assessment
    kind: str = "check"
    on_base: bool = False
    setup: str | None = None
    """A command to run first."""
    expected_seconds: float = 0


class Hold(Action[bool], frozen=True, kw_only=True):
    """Wait for the user. The result is whether they agreed. Any other words of theirs join the run's notes."""

    returns: Any = bool
    reason: str
    wants: Literal["a resume", "yes or no", "approval", "an answer"] = "a resume"
    """Resuming without a word agrees to the first, declines the second, and does not settle the others."""
    subject: str = ""
    """What the agents are told that an answer is to."""
    defaults: tuple[str, ...] = ()
    """Each question with the answer that stands if there is nobody to ask."""


class Effect[R](Action[R], frozen=True, kw_only=True):
    """Work for the engine. It runs no project code and is safe to repeat."""


class Remember[R](Effect[R], frozen=True, kw_only=True):
    """Put a value in the journal."""

    compute: Callable[[], R]


class Survey(Struct, frozen=True):
    snapshot: Snapshot
    digest: str
    is_dirty: bool = False
    """Whether tracked files differ from HEAD."""


class TakeStock(Effect[Survey], frozen=True, kw_only=True):
    """Snapshot the checkout as the user left it, and describe the project."""

    returns: Any = Survey
    adopt: bool = False
    """Whether its new files are to be read too."""


class Observation(Struct, frozen=True):
    snapshot: Snapshot
    touched: tuple[str, ...]
    """Paths that differ from the site's last snapshot."""
    changed: tuple[str, ...]
    """Paths that differ from the site's base."""
    assessment: Assessment | None
    unresolved: tuple[str, ...] = ()
    """Those of the site's conflicts that still have their markers."""
    restored: tuple[str, ...] = ()
    """The touched paths that someone other than the implementer has put back as committed, as `git stash` does."""


class Observe(Effect[Observation], frozen=True, kw_only=True):
    """Snapshot a site, keep the snapshot in git, and look for a receipt that fits it."""

    returns: Any = Observation
    site: Site
    adopt: bool
    """Whether new files are part of the work."""
    wary: bool = False
    """Whether somebody other than the implementer made them, so that a secret-like or huge one stays aside."""


class MatchTests(Effect[dict[str, TestOutcome]], frozen=True, kw_only=True):
    """Look tests up in a receipt, by the names that an agent gave."""

    returns: Any = dict[str, TestOutcome]
    site: Site
    assessment: Assessment
    names: tuple[str, ...]


class SaveChecks(Effect[tuple[Check, ...]], frozen=True, kw_only=True):
    returns: Any = tuple[Check, ...]
    checks: Mapping[str, str]
    setup: str | None


class DeepDive(Struct, frozen=True):
    text: str | None
    notice: str


class ReadDeepDive(Effect[DeepDive], frozen=True, kw_only=True):
    returns: Any = DeepDive
    now: Snapshot


class WriteDeepDive(Effect[str], frozen=True, kw_only=True):
    """Gives the path that it wrote."""

    returns: Any = str
    of: Snapshot
    body: str
