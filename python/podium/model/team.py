"""What the lead of an ad-hoc team can do. These are stored in the journal: add to them, rename nothing."""

from typing import Literal

from msgspec import Struct

from podium.model.work import Ticket

Role = Literal["teammate", "reviewer"]


class Move(Struct, frozen=True, tag=True):
    pass


class Replan(Move, frozen=True):
    text: str


class ListTodos(Move, frozen=True):
    todos: tuple[Ticket, ...]


class Spawn(Move, frozen=True):
    name: str
    role: Role
    prompt: str = ""


class Send(Move, frozen=True):
    name: str
    text: str
    todo: str | None = None


class Close(Move, frozen=True):
    name: str
    force: bool = False


class Finish(Move, frozen=True):
    synthesis: str


AnyMove = Replan | ListTodos | Spawn | Send | Close | Finish
