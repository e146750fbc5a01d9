"""Who drives a run, and who may take it over."""

import os
from pathlib import Path

from podium.engine.live import Live
from podium.model import events as e
from podium.model.errors import UserError
from podium.model.locks import is_locked
from podium.model.run import Run


def is_attended(run: Run) -> bool:
    """Whether the process that drives the run is alive."""
    if not run.owner:
        return False
    if run.owner.lock:
        return Path(run.owner.lock).exists() and is_locked(Path(run.owner.lock))
    try:
        os.kill(run.owner.pid, 0)
    except OSError as error:
        return isinstance(error, PermissionError)
    return True


def is_interrupted(run: Run) -> bool:
    return bool(run.owner and not run.ending and not is_attended(run))


def require_free(live: Live, taker: e.Owner | None) -> None:
    """A session can give up a paused run and stop its agents. To or from a headless host, every step has to be over."""
    run, owner = live.run, live.run.owner
    if not (taker and owner and is_attended(run)):
        return
    if not (owner.lock or taker.lock) and (owner.pid == taker.pid or owner.session == taker.session):
        return
    if live.status == "running" or owner.lock or (taker.lock and run.attempts):
        who = "`podium run`" if owner.lock else "Another session"
        raise UserError(f"{who} is driving run {run.id}. Close it, or run `podium pause` and let its steps end.")
