"""Where the loop of implementing and judging has come to."""

from msgspec import Struct

from podium.model.checks import Assessment, Weakening
from podium.model.record import Record
from podium.model.work import Finding
from podium.workflows.actions import Site
from podium.workflows.reports import Implementation, Plan
from podium.workflows.verdict import Feedback, Proof, Round


class Outcome(Struct, frozen=True, kw_only=True):
    gave_up: str | None
    """Why the loop stopped without accepting the change."""
    feedback: Feedback
    assessment: Assessment | None
    judged: Round | None
    proofs: list[Proof]
    waived: dict[Weakening, str]
    remarks: list[Finding]
    """What earlier reviews found that sent nothing back, and the latest does not repeat."""
    plan: Plan
    work: Implementation | None
    ours: list[str]
    theirs: list[str]
    iterations: int
    site: Site
    foreign: tuple[tuple[str, str], ...]
    record: Record = Record()
    """What a subclass adds to the run's record."""
    account: list[str] = []
    """A further section for the summary."""
    doubt: str | None = None
    is_needless: bool = False
    """Whether there turned out to be nothing to change."""
