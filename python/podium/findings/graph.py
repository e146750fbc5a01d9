"""The order in which to fix things."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from podium.findings.lists import SEVERITIES
from podium.model.faults import GOAL, Fault


def in_order(faults: Sequence[Fault]) -> tuple[Fault, ...]:
    """The blockers of the goal and then the rest, the worst first, but each after all that block it."""
    ranked = sorted(faults, key=_rank)
    by_id = {fault.id: fault for fault in ranked}
    place = {id: number for number, id in enumerate(by_id)}
    blockers_of: dict[str, list[str]] = defaultdict(list)
    for fault in ranked:
        for name in fault.blocks:
            blockers_of[name].append(fault.id)

    blockers = {id for group in _groups(blockers_of[GOAL], blockers_of) for id in group}
    ordered = []
    for group in _groups(sorted(by_id, key=lambda id: id not in blockers), blockers_of):
        group.sort(key=place.__getitem__)
        cycle = group[0] if len(group) > 1 else None
        for id in group:
            blocks = tuple(name for name in by_id[id].blocks if name == GOAL or name in by_id)
            ordered.append(replace(by_id[id], blocks=blocks, blocker=id in blockers, cycle=cycle))
    return tuple(ordered)


def _rank(fault: Fault) -> tuple[bool, int, int]:
    return fault.confirmed is False, SEVERITIES.index(fault.severity), -len(fault.agents)


def _groups(roots: Sequence[str], edges: Mapping[str, Sequence[str]]) -> Iterator[list[str]]:
    """The strongly connected components that the roots reach, each after those that it points to.

    This is the path-based algorithm, with its own stack, since a chain can be longer than Python's.
    """
    seen: set[str] = set()
    unassigned: list[str] = []
    position: dict[str, int] = {}
    boundaries: list[int] = []
    path: list[tuple[str | None, Iterator[str]]] = [(None, iter(roots))]
    while path:
        node, onward = path[-1]
        if (following := next(onward, None)) is None:
            path.pop()
            if node is not None and boundaries[-1] == position[node]:
                start = boundaries.pop()
                group, unassigned[start:] = unassigned[start:], []
                for member in group:
                    del position[member]
                yield group
        elif following not in seen:
            seen.add(following)
            position[following] = len(unassigned)
            boundaries.append(len(unassigned))
            unassigned.append(following)
            path.append((following, iter(edges.get(following, ()))))
        elif following in position:
            while boundaries[-1] > position[following]:
                boundaries.pop()
