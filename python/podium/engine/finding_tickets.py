"""A squad's findings as tickets."""

import re
from collections.abc import Sequence

from podium.model.errors import UserError
from podium.model.faults import Fault
from podium.model.run import Run
from podium.model.text import line, some
from podium.model.work import Ticket
from podium.workflows.squad_actions import Conclusion, Reading

_ID = re.compile(r"\bF\d+\b", re.IGNORECASE)
_CHOICE = re.compile(
    r"(?:(?:fix|only|just)\s+)*(?:(?P<all>all)(?=\s*(?:[,.:;]|$))|(?:F\d+\b(?:[\s,]+(?:and\s+)?(?=F\d))?)+)[\s,.:;]*",
    re.IGNORECASE,
)


def tickets_of(run: Run, words: str) -> tuple[str, tuple[Ticket, ...]]:
    """The task, and a ticket for each finding that the first words name, or else for each blocker."""
    conclusion, reading = run.result(f"{run.id}.report", Conclusion), run.result(f"{run.id}.gather", Reading)
    if not (conclusion and reading and conclusion.synthesis.findings):
        raise UserError(f"Run {run.id} has no findings to fix.")
    if not reading.is_checked_out:
        raise UserError(f"Run {run.id} read {reading.label}, not your checkout. Check that out, and review it again.")
    faults, choice = conclusion.synthesis.findings, _CHOICE.match(words)
    ids, rest = set(_ID.findall(choice[0].upper() if choice else "")), words[choice.end() if choice else 0 :]
    if set(_ID.findall(rest.upper())) - ids:
        raise UserError("List the findings to fix first, such as F1 F3, and name no others after that.")
    if unknown := sorted(ids.difference(*((fault.id, *fault.absorbed) for fault in faults))):
        raise UserError(f"Run {run.id} has no finding {some(unknown)} that stands. `podium show {run.id}` lists them.")
    chosen = [f for f in faults if (choice["all"] or ids & {f.id, *f.absorbed} if choice else f.blocker)]
    if not chosen:
        raise UserError(f"Run {run.id} has no blockers. Name the findings to fix, such as F1 F3, or say all.")
    task = f"Fix {', '.join(fault.id for fault in chosen)}, which {run.spec.command} found in run {run.id}. {rest}"
    return task.strip(), tuple(_ticket(fault, chosen[:number]) for number, fault in enumerate(chosen))


def _ticket(fault: Fault, before: Sequence[Fault]) -> Ticket:
    """Findings come in the order to fix them, so depending only on earlier ones also opens each cycle."""
    evidence = [
        " ".join(filter(None, [f"- {s.agent}, at {s.place or 'no one place'}:", s.title, s.detail, f"Fix: {s.fix}"]))
        for s in fault.sources
    ]
    return Ticket(
        id=fault.id,
        title=line(fault.title),
        acceptance=(f"This fault is gone, with a test for it where one can show it: {line(fault.title, 400)}",),
        description="\n".join(["Reviewers reported this from reading alone, so see that it is real first.", *evidence]),
        files=tuple(dict.fromkeys(source.file for source in fault.sources if source.file)),
        depends_on=tuple(other.id for other in before if fault.id in other.blocks),
    )
