"""The few lines of a squad's report that the lead is given."""

from collections.abc import Iterator

from podium.model.faults import Fault, Synthesis
from podium.model.text import count, line, some
from podium.workflows.squad_outcome import OVER_BUDGET, Outcome, field_label

FINDINGS_SHOWN = 8
BLOCKERS_SHOWN = 15
ENTRIES_SHOWN = 8
ROOM_FOR_ENTRIES = 2400


def summary(outcome: Outcome, path: str) -> str:
    sitting = outcome.sitting
    lines = [sitting.preface, f"Podium {outcome.headline} in {sitting.reading.label}.", outcome.decision]
    room = 600 if len(outcome.opinions) == 1 else 200
    lines += [who + line(words, room) for who, words in outcome.opinions[:FINDINGS_SHOWN]]
    if (wanted := sitting.squad.deliverable) and sitting.judgement and (entries := sitting.judgement.texts):
        lines.append(f"{wanted.title}:")
        for number, entry in enumerate(entries[:ENTRIES_SHOWN], 1):
            lines.append(f"{number}. {line(entry['title'], 120)}")
            room = ROOM_FOR_ENTRIES // min(len(entries), ENTRIES_SHOWN)
            lines += [f"   {field_label(name)}: {line(entry[name], room)}" for name in list(wanted.fields)[:1]]
        lines.append(_more(len(entries) - ENTRIES_SHOWN))
    elif wanted:
        lines.append(f"{wanted.title}: the judge gave none, so the report has the specialists' own notes.")
    lines += [*_findings(sitting.synthesis), outcome.omission]
    if sitting.synthesis.refuted:
        lines.append(f"The judge refuted {count(len(sitting.synthesis.refuted), 'finding')}.")
    if sitting.failures:
        lines.append(f"Failed, with no report: {some([sitting.agents[step] for step in sitting.failures], 10)}.")
    given = sitting.reading.portions.values()
    if len({frozenset(p for portion in portions for p in portion.pieces) for portions in given}) > 1:
        lines.append("The specialists were given different files. The report says how many each had.")
    for reason, paths in outcome.unread.items():
        way_on = " Name a narrower scope, or allow more with --parts." if reason == OVER_BUDGET else ""
        lines.append(f"Not read ({reason}): {some(paths, 3)}.{way_on}")
    if (assignment := outcome.run.spec.assignment) and assignment.set_aside:
        lines.append(f"Not obeyed, since this branch's commits change them: {some(assignment.set_aside)}.")
    if outcome.drift:
        lines.append(f"Changed while the squad was reading: {some(outcome.drift)}.")
    counted = [tokens.total for step in sitting.agents if (tokens := outcome.tokens(step))]
    cost = f"{sum(counted):,} tokens for {count(len(counted), 'agent')}" if counted else "not recorded"
    blocks = any(fault.blocker for fault in sitting.synthesis.findings) and sitting.reading.is_checked_out
    way_on = f"To fix the blockers: /team-orchestrate --from {outcome.run.id}" if blocks else ""
    return "\n".join(filter(None, [*lines, f"Cost: {cost}.", f"Report: {path}", way_on]))


def _findings(synthesis: Synthesis) -> Iterator[str]:
    disputed = {contradiction.finding for contradiction in synthesis.contradictions}
    blockers = [fault for fault in synthesis.findings if fault.blocker]
    others = synthesis.findings[len(blockers) :]
    for title, faults, room in (
        ("Blockers, in the order to fix them:", blockers, BLOCKERS_SHOWN),
        ("Other findings:" if blockers else "Findings:", others, max(FINDINGS_SHOWN - len(blockers), 3)),
    ):
        if faults:
            yield title
            yield from (_item(fault, fault.id in disputed and not fault.ruling) for fault in faults[:room])
            yield _more(len(faults) - room)


def _item(fault: Fault, disputed: bool) -> str:
    marks = [fault.severity, "unconfirmed" if fault.confirmed is False else "", "disputed" if disputed else ""]
    place = f" ({line(fault.sources[0].place, 80)})" if fault.file else ""
    return f"- {fault.label} [{', '.join(filter(None, marks))}] {line(fault.title, 140)}{place}"


def _more(number: int) -> str:
    return f"and {number} more in the report" if number > 0 else ""
