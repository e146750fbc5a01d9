"""A backlog's record, at its end or on the way."""

from collections.abc import Mapping, Sequence

from msgspec.json import decode
from msgspec.structs import replace

from podium.model.events import Change
from podium.model.record import Item, Record, Work
from podium.model.run import Run
from podium.workflows.flow import Flow
from podium.workflows.narration import assumptions
from podium.workflows.reports import Plan
from podium.workflows.schedule import Place
from podium.workflows.worktree_actions import Account, Landing


def of(
    flow: Flow, start: str, branch: str, plan: Plan, places: Sequence[Place], done: Mapping[str, Account]
) -> tuple[Change, Record]:
    items = []
    for place in places:
        ticket, board = plan.tickets[place.index], flow.strands[place.key]
        item = Item(id=ticket.id, title=ticket.title, depends_on=ticket.depends_on, status="not started")
        if account := done.get(ticket.id):
            work = decode(account.evidence, type=Work | None)
            item = replace(item, status=account.status, obstacle=account.obstacle, commit=account.commit, work=work)
        elif board.phase != "waiting":
            item = replace(item, status="unfinished", work=board.so_far()[1].work)
        items.append(item)
    notes = tuple(assumptions(plan))
    return Change(start, _last_landed(flow.run) or start, branch=branch), Record(tickets=tuple(items), notes=notes)


def _last_landed(run: Run) -> str | None:
    landings = (run.results[id].event.value for id in reversed(run.results) if id.split(".")[2:3] == ["land"])
    return next(filter(None, (decode(value, type=Landing).commit for value in landings)), None)
