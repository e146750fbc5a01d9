"""The record of a build or a ticket, from where its loop stands."""

from collections.abc import Iterator

from msgspec.structs import replace

from podium.model.checks import Assessment, Problem
from podium.model.events import Change
from podium.model.record import Checked, Criterion, Names, Record, Weakened, Work
from podium.model.text import line, some
from podium.workflows import narration
from podium.workflows.outcome import Outcome
from podium.workflows.reports import Review


def of(outcome: Outcome) -> tuple[Change, Record]:
    site = outcome.site
    change = Change(site.base.tree, site.last.tree, paths=tuple(outcome.ours), foreign=outcome.foreign)
    if not site.isolated:
        change = replace(change, aside=site.base.aside)
    return change, replace(outcome.record, work=None if outcome.is_needless else work_of(outcome))


def work_of(outcome: Outcome) -> Work:
    judged, checked = outcome.judged, outcome.assessment
    verdicts = {"review": judged.review, "verification": judged.verification} if judged else {}
    proven = [Criterion(p.number, p.text, p.standing, line(p.evidence, 1000)) for p in outcome.proofs]
    unjudged = (Criterion(number, text, "not judged") for number, text in enumerate(outcome.plan.criteria, 1))
    # In the middle of an iteration, the feedback is about the tree before.
    problems = checked.problems if checked and not outcome.gave_up else outcome.feedback.problems
    work = Work(
        tree=outcome.site.last.tree,
        iterations=outcome.iterations,
        files=tuple(outcome.ours),
        criteria=tuple(proven or unjudged),
        problems=tuple(Problem(one.id, line(one.detail, 400)) for one in problems),
        overrides=tuple(
            f"The user {'passed' if said else 'failed'} the {gate}."
            for gate, said in verdicts.items()
            if isinstance(said, bool)
        ),
        review=line(judged.review.summary, 1000) if judged and isinstance(judged.review, Review) else "",
        findings=tuple(dict.fromkeys([*(judged.findings if judged else outcome.feedback.findings), *outcome.remarks])),
        notes=tuple(_notes(outcome)),
    )
    return _with_checks(work, checked, outcome) if checked else work


def _with_checks(work: Work, checked: Assessment, outcome: Outcome) -> Work:
    def names(name: str) -> Names:
        return Names(getattr(checked, name), checked.cut.get(name, 0))

    return replace(
        work,
        checks=tuple(Checked(one.name, one.command, one.verdict, one.detail) for one in checked.checks),
        stale_tree=None if checked.tree == work.tree else checked.tree,
        tests=checked.tests,
        new_tests=names("new_tests"),
        fixed_tests=names("fixed"),
        old_failures=names("old_failures"),
        weakenings=tuple(Weakened(one.id, one.detail, outcome.waived.get(one)) for one in checked.weakenings),
    )


def _notes(outcome: Outcome) -> Iterator[str]:
    if checked := outcome.assessment:
        yield from (f"Rewritten while the checks ran: {some(rewrite.paths)}" for rewrite in checked.rewritten)
    yield from remarks(outcome)


def remarks(outcome: Outcome, most_non_goals: int | None = None) -> Iterator[str]:
    """Those that the closing summary has too."""
    if outcome.assessment and outcome.assessment.left_out:
        yield f"Not run, as the change touches none of their paths: {some(outcome.assessment.left_out)}"
    if outcome.theirs:
        yield f"Changed during the run, but not by Loid: {some(outcome.theirs)}"
    yield from narration.assumptions(outcome.plan)
    shown = outcome.plan.non_goals[:most_non_goals]
    yield from (f"Left out: {line(text)}" for text in shown)
    if more := len(outcome.plan.non_goals) - len(shown):
        yield f"Left out: {more} more, which `podium show` lists"
    yield from (f"Loid notes: {line(text, 400)}" for text in (outcome.work.concerns if outcome.work else ()))
