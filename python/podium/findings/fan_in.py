"""From each agent's list to one list, and what a judge's rulings make of that."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import asdict, replace

from podium.findings.cluster import clusters, counterparts
from podium.findings.graph import in_order
from podium.findings.lists import MAX_FINDINGS, SEVERITIES, FindingList, Rulings
from podium.findings.masking import masked
from podium.findings.quotes import Files, Reader, from_root
from podium.model.errors import UserError
from podium.model.faults import GOAL, Contradiction, Fault, Remarks, Source, Synthesis
from podium.model.work import Finding

Reports = Sequence[tuple[str, FindingList]]
"""Each with its agent's name. An agent may have several."""


class Code(NamedTuple):
    """What the findings are about."""

    root: str
    read: Reader
    read_old: Reader | None = None

    def files(self, findings: Iterable[Finding]) -> Files:
        return Files(findings, self.read, self.read_old)


def synthesize(reports: Reports, code: Code, goal: str | None) -> Synthesis:
    """`goal` is its name in `blocks`. None is for agents who were told of one goal, so that any name means that."""
    if (total := sum(len(report.findings) + len(report.cleared) for _, report in reports)) > MAX_FINDINGS:
        raise UserError(f"There are {total:,} findings and cleared points, and the limit is {MAX_FINDINGS:,}.")
    origins = [number for number, (_, report) in enumerate(reports) for _ in report.findings]
    sources = [Source(**asdict(from_root(f, code.root)), agent=agent) for agent, one in reports for f in one.findings]
    files = code.files(sources)
    sources = list(map(files.confirm, sources))

    groups = clusters(sources, origins)
    fault_of = {index: str(number) for number, group in enumerate(groups) for index in group}
    named: dict[tuple[int, str | None], list[str]] = defaultdict(list)
    for index, source in enumerate(sources):
        named[origins[index], source.id].append(fault_of[index])

    def blocked_by(index: int) -> Iterable[str]:
        for name in sources[index].blocks:
            yield from named.get((origins[index], name)) or ([GOAL] if is_goal(name, goal) else [])

    faults = in_order(
        [
            _fault(str(number), [sources[i] for i in group], [name for i in group for name in blocked_by(i)])
            for number, group in enumerate(groups)
        ]
    )
    labels = {fault.id: f"F{number}" for number, fault in enumerate(faults, 1)}
    by_id = {fault.id: _renamed(fault, labels) for fault in faults}
    contradictions = _contradictions(reports, code.root, sources, [by_id[fault_of[i]] for i in range(len(sources))])
    remarks = tuple(
        Remarks(agent, report.summary, (report.notes,) if isinstance(report.notes, str) else report.notes)
        for agent, report in reports
    )
    return masked(Synthesis(tuple(by_id.values()), contradictions, remarks=remarks), files.secrets(sources))


def is_goal(name: str, goal: str | None) -> bool:
    return bool(name.strip()) if goal is None else _folded(name) in (GOAL, _folded(goal))


def ruled(synthesis: Synthesis, rulings: Rulings) -> Synthesis:
    """Ids stay as they are, since the judge's own words may name them."""
    faults = {fault.id: fault for fault in synthesis.findings}
    for link in rulings.links:
        faults[link.id] = replace(faults[link.id], blocks=(*faults[link.id].blocks, *link.blocks))
    for upheld in rulings.upheld:
        faults[upheld.id] = replace(faults[upheld.id], ruling=upheld.reason)
    for down in rulings.downgraded:
        fault = faults[down.id]
        faults[down.id] = replace(fault, severity=down.severity, blocks=(), ruling=down.reason)
    reasons = {refutation.id: refutation.reason for refutation in rulings.refuted}
    refuted = tuple(replace(faults.pop(id), ruling=why, blocker=False) for id, why in reasons.items())

    for ids in rulings.duplicates:
        if same := [fault for fault in faults.values() if {fault.id, *fault.absorbed}.intersection(ids)]:
            faults = {id: fault for id, fault in faults.items() if fault not in same[1:]} | {same[0].id: _joined(same)}
    heirs = {id: fault.id for fault in faults.values() for id in fault.absorbed}
    standing = in_order([_renamed(fault, heirs) for fault in faults.values()])
    contradictions = tuple(replace(c, finding=heirs.get(c.finding, c.finding)) for c in synthesis.contradictions)
    return Synthesis(standing, contradictions, refuted, synthesis.remarks)


def _fault(id: str, sources: Sequence[Source], blocks: Sequence[str]) -> Fault:
    ranked = sorted(sources, key=lambda s: (s.confirmed is False, SEVERITIES.index(s.severity), not s.confirmed))
    first = ranked[0]
    return Fault(
        id=id,
        title=first.title,
        severity=min((source.severity for source in sources), key=SEVERITIES.index),
        file=first.file,
        line=first.line,
        fix=first.fix,
        confirmed=any(source.confirmed for source in sources) or first.confirmed,
        sources=tuple(ranked),
        blocks=tuple(blocks),
    )


def _joined(faults: Sequence[Fault]) -> Fault:
    sources, blocks = [s for fault in faults for s in fault.sources], [b for fault in faults for b in fault.blocks]
    return replace(
        _fault(faults[0].id, sources, blocks),
        severity=min((fault.severity for fault in faults), key=SEVERITIES.index),
        ruling=" ".join(fault.ruling for fault in faults if fault.ruling) or None,
        absorbed=tuple(id for fault in faults for id in (fault.id, *fault.absorbed))[1:],
    )


def _renamed(fault: Fault, names: Mapping[str, str]) -> Fault:
    id = names.get(fault.id, fault.id)
    blocks = tuple(name for name in dict.fromkeys(names.get(name, name) for name in fault.blocks) if name != id)
    return replace(fault, id=id, blocks=blocks, cycle=fault.cycle and names.get(fault.cycle, fault.cycle))


def _contradictions(
    reports: Reports, root: str, sources: Sequence[Source], faults: Sequence[Fault]
) -> tuple[Contradiction, ...]:
    """`faults` holds the fault of each source."""
    cleared = [(agent, from_root(point, root)) for agent, report in reports for point in report.cleared]
    claims = [
        Finding(point.title, "info", "", file=point.file, line=point.line, detail=point.detail) for _, point in cleared
    ]
    return tuple(
        Contradiction(faults[index].id, faults[index].title, tuple(faults[index].agents), agent, point)
        for (agent, point), index in zip(cleared, counterparts(claims, sources), strict=True)
        # An agent that both finds and clears something means two different things.
        if index is not None and agent not in faults[index].agents
    )


def _folded(name: str) -> str:
    return " ".join(name.casefold().split())
