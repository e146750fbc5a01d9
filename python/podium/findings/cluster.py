"""Which findings are the same fault."""

from collections.abc import Sequence

from podium.findings.words import terms, tokens
from podium.model.work import Finding


def clusters(findings: Sequence[Finding], reports: Sequence[int]) -> list[list[int]]:
    """A partition of the indexes; `reports[i]` identifies the report that `findings[i]` came in."""
    groups: list[list[int]] = []
    for index, finding in enumerate(findings):
        group = next((g for g in groups if _likeness(findings[g[0]], finding) >= 0.4), None)
        if group is None:
            groups.append([index])
        else:
            group.append(index)
    return groups


def counterparts(claims: Sequence[Finding], findings: Sequence[Finding]) -> list[int | None]:
    """For each claim that something is sound, the index of the finding that it is about."""
    scores = ([_likeness(claim, finding) for finding in findings] for claim in claims)
    return [row.index(max(row)) if row and max(row) >= 0.25 else None for row in scores]


def _likeness(a: Finding, b: Finding) -> float:
    if (a.file and b.file and a.file != b.file) or (a.line and b.line and abs(a.line - b.line) > 5):
        return 0
    first, second = ({term for token in tokens(f.title) for term in terms(token)} for f in (a, b))
    return len(first & second) / (len(first | second) or 1)
