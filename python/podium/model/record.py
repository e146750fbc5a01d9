"""What a run came to, for its reports. The journal stores these: add to them, rename nothing."""

from msgspec import Struct

from podium.model.checks import Counts, Problem, Verdict
from podium.model.faults import Synthesis
from podium.model.work import Finding


class Criterion(Struct, frozen=True):
    number: int
    text: str
    standing: str
    evidence: str = ""


class Checked(Struct, frozen=True):
    name: str
    command: str
    verdict: Verdict
    detail: str


class Names(Struct, frozen=True):
    names: tuple[str, ...] = ()
    more: int = 0
    """How many were cut from the list."""

    def __len__(self) -> int:
        return len(self.names) + self.more


class Weakened(Struct, frozen=True):
    id: str
    detail: str
    waiver: str | None
    """The reviewer's reason for accepting it."""


class Work(Struct, frozen=True, kw_only=True):
    """One change, and the evidence on it."""

    tree: str
    iterations: int
    files: tuple[str, ...]
    criteria: tuple[Criterion, ...]
    checks: tuple[Checked, ...] = ()
    tests: Counts = Counts()
    new_tests: Names = Names()
    fixed_tests: Names = Names()
    old_failures: Names = Names()
    problems: tuple[Problem, ...] = ()
    weakenings: tuple[Weakened, ...] = ()
    overrides: tuple[str, ...] = ()
    review: str = ""
    findings: tuple[Finding, ...] = ()
    notes: tuple[str, ...] = ()
    stale_tree: str | None = None
    """The earlier tree that the checks ran on, if they have not run on this one."""


class Item(Struct, frozen=True, kw_only=True):
    """A backlog's ticket, or a team's todo."""

    id: str
    title: str
    depends_on: tuple[str, ...]
    status: str
    obstacle: str = ""
    commit: str | None = None
    work: Work | None = None


class Attacked(Struct, frozen=True, kw_only=True):
    id: str
    round: int
    attacker: str
    finding: Finding
    test: str
    standing: str
    """`fixed`, `open`, `altered` or `rejected`."""
    reason: str = ""
    """Why it was rejected."""

    @property
    def is_open(self) -> bool:
        """Whether it landed, and nothing shows a fix."""
        return self.standing in ("open", "altered")


class Passage(Struct, frozen=True):
    label: str
    text: str


class Chapter(Struct, frozen=True):
    """Agents' prose, such as a teammate's result."""

    title: str
    passages: tuple[Passage, ...]


class Alert(Struct, frozen=True):
    """A reason not to take the run's status at its word."""

    label: str
    """For the headline."""
    text: str
    is_failure: bool = False


class Record(Struct, frozen=True, kw_only=True):
    lead: tuple[str, ...] = ()
    """What to read first, such as a squad's go or no-go."""
    alerts: tuple[Alert, ...] = ()
    work: Work | None = None
    tickets: tuple[Item, ...] = ()
    attacks: tuple[Attacked, ...] = ()
    synthesis: Synthesis = Synthesis(())
    """A squad's findings."""
    chapters: tuple[Chapter, ...] = ()
    notes: tuple[str, ...] = ()
    agents: dict[str, str] = {}
    """By step, where its id does not say who that was."""
