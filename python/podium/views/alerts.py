"""What a report says before all else, since the status alone would mislead."""

import os
from collections.abc import Iterator
from pathlib import Path

from podium.engine.drift import drift_of
from podium.engine.live import Live
from podium.model.events import Began
from podium.model.record import Alert, Record
from podium.model.run import Run, kind_of
from podium.model.text import some


def alerts(live: Live, record: Record, output: os.stat_result | None) -> Iterator[Alert]:
    yield from record.alerts
    if live.status != "cancelled":
        yield from _drift(live, output)
    if record.work and record.work.overrides:
        yield Alert("with the user's override", " ".join(record.work.overrides))
    if text := unfinished(live.run):
        yield Alert("unfinished edits remain", text)


def _drift(live: Live, output: os.stat_result | None) -> Iterator[Alert]:
    drift = drift_of(live.repo, live.run)
    if drift is None or drift.state in ("unchanged", "merged"):
        return
    if drift.state == "unknown":
        yield Alert("may have changed since", "Podium cannot tell whether the tree has changed since the verdict.")
    elif drift.branch:
        what = "moved" if drift.state == "changed" else "been deleted"
        yield Alert(f"the branch has {what} since", f"Branch {drift.branch} has {what} since the verdict.")
    # With `podium show > FILE`, the shell has made that file by now.
    elif paths := [path for path in drift.paths if not _is_file(live.repo.root / path, output)]:
        text = f"The tree has changed since the verdict, which does not cover these edits: {some(paths, 10)}."
        yield Alert("the tree has changed since", text)


def _is_file(path: Path, file: os.stat_result | None) -> bool:
    try:
        return file is not None and os.path.samestat(path.stat(), file)
    except OSError:
        return False


def unfinished(run: Run) -> str | None:
    """What to say of a run that was cancelled while Loid was at work."""
    begun = {event.step for event in run.events if isinstance(event, Began)} - run.results.keys()
    if run.ending and run.ending.status == "cancelled" and any(kind_of(step) == "implement" for step in begun):
        where = "his worktree" if run.spec.isolated else "the tree"
        return f"Loid's step was cut short. His unfinished edits remain in {where}, and are not in the diff."
    return None
