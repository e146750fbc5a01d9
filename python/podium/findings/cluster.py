"""Which findings are the same fault. A wrong merge hides a bug and a missed one only repeats it, so doubt separates."""

import heapq
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import combinations, product

from podium.findings.likeness import APART, THRESHOLD, Item, content_of, items_of, relevance, sameness
from podium.model.work import Finding

EXHAUSTIVE = 150
"""Up to this many findings, every pair is compared."""


def clusters(findings: Sequence[Finding], reports: Sequence[int]) -> list[list[int]]:
    """A partition of the indexes, in order. `reports[i]` identifies the report that `findings[i]` came in."""
    repeats = defaultdict(list)
    for index, (f, _) in enumerate(zip(findings, reports, strict=True)):
        repeats[content_of(f)].append(index)
    # Sorted by place and text, so that the order of the input does not even decide ties.
    copies = [repeats[content] for content in sorted(repeats)]
    items = items_of([findings[indexes[0]] for indexes in copies])
    sources = [{reports[index] for index in indexes} for indexes in copies]

    def score(i: int, j: int) -> float:
        return sameness(items[i], items[j], not sources[i].isdisjoint(sources[j]))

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
    order = sorted(range(len(findings)), key=lambda index: content_of(findings[index]))
    items = items_of([*(findings[index] for index in order), *claims])
    found = items[: len(order)]
    lookup = _Lookup(found)

    def counterpart(claim: Item) -> int | None:
        candidates = range(len(found)) if len(claims) * len(found) <= EXHAUSTIVE**2 else lookup.around(claim)
        scores = {i: relevance(claim, found[i]) for i in sorted(candidates)}
        best = max(scores, key=scores.__getitem__, default=None)
        return order[best] if best is not None and scores[best] >= THRESHOLD else None

    return [counterpart(claim) for claim in items[len(order) :]]


class _Lookup:
    """Finds the few items worth comparing with a given one, among items sorted by place."""

    def __init__(self, items: Sequence[Item]) -> None:
        self.places = [(item.file, item.line) for item in items]
        self.reach = max(3, EXHAUSTIVE**2 // (6 * len(items) + 1))
        self.holders: dict[str, list[int]] = defaultdict(list)
        for index, item in enumerate(items):
            for term in item.whole:
                self.holders[term].append(index)

    def around(self, item: Item, own: int | None = None) -> set[int]:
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


def _pairs(items: Sequence[Item]) -> Iterable[tuple[int, int]]:
    if len(items) <= EXHAUSTIVE:
        return combinations(range(len(items)), 2)
    lookup = _Lookup(items)
    return {(min(i, j), max(i, j)) for i, item in enumerate(items) for j in lookup.around(item, i) if i != j}


def _average_link(items: Sequence[Item], score: Callable[[int, int], float]) -> list[list[int]]:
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


def _extremes(indexes: Sequence[int], items: Sequence[Item]) -> list[int]:
    """Up to three of a group's members, which include its first and last lines."""
    located = next((index for index in indexes if items[index].line), indexes[len(indexes) // 2])
    return sorted({indexes[0], located, indexes[-1]})
