"""A semaphore for strands. Each turn that is granted is in the journal, so a replay gives the same order."""

from collections.abc import Iterator
from contextlib import contextmanager

from podium.model.run import Result
from podium.workflows.actions import Remember
from podium.workflows.flow import Flow, Waiting


class Turns:
    def __init__(self, size: int) -> None:
        self._free = size
        self._queue: list[tuple[float, str]] = []

    @contextmanager
    def take(self, flow: Flow, id: str, rank: float = 0) -> Iterator[Result]:
        """The lowest rank goes first. A strand that waits inside the block keeps its turn."""
        if id not in flow.run.results:
            self._queue.append((rank, id))
            raise Waiting
        try:
            yield flow.run.results[id]
        except Waiting:
            # Nothing records a turn's end. Each replay starts with all turns free, and a strand that still holds one
            # shows it by stopping inside the block. One that has left the block, in any other way, takes none.
            self._free -= 1
            raise

    def grant(self, flow: Flow) -> None:
        """Call this once every strand has been replayed, since only then is it known who holds a turn."""
        for _, id in sorted(self._queue, key=lambda entry: entry[0])[: self._free]:
            flow.start(Remember(id=id, returns=bool, compute=lambda: True))
