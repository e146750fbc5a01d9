"""The verdict of a build and its closing summary. The lead repeats it, so each list is bounded."""

from collections.abc import Iterable

from msgspec.structs import replace

from podium.git.names import is_test
from podium.model.checks import Assessment, CheckSummary
from podium.model.events import Change, Ending
from podium.model.events import Outcome as Status
from podium.model.record import Alert
from podium.model.text import MARKER, count, duration, line, section, some
from podium.model.work import Finding, blocking
from podium.workflows import recording
from podium.workflows.flow import Flow
from podium.workflows.outcome import Outcome
from podium.workflows.reports import Review

NON_GOALS_SHOWN = 2
_WORDS = {"passed": "PASS", "failed": "FAIL", "unverified": "UNPROVEN"}


def doubt(outcome: Outcome) -> str | None:
    """Why an accepted change still lacks proof."""
    assert outcome.assessment
    assert outcome.judged
    if outcome.doubt:
        return outcome.doubt
    if outcome.assessment.verdict != "passed":
        return line("; ".join(problem.detail for problem in outcome.assessment.doubts), 400)
    if outcome.judged.verification is not True and all(p.standing == "for you to check" for p in outcome.proofs):
        return "The checks pass, but none of the criteria could be confirmed."
    return None


def closing(flow: Flow, outcome: Outcome, whereabouts: str | None = None, landed: Change | None = None) -> Ending:
    """`whereabouts` says where the work is, if not in the user's tree."""
    change, record = recording.of(outcome)
    if not outcome.site.isolated:
        change = replace(change, snapshot=outcome.site.last)
    return replace(_verdict(flow, outcome, whereabouts), change=landed or change, record=record)


def not_landed(ending: Ending, obstacle: str) -> Ending:
    """The ending of an accepted change that could not be committed."""
    assert ending.record
    text = f"The work is on no branch, but uncommitted in the run's worktree. {line(obstacle, 700)}"
    return replace(ending, record=replace(ending.record, alerts=(*ending.record.alerts, Alert("on no branch", text))))


def _verdict(flow: Flow, outcome: Outcome, whereabouts: str | None) -> Ending:
    if outcome.is_needless:
        status: Status = "unverified" if outcome.doubt else "done"
        return Ending(status, "\n".join([*outcome.account, "Podium changed nothing."]), outcome.doubt)
    if outcome.gave_up:
        still = f" Still open: {some(outcome.feedback.headlines, 3)}." if outcome.feedback else ""
        ending = Ending("failed", "", outcome.gave_up + still)
        word, gates = "FAILED", "Not passed"
        last = [
            f"Not verified. {ending.reason}",
            *([] if whereabouts else ["The work so far is in your tree, uncommitted."]),
        ]
    elif reason := doubt(outcome):
        ending = Ending("unverified", "", reason)
        word, gates = "UNVERIFIED", "Reviewed, but not proven"
        last = [f"Reviewed, but not proven: {reason}", "Look at the criteria above before you rely on the change."]
    else:
        ending = Ending("verified", "")
        overridden = outcome.judged and True in (outcome.judged.review, outcome.judged.verification)
        word, gates = "VERIFIED", "All gates passed" + (", with your override" if overridden else "")
        last = ["All phases completed successfully.", "", MARKER]
    sections = [
        outcome.account or flow.unsaid,
        _review(outcome),
        _verification(outcome, word),
        section(
            "Criteria:",
            (f"{p.number}. {line(p.text, 160)}\n     {p.standing}: {line(p.evidence)}" for p in outcome.proofs),
            "",
        ),
        section("Worth knowing:", caveats(outcome)),
        [whereabouts] if whereabouts else [],
        last,
        _facts(flow, outcome, gates),
    ]
    return Ending(ending.status, "\n\n".join("\n".join(lines) for lines in sections if lines), ending.reason)


def headline(finding: Finding) -> str:
    return f"{finding.severity}: {line(finding.title, 120)} {line(finding.place)}".rstrip()


def _check(label: str, check: CheckSummary) -> str:
    command = "" if check.kind == "tests" and check.verdict == "passed" else f"{line(check.command, 60)} - "
    return f"{label}: {_WORDS[check.verdict]} ({command}{line(check.detail)})"


def _checks(assessment: Assessment | None, labels: dict[str, str]) -> list[str]:
    checks = assessment.checks if assessment else ()
    return [_check(label, check) for kind, label in labels.items() for check in checks if check.kind == kind]


def _review(outcome: Outcome) -> list[str]:
    if outcome.judged is None:
        return ["Review: NOT RUN on this tree"]
    review = outcome.judged.review
    items = _checks(outcome.assessment, {"types": "Type check", "lint": "Lint"})
    if isinstance(review, Review):
        approved = not blocking(review.findings) and not outcome.feedback.weakenings
        items.append(f"Lawliet: {line(review.summary, 500)}")
        items += map(headline, review.findings)
    else:
        approved = bool(review)
        items.append("Override: you set the review's status in the state file")
    return section(f"Review: {'APPROVED' if approved else 'CHANGES REQUESTED'}", items)


def _verification(outcome: Outcome, word: str) -> list[str]:
    items = _checks(outcome.assessment, {"tests": "Tests", "types": "Types", "lint": "Lint", "build": "Build"})
    if outcome.judged and isinstance(outcome.judged.verification, bool):
        items.append("Override: you set the verification's status in the state file")
    items += [f"{line(problem.id)}: {line(problem.detail)}" for problem in outcome.feedback.problems]
    return section(f"Verification: {word}", items or ["No checks ran"])


def caveats(outcome: Outcome) -> Iterable[str]:
    if assessment := outcome.assessment:
        by_reason: dict[str | None, list[str]] = {}
        for weakening in assessment.weakenings:
            by_reason.setdefault(outcome.waived.get(weakening), []).append(weakening.id)
        for reason, ids in by_reason.items():
            yield f"Weakening {f'accepted ({line(reason)})' if reason else 'not accepted'}: {some(ids)}"
        if assessment.old_failures:
            yield f"Failing before the change too: {some(assessment.old_failures)}"
        for rewrite in assessment.rewritten:
            yield f"Rewritten while the checks ran: {some(rewrite.paths)}. To undo that: {line(rewrite.restore, 2000)}"
    yield from (f"From an earlier review, {headline(finding)}" for finding in outcome.remarks)
    yield from recording.remarks(outcome, NON_GOALS_SHOWN)


def _facts(flow: Flow, outcome: Outcome, gates: str) -> list[str]:
    run = flow.run
    how = "parallel review + verification" if run.mode == "team" else run.mode_reason
    tests = outcome.assessment.tests if outcome.assessment else None
    ran = tests.passed + tests.failed if tests else 0
    return [
        "Summary:",
        f"- Mode: {run.mode} ({how})",
        f"- Files modified: {len(outcome.ours)}"
        + (f" ({some(sorted(outcome.ours, key=is_test))})" if outcome.ours else ""),
        f"- Tests: {tests.passed}/{ran} passed" if tests and ran else "- Tests: none counted",
        f"- Verification: {gates}",
        f"- Duration: {duration(run.events[-1].at - run.began)}, {count(outcome.iterations, 'iteration')}",
    ]
