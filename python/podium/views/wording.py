"""The phrases that the formats share."""

from collections import Counter

from podium.findings import page
from podium.model.faults import Synthesis
from podium.model.record import Checked, Work
from podium.model.text import count, line
from podium.views.view import View

PARTIAL = "This run has not reached a verdict. What follows is what it had so far."
TOLD = "What the user told the run"


def verdict(view: View) -> str:
    labels = "; ".join(alert.label for alert in view.alerts)
    return view.status.capitalize() + (f" ({labels})" if labels else "")


def stale(work: Work, label: str) -> str:
    """The label of something that the checks found."""
    return f"{label} (stale)" if work.stale_tree else label


def check(work: Work, checked: Checked) -> tuple[str, str]:
    """Its standing, and the detail."""
    if work.stale_tree:
        return "stale", f"{checked.verdict} on an earlier tree, {work.stale_tree[:12]}: {checked.detail}"
    return checked.verdict, checked.detail


def title(view: View) -> str:
    return line(view.task, 160) or f"/{view.command}"


def synthesis(view: View) -> Synthesis:
    return Synthesis(view.findings, view.contradictions, view.refuted)


def tallies(view: View) -> list[str]:
    """The run in a few short phrases."""
    found = [criteria(view.work), tests(view.work)] if view.work else []
    if view.tickets:
        noun = "todo" if view.workflow == "team" else "ticket"
        found.append(f"{count(len(view.tickets), noun)}: {_counted([one.status for one in view.tickets])}")
    if view.attacks:
        found.append(f"{count(len(view.attacks), 'attack')}: {_counted([one.standing for one in view.attacks])}")
    if view.findings or (view.workflow in ("squad", "route") and view.status == "done"):
        found.append(page.tally(synthesis(view)))
    return list(filter(None, found))


def criteria(work: Work) -> str:
    number = len(work.criteria)
    return f"{number} {'criterion' if number == 1 else 'criteria'}: {_counted([c.standing for c in work.criteria])}"


def tests(work: Work) -> str:
    if work.stale_tree:
        return ""
    is_clean = all(one.verdict == "passed" for one in work.checks) and work.old_failures
    numbers = {
        "passed": work.tests.passed,
        "failing as before" if is_clean else "failed": work.tests.failed,
        "skipped": work.tests.skipped,
        "new": len(work.new_tests),
        "fixed": len(work.fixed_tests),
    }
    said = ", ".join(f"{number:,} {word}" for word, number in numbers.items() if number)
    return said and f"tests: {said}"


def _counted(words: list[str]) -> str:
    return ", ".join(f"{number} {word}" for word, number in Counter(words).items())
