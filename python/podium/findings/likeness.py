"""How alike two findings are, by their places and their words."""

import math
import posixpath
from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from podium.findings.words import Text, Wording, contrast, wording
from podium.model.work import Finding

THRESHOLD = 0.14
"""The least mean score at which two groups are one fault."""
PRIOR = 20
"""Imagined findings that share no word with the real ones. Among a few, a shared word would otherwise look common."""
DOUBT = 0.5
"""The factor for each sign that two findings differ, where the sign is not proof."""
SENTENCE = 12
"""Terms. A text with fewer has to agree more, because one chance word is much of it."""
NEAR, FAR = 4, 25
"""Lines. Findings within the first are in one place, and findings beyond the second are never one."""
APART = -math.inf


class Item(Struct, frozen=True):
    file: str
    line: int
    words: Wording
    title: dict[str, float]
    whole: dict[str, float]


def content_of(finding: Finding) -> tuple[str, int, str, str, str, str]:
    file = posixpath.normpath(finding.file.replace("\\", "/")) if finding.file else ""
    line = max(finding.line or 0, 0) if file else 0
    return file, line, finding.title, finding.detail or "", finding.fix, finding.quote or ""


def items_of(findings: Sequence[Finding]) -> list[Item]:
    wordings = [wording(finding) for finding in findings]
    counts = Counter(term for words in wordings for term in words.whole.weights)
    rarity = {term: 1 + math.log((len(findings) + PRIOR) / count) for term, count in counts.items()}

    def unit(text: Text) -> dict[str, float]:
        values = [weight * rarity[term] for term, weight in text.weights.items()]
        length = math.sqrt(math.fsum([value * value for value in values]))
        return {term: value / length for term, value in zip(text.weights, values, strict=True)}

    items = []
    for finding, words in zip(findings, wordings, strict=True):
        title = unit(words.title)
        whole = title if words.whole is words.title else unit(words.whole)
        items.append(Item(*content_of(finding)[:2], words, title, whole))
    return items


def sameness(a: Item, b: Item, one_report: bool) -> float:
    distance = _distance(a, b)
    together = distance is not None and distance <= NEAR
    x, y = a.words, b.words
    if distance is not None and not together and (distance > FAR or x.whole.names.isdisjoint(y.whole.names)):
        return APART
    if one_report and distance and x.quoted and y.quoted and x.quoted != y.quoted:
        return APART
    if contrast(x, y, together):
        return APART
    if (a.whole and a.whole.keys() == b.whole.keys()) or (together and x.title.plain and a.title == b.title):
        return 1.0
    doubts = one_report + (not together and _other_subject(x, y))
    if not together and len(a.title) * len(b.title) >= SENTENCE**2:
        # Whole sentences say enough to be judged by their words alone.
        return _cosine(a.whole, b.whole) * DOUBT**doubts
    akin = together and not x.title.concerns.isdisjoint(y.title.concerns)
    return (_likeness(a, b, together) + akin * THRESHOLD) * DOUBT ** (doubts + _other_concern(x, y))


def relevance(claim: Item, finding: Item) -> float:
    distance = _distance(claim, finding)
    together = distance is not None and distance <= NEAR
    x, y = claim.words, finding.words
    named = not x.whole.names.isdisjoint(y.whole.names)
    if distance is not None and not together and (distance > FAR or not named):
        return APART
    if distance != 0 and _other_subject(x, y):
        return APART
    score = _likeness(claim, finding, together) * DOUBT ** _other_concern(x, y)
    # A claim names the remedy and a finding the fault, so they may have no word in common.
    mine, theirs = x.title.concerns or x.whole.concerns, y.title.concerns or y.whole.concerns
    if mine & theirs and (together or named or (claim.file and finding.file)):
        score += THRESHOLD
    elif x.title.concerns and y.title.concerns and not mine & theirs:
        return APART
    # Of two findings that fit equally well, the nearer wins.
    return score + (0.01 / (1 + distance) if score >= THRESHOLD and distance is not None else 0)


def _distance(a: Item, b: Item) -> float | None:
    """In lines, or None if that is unknown."""
    if a.file and b.file and a.file != b.file:
        return math.inf
    return abs(a.line - b.line) if a.line and b.line else None


def _other_concern(a: Wording, b: Wording) -> bool:
    """Whether a title names a kind of fault, and the two findings have no kind in common."""
    return bool(a.title.concerns or b.title.concerns) and a.whole.concerns.isdisjoint(b.whole.concerns)


def _other_subject(a: Wording, b: Wording) -> bool:
    """Whether both titles name code, and neither finding mentions what the other's title names."""
    return (
        bool(a.title.names and b.title.names)
        and a.title.names.isdisjoint(b.whole.weights)
        and b.title.names.isdisjoint(a.whole.weights)
    )


def _likeness(a: Item, b: Item, together: bool) -> float:
    # Naming the same function is only another way of giving the same location.
    if a.words.whole.plain.isdisjoint(b.words.whole.plain):
        return 0.0
    whole = _cosine(a.whole, b.whole)
    if not together:
        return whole
    if a.words.title.plain.isdisjoint(b.words.title.plain) and a.words.whole.concerns.isdisjoint(
        b.words.whole.concerns
    ):
        # Any two accounts of one line have its vocabulary in common.
        return whole * DOUBT
    return max(whole, _cosine(a.title, b.title))


def _cosine(a: dict[str, float], b: dict[str, float]) -> float:
    # fsum gives one result in any order, and a set's order changes from run to run.
    cosine = math.fsum([a[term] * b[term] for term in a.keys() & b.keys()])
    return cosine * min(1.0, math.sqrt(len(a) * len(b)) / SENTENCE)
