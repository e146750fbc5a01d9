"""The findings that a run leaves open."""

from collections.abc import Iterator

from msgspec.structs import replace

from podium.findings.lists import SEVERITIES
from podium.model.faults import Fault, Source
from podium.model.record import Record
from podium.model.work import Finding, blocking


def open_findings(record: Record) -> tuple[Fault, ...]:
    """A squad's, or those of reviews and attacks in the same form. The blockers come first."""
    if record.synthesis.findings:
        return record.synthesis.findings
    ranked = sorted(_sources(record), key=lambda pair: (not pair[1], SEVERITIES.index(pair[0].severity)))
    return tuple(
        Fault(
            id=f"F{number}",
            title=source.title,
            severity=source.severity,
            file=source.file,
            line=source.line,
            fix=source.fix,
            confirmed=None,
            sources=(source,),
            blocker=is_blocker,
        )
        for number, (source, is_blocker) in enumerate(ranked, 1)
    )


def _sources(record: Record) -> Iterator[tuple[Source, bool]]:
    def source(finding: Finding, agent: str) -> Source:
        return Source(**{name: getattr(finding, name) for name in Finding.__struct_fields__}, agent=agent)

    for agent, work in (("Lawliet", record.work), *((f"Lawliet on {one.id}", one.work) for one in record.tickets)):
        findings = work.findings if work else ()
        blockers = blocking(findings)
        yield from ((source(finding, agent), finding in blockers) for finding in findings)
    for attack in record.attacks:
        if attack.is_open:
            placed = replace(attack.finding, file=attack.finding.file or attack.test.partition("::")[0])
            yield source(placed, attack.attacker), True
