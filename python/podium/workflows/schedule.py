"""The order of a backlog's tickets. Pure."""

import heapq
import re
from collections import defaultdict
from collections.abc import Sequence
from fnmatch import fnmatchcase
from graphlib import TopologicalSorter

from msgspec import Struct

from podium.model.work import Ticket

_LONGEST_KEY = 40


class Place(Struct, frozen=True):
    index: int
    """Of the ticket, in the backlog."""
    key: str
    """Its id, made fit for a step's id, a folder and a ref."""
    after: tuple[int, ...]
    """The earlier tickets whose files overlap with its own. It waits for them, but does not need them to land."""
    chain: int
    """How many tickets must follow one another, starting with this one."""


def schedule(tickets: Sequence[Ticket]) -> list[Place]:
    """Every ticket comes after those that it depends on, and otherwise keeps its place."""
    index = {ticket.id: number for number, ticket in enumerate(tickets)}
    needs = {number: [index[id] for id in ticket.depends_on] for number, ticket in enumerate(tickets)}
    sorter, order = TopologicalSorter(needs), []
    ready: list[int] = []
    sorter.prepare()
    while sorter.is_active():
        for number in sorter.get_ready():
            heapq.heappush(ready, number)
        order.append(heapq.heappop(ready))
        sorter.done(order[-1])

    after = _overlaps(tickets, order)
    chain = dict.fromkeys(order, 1)
    for number in reversed(order):
        for earlier in (*needs[number], *after[number]):
            chain[earlier] = max(chain[earlier], chain[number] + 1)
    keys = _keys(tickets)
    return [Place(number, keys[number], tuple(sorted(after[number])), chain[number]) for number in order]


def _overlaps(tickets: Sequence[Ticket], order: Sequence[int]) -> dict[int, set[int]]:
    """Waiting for the latest ticket on each pattern is enough, since that one waited for the rest."""
    latest: dict[str, int] = {}
    after = defaultdict(set)
    for number in order:
        patterns = [name.strip().removeprefix("./").rstrip("/") for name in tickets[number].files]
        after[number] = {
            other for known, other in latest.items() for new in patterns if _covers(known, new) or _covers(new, known)
        }
        latest |= dict.fromkeys(patterns, number)
    return after


def _covers(pattern: str, path: str) -> bool:
    if f"{path}/".startswith(f"{pattern}/"):
        return True
    return any(sign in pattern for sign in "*?[") and fnmatchcase(path, pattern.replace("**/", "*"))


def _keys(tickets: Sequence[Ticket]) -> list[str]:
    keys: list[str] = []
    taken: set[str] = set()
    for number, ticket in enumerate(tickets, 1):
        key = re.sub(r"[^A-Za-z0-9_-]+", "-", ticket.id).strip("-")[:_LONGEST_KEY] or f"t{number}"
        # Some file systems do not tell upper case from lower.
        while key.lower() in taken:
            key += f"-{number}"
        taken.add(key.lower())
        keys.append(key)
    return keys
