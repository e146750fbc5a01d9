"""What a receipt, a review and a verification add up to."""

from collections.abc import Mapping, Sequence
from typing import Literal

from msgspec import Struct

from podium.model.checks import Assessment, Problem, Weakening
from podium.model.text import some
from podium.model.work import Finding, blocking
from podium.workflows.actions import TestOutcome
from podium.workflows.reports import Criterion, Plan, Review, Verification

Standing = Literal["proven", "observed", "for you to check", "not met"]


class Proof(Struct, frozen=True):
    number: int
    text: str
    standing: Standing
    evidence: str


class Round(Struct, frozen=True, kw_only=True):
    """The judgement of one tree. Where the user overrode a judge, their word stands in place of the report."""

    tree: str
    plan: Plan
    weakenings: tuple[Weakening, ...]
    review: Review | bool | None
    """None where the verification had to pass first, and did not."""
    verification: Verification | bool

    @property
    def findings(self) -> Sequence[Finding]:
        return self.review.findings if isinstance(self.review, Review) else ()


class Feedback(Struct, frozen=True, kw_only=True):
    """Everything that stands between a tree and its acceptance."""

    problems: tuple[Problem, ...] = ()
    findings: tuple[Finding, ...] = ()
    weakenings: tuple[Weakening, ...] = ()
    unmet: tuple[Proof, ...] = ()

    @property
    def headlines(self) -> tuple[str, ...]:
        """One name for each obstacle, which stays the same for as long as the obstacle does."""
        return (
            *(problem.id for problem in self.problems),
            *(finding.title for finding in self.findings),
            *(weakening.id for weakening in self.weakenings),
            *(f"criterion {proof.number} is not met" for proof in self.unmet),
        )

    def __bool__(self) -> bool:
        return bool(self.headlines)


def prove(text: str, claim: Criterion, outcomes: Mapping[str, TestOutcome]) -> Proof:
    """Only the receipt can make a criterion proven."""

    def proof(standing: Standing, evidence: str) -> Proof:
        return Proof(claim.number, text, standing, evidence)

    if claim.met is False:
        return proof("not met", claim.evidence)
    if failed := [name for name in claim.tests if outcomes[name] == "failed"]:
        return proof("not met", f"The tests given as its evidence fail: {some(failed)}")
    if claim.met is None:
        return proof("for you to check", claim.evidence)
    if not claim.tests:
        return proof("observed", claim.evidence)
    if absent := [name for name in claim.tests if outcomes[name] in ("skipped", None)]:
        return proof("for you to check", f"Named as evidence, but not run by the checks: {some(absent)}")
    is_old = all(outcomes[name] == "passed before" for name in claim.tests)
    return proof("proven", some(claim.tests, 3) + (", which passed before the change too" if is_old else ""))


def proofs(criteria: list[str], verification: Verification | bool, outcomes: Mapping[str, TestOutcome]) -> list[Proof]:
    if isinstance(verification, bool):
        why = "You overrode the verification."
        return [Proof(number, text, "for you to check", why) for number, text in enumerate(criteria, 1)]
    claims = sorted(verification.criteria, key=lambda claim: claim.number)
    return [prove(text, claim, outcomes) for text, claim in zip(criteria, claims, strict=True)]


def waivers(assessment: Assessment, review: Review | bool | None) -> dict[Weakening, str]:
    """The reason for each weakening that the reviewer accepted. A group covers only what the reviewer was shown."""
    accepted = review.accepted if isinstance(review, Review) else ()
    return {w: waiver.reason for w in assessment.weakenings for waiver in accepted if w.named_by(waiver.name)}


def obstacles(judged: Round, proven: list[Proof], assessment: Assessment, waived: Mapping[Weakening, str]) -> Feedback:
    verdicts = {"review": judged.review, "verification": judged.verification}
    return Feedback(
        problems=tuple(
            Problem(f"the user failed the {name}", "They gave no reason. Look again at the task and their words.")
            for name, verdict in verdicts.items()
            if verdict is False
        ),
        findings=tuple(blocking(judged.findings)),
        weakenings=() if judged.review is None else tuple(w for w in assessment.weakenings if w not in waived),
        unmet=tuple(proof for proof in proven if proof.standing == "not met"),
    )


def review_objection(report: Review, assessment: Assessment) -> str | None:
    for waiver in report.accepted:
        if assessment.weakenings and not any(w.named_by(waiver.name) for w in assessment.weakenings):
            return f"`accepted` names {waiver.name!r}, which is not among the weakenings in the brief."
    return None


def verification_objection(report: Verification, criteria: int) -> str | None:
    numbers = sorted(claim.number for claim in report.criteria)
    if numbers != list(range(1, criteria + 1)):
        return f"`criteria` must hold each number from 1 to {criteria} exactly once, and has {numbers}."
    return None
