"""Implement, check, judge, and go round again until the change is accepted or a limit is reached."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from msgspec.structs import replace

from podium.model.checks import Assessment, Problem, Weakening
from podium.model.snapshot import Snapshot
from podium.model.text import line, some
from podium.model.work import Finding, blocking
from podium.workflows import conflicts, judging, narration, recording, verdict
from podium.workflows.actions import SLOW_CHECK_SECONDS, Ask, Hold, Observation, Site
from podium.workflows.flow import Flow, Stuck, Waiting
from podium.workflows.outcome import Outcome
from podium.workflows.planning import Planned, approved, revised
from podium.workflows.reports import Implementation
from podium.workflows.verdict import Feedback, Proof, Round
from podium.workflows.watch import NO_CHANGE, Watch

STALLS_BEFORE_NEXT_MODEL = 2

CLASH = "This passed on its own, and fails now that the change is merged with tickets that have landed since."


class Loop:
    def __init__(
        self,
        flow: Flow,
        site: Site,
        planned: Planned,
        context: Mapping[str, Any],
        base: Assessment | None,
    ) -> None:
        self.flow, self.context, self.base = flow, context, base
        site = replace(site, needs_base=bool(base and base.receipt))
        self.watch = Watch(flow, site, sum(check.seconds for check in base.checks) if base else 0)
        self._adopt(planned)
        self.iteration = 0
        self.feedback = Feedback()
        self.work: Implementation | None = None
        self.assessment: Assessment | None = None
        self.judged: Round | None = None
        self.proofs: list[Proof] = []
        self.waived: dict[Weakening, str] = {}
        self.remarks: dict[str, Finding] = {}
        self.message = ""
        """Loid's latest commit message."""
        self.stalls = 0
        self.model_rank = 0
        self._needs_work = True
        self._dead_ends: set[object] = set()
        flow.board.so_far = lambda: recording.of(self.outcome())

    def run(self) -> Outcome:
        """It can be called again, when an accepted change has had to move to another base."""
        while not (reason := self._exhausted()):
            if outcome := self.attempt():
                return outcome
        return self.outcome(reason)

    def _exhausted(self) -> str | None:
        limit = self.flow.spec.settings.max_iterations
        return f"The limit of {limit} iterations was reached." if self.iteration >= limit else None

    def _after_work(self, before: Snapshot, seen: Observation) -> None:
        """For a subclass to act on what Loid has just done."""

    def _demands(self, assessment: Assessment) -> tuple[Problem, ...]:
        """What a subclass asks of a checked tree, beyond the checks."""
        return ()

    def attempt(self) -> Outcome | None:
        """One iteration. None if it takes another."""
        self.iteration = self.flow.board.iteration = self.iteration + 1
        if self._needs_work and not self._implement():
            return None
        if self.watch.heard > self.planned.heard and not self._exhausted():
            # No judge is spent on criteria that the user has since overruled.
            self._needs_work = True
            return None
        self.feedback = self._evaluate(fresh=self._needs_work)
        if self.feedback and self._stalled():
            return self.outcome(f"Loid made no progress in {self.stalls} attempts in a row.")
        sealed = self.watch.look("seal", self.iteration)
        self._needs_work = bool(self.feedback) or self.watch.heard > self.planned.heard
        if not self._needs_work and not sealed.touched and _agree(sealed.assessment, self.assessment):
            return self.outcome()
        if not self._needs_work and sealed.touched:
            self.flow.say(f"Files changed after they were checked: {some(sealed.touched)}. Checking again.")
        if not self.feedback:
            # The approval was of files or a plan that have since changed.
            self.flow.board.reopen()
        return None

    def move_to(self, site: Site) -> bool:
        """Go on from another base, onto which the change has been merged. False if the loop has to run again."""
        assert self.judged
        self.watch.site = site
        self.watch.look("merged", self.iteration)
        if not site.conflicts and not self.watch.ours:
            return True
        if site.conflicts:
            problems = tuple(map(conflicts.problem, site.conflicts))
        else:
            self.flow.say("Checking it together with the tickets that have landed...")
            self.assessment = self.watch.assess("check-merged", self.iteration)
            problems = tuple(Problem(one.id, f"{CLASH}\n{one.detail}") for one in self.assessment.problems)
        self.feedback = Feedback(problems=problems)
        if problems or self._obstacles("merged-evidence"):
            self.judged, self._needs_work = None, bool(problems)
            return False
        self.judged = replace(self.judged, tree=site.last.tree)
        return True

    def _implement(self) -> bool:
        """One turn of Loid's. False if he could not do the work and the user has had to step in."""
        flow, watch = self.flow, self.watch
        flow.board.enter("implementation")
        flow.board.reopen()
        before = watch.look("before", self.iteration).snapshot
        if watch.heard > self.planned.heard:
            self._revise_plan()
        flow.say(*narration.implementation(self.iteration, flow.spec.settings.max_iterations, self.feedback))
        # The user may go on editing between now and his start, above all during a pause. But work of his that
        # comes back from a stash is still his.
        at_start = None if watch.site.isolated or watch.undone else watch.observing("started", self.iteration)
        ask = self._ask("implement", "Loid implements", "loid", Implementation, writes=True, at_start=at_start)
        self.work = flow.do(ask)
        if at_start and at_start.id in flow.run.results:
            before = watch.look("started", self.iteration).snapshot
        self.message = self.work.commit or self.message
        seen = watch.look("after", self.iteration, adopt=True)
        self._after_work(before, seen)
        denied = flow.run.results[ask.id].event.denied
        blocked = f"Loid is blocked: {line(self.work.summary, 1500)}"
        hold = partial(Hold, id=flow.id("blocked", self.iteration))
        if denied and (not (seen.touched or self.work.disputes) or self.work.status == "blocked"):
            flow.do(hold(reason=narration.refusal(flow.run, flow.key, denied, self.work)))
        elif self.work.questions:
            if (agreed := flow.consult(ask, self.work)) is None:
                raise Waiting
            return agreed and self.work.status == "done"
        elif self.work.status == "done":
            return True
        elif flow.ticket:
            raise Stuck(blocked)
        else:
            reason = (
                f"{blocked}\nHow should he go on? (default: he tries again as things are. Say `defaults` for that.)"
            )
            flow.do(hold(reason=reason, wants="an answer", subject=f" {blocked}"))
        return False

    def _revise_plan(self) -> None:
        edition, site = self.iteration + 1, self.watch.site
        planned = revised(self.flow, self.flow.id("plan", edition), self.planned, site, self.context)
        self._adopt(approved(self.flow, planned, site, self.context, edition))
        self.feedback = replace(self.feedback, unmet=())
        self.flow.say(*narration.plan(self.planned.plan))

    def _adopt(self, planned: Planned) -> None:
        self.planned = planned
        mentions = "\n".join([self.context.get("task", self.flow.spec.task), *planned.plan.criteria])
        self.watch.site = replace(self.watch.site, mentions=mentions)

    def _evaluate(self, fresh: bool) -> Feedback:
        """What is wrong with the tree. One that is known to fail costs no reviewer."""
        gates = self.flow.board.gates
        if unresolved := [one for one in self.watch.site.conflicts if one.path in self.watch.seen.unresolved]:
            return Feedback(problems=tuple(map(conflicts.problem, unresolved)))
        self.watch.site = replace(self.watch.site, final=False)
        self.assessment = self.watch.assess("check", self.iteration) if self.watch.ours else None
        problems = self.assessment.problems + self._demands(self.assessment) if self.assessment else (NO_CHANGE,)
        if self.assessment is None or problems:
            gates["implementation"] = "failed"
            return replace(self.feedback, problems=problems)
        gates["implementation"] = "passed"
        if not self.judged or self._is_open(self.judged, self.assessment, fresh):
            self.judged = self._panel(self.assessment).judge(self._ask)
            self.waived |= verdict.waivers(self.assessment, self.judged.review)
            self.remarks |= {finding.title: finding for finding in self.judged.findings}
        found = self._obstacles("evidence")
        if not found and any(check.when == "final" for check in self.watch.site.checks):
            self.assessment = self.watch.assess_finally(self.iteration)
            found = replace(self._obstacles("final-evidence"), problems=self.assessment.problems)
        gates["review"] = "failed" if found.weakenings else judging.status(self.judged.review)
        gates["verification"] = "failed" if found.unmet else judging.status(self.judged.verification)
        gates["review_verification"] = "failed" if found else "passed"
        return found

    def _obstacles(self, label: str) -> Feedback:
        assert self.judged
        assert self.assessment
        self.proofs = self._panel(self.assessment).prove(label, self.judged.verification)
        return verdict.obstacles(self.judged, self.proofs, self.assessment, self.waived)

    def _is_open(self, judged: Round, assessment: Assessment, fresh: bool) -> bool:
        """The same files get no second roll of the judges, unless there is something new for them to weigh."""
        unseen = set(assessment.weakenings) - set(judged.weakenings)
        if unseen or (judged.tree, judged.plan) != (assessment.tree, self.planned.plan):
            return True
        return fresh and bool((self.work and self.work.disputes) or False in (judged.review, judged.verification))

    def _panel(self, assessment: Assessment) -> judging.Panel:
        return judging.Panel(self.flow, self.watch.site, self.planned.plan, assessment, self.iteration)

    def _stalled(self) -> bool:
        """Count an attempt that ended in a tree or in failures seen before. True once that has happened too often."""
        marks = {self.watch.site.last.tree, frozenset(self.feedback.headlines)}
        self.stalls = self.stalls + 1 if marks & self._dead_ends else 0
        self._dead_ends |= marks
        if self.stalls == STALLS_BEFORE_NEXT_MODEL:
            self.model_rank += 1
        return self.stalls > STALLS_BEFORE_NEXT_MODEL

    def _ask[R](self, kind: str, title: str, role: str, returns: type[R], **more: Any) -> Ask[R]:
        context = {
            **self.context,
            "plan": self.planned.plan,
            "base": self.base,
            "slow": self.watch.check_seconds > SLOW_CHECK_SECONDS,
            "assessment": self.assessment,
            "feedback": self.feedback,
            "work": self.work,
            "judged": self.judged,
            "waived": dict(self.waived),
            "conflicts": {one.path: conflicts.account(one) for one in self.watch.site.conflicts},
            "ours": self.watch.ours,
            "theirs": self.watch.theirs,
        }
        return Ask(
            id=self.flow.id(kind, self.iteration),
            kind=kind,
            title=title,
            role=role,
            model=self.flow.model(role, self.model_rank if role == "loid" else 0),
            template=kind,
            context=context,
            site=self.watch.site,
            ticket=self.flow.ticket,
            returns=returns,
            **more,
        )

    def outcome(self, gave_up: str | None = None) -> Outcome:
        current = self.judged and (self.judged.tree, self.judged.plan) == (self.watch.site.last.tree, self.planned.plan)
        latest = {finding.title for finding in self.judged.findings} if self.judged and current else set()
        return Outcome(
            gave_up=gave_up,
            feedback=self.feedback,
            assessment=self.assessment,
            judged=self.judged if current else None,
            proofs=self.proofs if current else [],
            waived=self.waived,
            remarks=[f for f in self.remarks.values() if f.title not in latest and not blocking([f])],
            plan=self.planned.plan,
            work=self.work,
            ours=self.watch.ours,
            theirs=self.watch.theirs,
            iterations=self.iteration,
            site=self.watch.site,
            foreign=tuple(self.watch.foreign),
        )


def _agree(latest: Assessment | None, judged: Assessment | None) -> bool:
    """A judge may have run the checks again, and seen them fail."""
    return bool(latest and judged and (latest.verdict, latest.weakenings) == (judged.verdict, judged.weakenings))
