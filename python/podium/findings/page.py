"""A synthesis as Markdown."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from podium.model.faults import GOAL, Contradiction, Fault, Source, Synthesis
from podium.model.markdown import code, fenced, plain, prose
from podium.model.text import count, some


def tally(synthesis: Synthesis) -> str:
    blockers = sum(fault.blocker for fault in synthesis.findings)
    others = len(synthesis.findings) - blockers
    if blockers:
        return count(blockers, "blocker") + (f" and {count(others, 'other finding')}" if others else "")
    return f"no blockers, {count(others, 'finding')}" if others else "no findings"


def sections(synthesis: Synthesis) -> Iterator[str]:
    """Blocks, to be joined by blank lines."""
    doubts, cycles = defaultdict(list), defaultdict(list)
    for contradiction in synthesis.contradictions:
        doubts[contradiction.finding].append(contradiction)
    for fault in synthesis.findings:
        cycles[fault.cycle].append(fault.id)
    blockers = [fault for fault in synthesis.findings if fault.blocker]
    for title, faults in (
        ("Blockers, in the order to fix them", blockers),
        ("Other findings" if blockers else "Findings", synthesis.findings[len(blockers) :]),
        ("Refuted by the judge", synthesis.refuted),
    ):
        if faults:
            yield f"## {title}"
        for fault in faults:
            yield from _fault(fault, doubts[fault.id], cycles[fault.cycle] if fault.cycle else [])


def _fault(fault: Fault, doubts: Sequence[Contradiction], cycle: Sequence[str]) -> Iterator[str]:
    first = fault.sources[0]
    yield f"### {fault.label}. {plain(fault.title)}"
    facts = [f"**{fault.severity}**", _place(first)]
    if fault.blocks:
        facts.append(f"blocks {some(['the goal' if name == GOAL else name for name in fault.blocks], 10)}")
    if cycle:
        facts.append(f"{some(cycle[:10])} block each other, so fix them as one")
    yield " · ".join(filter(None, facts))
    if first.quote and first.quote.strip():
        yield fenced(first.quote)
    lines = [_evidence(source, first) for source in fault.sources]
    for doubt in doubts:
        words = ". ".join(filter(None, [doubt.cleared.title.rstrip("."), doubt.cleared.detail]))
        lines.append(f"- **{plain(doubt.cleared_by)} disagrees:** {plain(words)}")
    if fault.ruling:
        lines.append(f"- **The judge:** {plain(fault.ruling)}")
    yield "\n".join(lines)
    if fault.fix.strip():
        yield f"**Fix:** {prose(fault.fix)}"


def _evidence(source: Source, first: Source) -> str:
    """What a source adds to the first, which the heading has shown."""
    if source is first:
        return f"- {plain(source.agent)} ({source.severity}): {plain(source.detail or source.title)}"
    parts = [
        plain(f"{source.title.rstrip('.')}. {source.detail or ''}"),
        _place(source) if _place(source) != _place(first) else "",
        code(source.quote) if source.quote and source.quote != first.quote else "",
        f"Fix: {plain(source.fix)}" if source.fix.strip() and source.fix != first.fix else "",
    ]
    return f"- {plain(source.agent)} ({source.severity}): {' '.join(filter(None, parts))}"


def _place(source: Source) -> str:
    remarks = [
        "**unconfirmed: the quote is not in the file**" if source.confirmed is False else "",
        "before the change" if source.removed else "",
        f"corrected from line {source.stated_line}" if source.stated_line else "",
    ]
    said = ", ".join(filter(None, remarks))
    return f"{code(source.place)}{f' ({said})' if said else ''}" if source.place else ""
