"""Lay out what waits for what, from left to right."""

from collections import defaultdict
from collections.abc import Sequence
from graphlib import TopologicalSorter
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from podium.model.faults import GOAL
from podium.views.view import View

WIDTH, HEIGHT, COLUMN, GAP, MARGIN = 172, 48, 216, 12, 2


class Node(NamedTuple):
    id: str
    title: str
    state: str
    anchor: str
    after: Sequence[str]


class Graph(NamedTuple):
    width: int
    height: int
    boxes: list[tuple[Node, int, int]]
    lines: list[str]
    """SVG paths."""


def of_tickets(view: View) -> Graph | None:
    return _laid_out([Node(t.id, t.title, t.status, f"ticket-{n}", t.depends_on) for n, t in enumerate(view.tickets)])


def of_blockers(view: View) -> Graph | None:
    """Findings come in the order to fix them, so leaving out the links that point back opens each cycle."""
    blockers_of: dict[str, list[str]] = defaultdict(list)
    nodes = []
    for fault in view.findings:
        nodes.append(Node(fault.id, fault.title, fault.severity, fault.id, tuple(blockers_of[fault.id])))
        for name in fault.blocks:
            blockers_of[name].append(fault.id)
    return _laid_out([*nodes, Node(GOAL, "", "blocked", "findings", blockers_of[GOAL])])


def _laid_out(nodes: Sequence[Node]) -> Graph | None:
    """Nodes with no link are left out. A link that skips columns gets a lane in each, so that it crosses no box."""
    needed = {name for node in nodes for name in node.after}
    linked = {node.id: node for node in nodes if node.after or node.id in needed}
    if not linked:
        return None
    depth: dict[str, int] = {}
    for id in TopologicalSorter({id: node.after for id, node in linked.items()}).static_order():
        depth[id] = max((depth[name] + 1 for name in linked[id].after), default=0)

    # For each column, its boxes and lanes, and what leads to each from the column before.
    columns: list[dict[str, Sequence[str]]] = [{} for _ in range(max(depth.values()) + 1)]
    for id, node in linked.items():
        columns[depth[id]][id] = node.after
        for name in node.after:
            for column in columns[depth[name] + 1 : depth[id]]:
                column[name] = (name,)

    middles: list[dict[str, int]] = []
    for number, column in enumerate(columns):
        wanted = {id: fmean([middles[-1][name] for name in sources] or [0]) for id, sources in column.items()}
        middles.append({})
        top = MARGIN
        for id in sorted(column, key=wanted.__getitem__):
            half = HEIGHT // 2 if depth[id] == number else 0
            middles[-1][id] = max(top + half, round(wanted[id]))
            top = middles[-1][id] + half + GAP

    lines = []
    for number, (left, right) in enumerate(pairwise(middles), 1):
        end = MARGIN + number * COLUMN
        start, bend = end - COLUMN + WIDTH, end - (COLUMN - WIDTH) // 2
        for id, y in right.items():
            onward = "" if depth[id] == number else f"h{WIDTH}"
            lines += [f"M{start} {left[s]}C{bend} {left[s]} {bend} {y} {end} {y}{onward}" for s in columns[number][id]]
    boxes = [(node, MARGIN + depth[id] * COLUMN, middles[depth[id]][id] - HEIGHT // 2) for id, node in linked.items()]
    height = max(y for column in middles for y in column.values()) + HEIGHT // 2 + MARGIN
    return Graph((len(columns) - 1) * COLUMN + WIDTH + 2 * MARGIN, height, boxes, lines)
