"""A repository's runs, a line each."""

from msgspec import Struct

from podium.engine.journal import Journal
from podium.engine.live import Live
from podium.engine.ownership import is_interrupted
from podium.git.repo import Repo
from podium.model import events as e


class Entry(Struct, frozen=True, kw_only=True):
    run: str
    command: str
    task: str
    root: str
    status: str
    interrupted: bool
    began: float
    ended: float | None
    tokens: int | None


def entry(repo: Repo, id: str) -> Entry:
    run = Journal(repo.home).load(id, only=(e.Started, e.Owned, e.Spent, e.Ended))
    return Entry(
        run=id,
        command=run.spec.command,
        task=run.spec.task,
        root=run.spec.root,
        # Only a replay shows whether a run waits for the user.
        status=run.ending.status if run.ending else Live(repo, id).status,
        interrupted=is_interrupted(run),
        began=run.began,
        ended=run.ended,
        tokens=run.tokens.total if run.spent else None,
    )
