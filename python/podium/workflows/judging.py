"""Have a checked tree reviewed and verified, in the order that the run's mode calls for."""

from collections.abc import Callable
from functools import partial
from typing import Any

from msgspec import Struct

from podium.model.checks import Assessment
from podium.model.work import blocking
from podium.workflows import narration, verdict
from podium.workflows.actions import Ask, MatchTests, Site
from podium.workflows.flow import Flow, GateStatus, Waiting
from podium.workflows.reports import Plan, Review, Verification
from podium.workflows.verdict import Proof, Round


class Panel(Struct, frozen=True):
    flow: Flow
    site: Site
    plan: Plan
    assessment: Assessment
    iteration: int

    def judge(self, ask: Callable[..., Ask[Any]]) -> Round:
        """`ask` makes a step from its kind, title, role and report type, with all that the loop knows."""
        flow, plan, assessment = self.flow, self.plan, self.assessment
        flow.board.enter("review_verification")
        objection = partial(verdict.review_objection, assessment=assessment)
        to_review: Ask[Review] = ask("review", "Lawliet reviews", "lawliet", Review, objection=objection)
        objection = partial(verdict.verification_objection, criteria=len(plan.criteria))
        to_verify: Ask[Verification] = ask("verify", "Alphonse verifies", "alphonse", Verification, objection=objection)
        judged = partial(Round, tree=assessment.tree, plan=plan, weakenings=assessment.weakenings)
        if flow.ticket:
            flow.say("Alphonse verifies...")
            verified = flow.do(to_verify)
            if any(proof.standing == "not met" for proof in self.prove("evidence", verified)):
                return judged(review=None, verification=verified)
            flow.say("Lawliet reviews...")
            return judged(review=flow.do(to_review), verification=verified)
        before_review, before_verification = narration.judging(flow.run)
        flow.say(*before_review)
        review = self._start_gate("review", to_review)
        flow.say(*before_verification)
        verification = self._start_gate("verification", to_verify)
        if review is None or verification is None:
            raise Waiting
        if flow.run.mode == "team" and not flow.run.is_leadless:
            flow.say("Parallel execution complete. Merging results...")
        return judged(review=review, verification=verification)

    def _start_gate[R](self, gate: str, ask: Ask[R]) -> R | bool | None:
        override = self.flow.run.overrides.get(ask.id)
        result = override.passed if override else self.flow.start(ask)
        self.flow.unsaid.clear()
        self.flow.board.gates[gate], self.flow.board.steps[gate] = status(result), ask.id
        return result

    def prove(self, label: str, verification: Verification | bool) -> list[Proof]:
        claims = () if isinstance(verification, bool) else verification.criteria
        match = MatchTests(
            id=self.flow.id(label, self.iteration),
            site=self.site,
            assessment=self.assessment,
            names=tuple(name for claim in claims for name in claim.tests),
        )
        return verdict.proofs(self.plan.criteria, verification, self.flow.do(match) if match.names else {})


def status(result: object) -> GateStatus:
    match result:
        case None:
            return "in_progress"
        case Review():
            passed = not blocking(result.findings)
        case Verification():
            passed = all(claim.met is not False for claim in result.criteria)
        case _:
            passed = result is True
    return "passed" if passed else "failed"
