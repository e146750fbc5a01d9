"""How far a run has come, for its status. The journal stores the last one: add to these, rename nothing."""

from typing import Literal

from msgspec import Struct

from podium.model.checks import Verdict


class Item(Struct, frozen=True):
    """A phase, a ticket, an agent or a todo."""

    name: str
    state: str
    title: str = ""
    note: str = ""
    needs: tuple[str, ...] = ()
    """The tickets that hold this one up."""


class Result(Struct, frozen=True):
    name: str
    verdict: Verdict
    detail: str


class Checks(Struct, frozen=True):
    of: Literal["base", "change", "earlier change"]
    verdict: Verdict
    results: list[Result]


class Overview(Struct, frozen=True, kw_only=True):
    """All of a status that takes a replay to know."""

    iteration: int | None = None
    round: int | None = None
    max_rounds: int | None = None
    phases: list[Item] = []
    tickets: list[Item] = []
    agents: list[Item] = []
    todos: list[Item] = []
    checks: Checks | None = None
    asked: list[str] = []
    """The steps for agents that the replay came to. Their tokens can be counted after the end."""
