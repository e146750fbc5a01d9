"""A backlog's file of tickets."""

from pathlib import Path

import msgspec

from podium.model.errors import UserError
from podium.model.work import Ticket
from podium.workflows.planning import graph_objection


def tickets_of(argument: str, directory: Path) -> tuple[Ticket, ...]:
    """No tickets if the argument is a goal, and not the name of a file."""
    path = directory / argument
    if path.suffix not in (".json", ".yaml", ".yml"):
        return ()
    tickets = msgspec.yaml.decode(path.read_bytes(), type=dict[str, tuple[Ticket, ...]])["tickets"]
    if objection := graph_objection(tickets):
        raise UserError(f"{argument}: {objection}")
    return tickets
