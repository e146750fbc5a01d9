"""Which findings are the same fault. A wrong merge hides a bug and a missed one only repeats it, so doubt separates."""

import heapq
import math
import posixpath
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations, product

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
EXHAUSTIVE = 150
"""Up to this many findings, every pair is compared."""
APART = -math.inf


@dataclass(frozen=True, slots=True)
class _Item:
    file: str
    line: int
    words: Wording
    title: dict[str, float]
    whole: dict[str, float]


def clusters(findings: Sequence[Finding], reports: Sequence[int]) -> list[list[int]]:
    """A partition of the indexes, in order. `reports[i]` identifies the report that `findings[i]` came in."""
    repeats = defaultdict(list)
    for index, (f, _) in enumerate(zip(findings, reports, strict=True)):
        repeats[_content(f)].append(index)
    # Sorted by place and text, so that the order of the input does not even decide ties.
    copies = [repeats[content] for content in sorted(repeats)]
    items = _items([findings[indexes[0]] for indexes in copies])
    sources = [{reports[index] for index in indexes} for indexes in copies]

    def score(i: int, j: int) -> float:
        return _sameness(items[i], items[j], not sources[i].isdisjoint(sources[j]))

    groups = []
    for members in _average_link(items, score):
        indexes = sorted(index for member in members for index in copies[member])
        if any(items[member].whole or items[member].line for member in members):
            groups.append(indexes)
        else:
            # With neither words nor a line, being alike shows nothing.
            groups += [[index] for index in indexes]
    return sorted(groups)


def counterparts(claims: Sequence[Finding], findings: Sequence[Finding]) -> list[int | None]:
    """For each claim that something is sound, the index of the finding that it is about, if any."""
    if not claims:
        return []
    order = sorted(range(len(findings)), key=lambda index: _content(findings[index]))
    items = _items([*(findings[index] for index in order), *claims])
    found = items[: len(order)]
    lookup = _Lookup(found)

    def counterpart(claim: _Item) -> int | None:
        candidates = range(len(found)) if len(claims) * len(found) <= EXHAUSTIVE**2 else lookup.around(claim)
        scores = {i: _relevance(claim, found[i]) for i in sorted(candidates)}
        best = max(scores, key=scores.__getitem__, default=None)
        return order[best] if best is not None and scores[best] >= THRESHOLD else None

    return [counterpart(claim) for claim in items[len(order) :]]


def _content(finding: Finding) -> tuple[str, int, str, str, str, str]:
    file = posixpath.normpath(finding.file.replace("\\", "/")) if finding.file else ""
    line = max(finding.line or 0, 0) if file else 0
    return file, line, finding.title, finding.detail or "", finding.fix, finding.quote or ""


def _items(findings: Sequence[Finding]) -> list[_Item]:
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
        items.append(_Item(*_content(finding)[:2], words, title, whole))
    return items


def _sameness(a: _Item, b: _Item, one_report: bool) -> float:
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


def _relevance(claim: _Item, finding: _Item) -> float:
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


def _distance(a: _Item, b: _Item) -> float | None:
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


def _likeness(a: _Item, b: _Item, together: bool) -> float:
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


class _Lookup:
    """Finds the few items worth comparing with a given one, among items sorted by place."""

    def __init__(self, items: Sequence[_Item]) -> None:
        self.places = [(item.file, item.line) for item in items]
        self.reach = max(3, EXHAUSTIVE**2 // (6 * len(items) + 1))
        self.holders: dict[str, list[int]] = defaultdict(list)
        for index, item in enumerate(items):
            for term in item.whole:
                self.holders[term].append(index)

    def around(self, item: _Item, own: int | None = None) -> set[int]:
        """Its neighbours by place, and the items that share most of its rarest terms. `own` is its index, if any."""
        at = bisect_left(self.places, (item.file, item.line)) if own is None else own
        shared = sorted((len(held), term) for term in item.whole if (held := self.holders.get(term)) and held != [own])
        votes: list[int] = []
        for _, term in shared[:8]:
            votes += _window(self.holders[term], at, 2 * self.reach)
        best = [index for index, _ in Counter(votes).most_common(self.reach + 1)]
        return {*_window(range(len(self.places)), at, self.reach), *best}


def _window(indexes: Sequence[int], centre: int, reach: int) -> Sequence[int]:
    at = bisect_left(indexes, centre)
    return indexes[max(0, at - reach) : at + reach]


def _pairs(items: Sequence[_Item]) -> Iterable[tuple[int, int]]:
    if len(items) <= EXHAUSTIVE:
        return combinations(range(len(items)), 2)
    lookup = _Lookup(items)
    return {(min(i, j), max(i, j)) for i, item in enumerate(items) for j in lookup.around(item, i) if i != j}


def _average_link(items: Sequence[_Item], score: Callable[[int, int], float]) -> list[list[int]]:
    """Joins the two groups with the best mean score until none reaches the threshold. One pair APART bars a join."""
    members = {i: [i] for i in range(len(items))}
    samples = {i: [i] for i in members}
    links: dict[int, dict[int, tuple[float, int]]] = {i: {} for i in members}
    queue: list[tuple[float, int, int]] = []

    def link(i: int, j: int, total: float, count: int) -> None:
        links[i][j] = links[j][i] = total, count
        if total / count >= THRESHOLD:
            heapq.heappush(queue, (-total / count, i, j))

    for i, j in _pairs(items):
        link(i, j, score(i, j), 1)
    while queue:
        priority, i, j = heapq.heappop(queue)
        if i not in members or j not in members:
            continue
        total, count = links[i][j]
        if -total / count != priority:
            continue
        # If only some pairs were compared, they were picked for being alike, and would chain unrelated findings.
        partial = count < len(members[i]) * len(members[j])
        if partial and sum(score(*pair) - THRESHOLD for pair in product(samples[i], samples[j])) < 0:
            link(i, j, APART, 1)
            continue
        if len(members[i]) < len(members[j]):
            i, j = j, i
        members[i] += members.pop(j)
        samples[i] = _extremes(sorted(samples[i] + samples.pop(j)), items)
        for other, (total, count) in links.pop(j).items():
            del links[other][j]
            if other != i:
                known, compared = links[i].get(other, (0.0, 0))
                link(i, other, total + known, count + compared)
    return list(members.values())


def _extremes(indexes: Sequence[int], items: Sequence[_Item]) -> list[int]:
    """Up to three of a group's members, which include its first and last lines."""
    located = next((index for index in indexes if items[index].line), indexes[len(indexes) // 2])
    return sorted({indexes[0], located, indexes[-1]})
