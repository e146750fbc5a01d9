"""`podium team`: the operations of the team-mode skill. Each but the search prints one JSON object."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, get_args

import click

from podium.engine import backlog_file
from podium.engine.journal import Journal
from podium.engine.live import Live, opened
from podium.git.repo import Repo
from podium.hosts.claude import client, orders
from podium.hosts.claude.session import Session
from podium.model import team as t
from podium.model.errors import UserError
from podium.model.events import Moved
from podium.ui.inbox import file_option, taken, text_of
from podium.ui.search_command import search_document
from podium.workflows.ledger import Ledger, Member

SKILL = "team-mode"
LONGEST_TEXT = 200_000
_POLL_SECONDS = 0.25


@click.group()
def team() -> None:
    """Lead an ad-hoc team, for work that is not a change to code."""


def _current(*, ended: bool = False, here: bool = False) -> tuple[Repo, str] | None:
    """The session's own team, or else one without a session. With `here`, not that of a folder further up."""
    session = Session.current()
    marker = session.marker() if session else None
    try:
        repo = client.repo_of(marker) if marker else Repo.around(Path.cwd(), create=here)
    except UserError:
        return None
    journal = Journal(repo.home)
    for id in journal.runs(repo.root, live=True) + journal.runs(repo.root, live=False, limit=int(ended)):
        run = journal.load(id)
        owner = run.owner
        is_ours = not session or not owner or owner.pid == session.pid or owner.session == session.id
        if run.spec.workflow == "team" and (is_ours or run.ending):
            return repo, id
    return None


def _open(ended: bool = False) -> AbstractContextManager[Live]:
    if not (found := _current(ended=ended)):
        raise UserError("There is no team here. Plan first, with `podium team write_plan`.")
    return opened(*found)


def _print(live: Live, *, again: bool = False, **result: Any) -> None:
    """With the calls that the lead has to make now. Without `again`, only those that it has not had."""
    order = orders.handed_over(live, again=again)
    due = {"dispatch": orders.calls(order)} if order["dispatch"] else {}
    state = {} if order["status"] == "running" else {"run_status": order["status"], "say": order["say"]}
    click.echo(json.dumps(result | due | state, ensure_ascii=False))


def _make(move: t.AnyMove, result: Callable[[Ledger], dict[str, Any]] = lambda ledger: {}) -> None:
    with _open() as live:
        ledger = Ledger(live.run)
        if objection := ledger.objection(move):
            raise UserError(objection)
        for task in ledger.members[move.name].tasks if isinstance(move, t.Close) else ():
            live.lose(task.step, "its agent was closed", counts=False, gone=False)
        live.append(Moved(move))
        _print(live, **result(Ledger(live.run)))


@contextmanager
def _words(file: Path | None, what: str) -> Iterator[str]:
    with text_of(file) as text:
        if not 0 < len(text.strip()) <= LONGEST_TEXT:
            raise UserError(f"Give {what}, of {LONGEST_TEXT:,} characters at most, with --file or on standard input.")
        yield text.strip()


def _agent(member: Member) -> dict[str, str]:
    return {"agent_id": member.name, "role": member.role, "status": member.status}


def _todos(ledger: Ledger) -> dict[str, Any]:
    return {"todos": {id: ledger.state_of(id) for id in ledger.todos}}


@team.command("write_plan")
@file_option
def write_plan(file: Path | None) -> None:
    """Begin a team with this plan, or replace the plan of the one that is at work."""
    with _words(file, "the plan") as text:
        if _current(here=True):
            _make(t.Replan(text), lambda ledger: {"plan": "replaced"})
        else:
            with opened(*client.begin(Path.cwd(), SKILL, f"-- {text}", Session.current())) as live:
                _print(live, plan="written", notices=live.run.spec.notices)


@team.command("write_todos")
@click.option("--file", required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path), help="The todos.")
def write_todos(file: Path) -> None:
    """Set the whole list of todos, from a file in any of a backlog's formats."""
    with taken(file):
        is_empty = file.read_bytes().split() == [b"[]"]
        _make(t.ListTodos(() if is_empty else backlog_file.tickets_of(str(file), Path.cwd())), _todos)


@team.command("spawn_agent")
@click.argument("name")
@click.option("--role", type=click.Choice(get_args(t.Role)), default="teammate", show_default=True, help="Its part.")
@click.option("--file", type=click.Path(dir_okay=False, path_type=Path), help="Its system prompt.")
def spawn_agent(name: str, role: t.Role, file: Path | None) -> None:
    """Add an agent. It starts, and costs tokens, only with its first message."""
    with text_of(file, optional=True) as prompt:
        _make(t.Spawn(name, role, prompt.strip()[:LONGEST_TEXT]), lambda ledger: _agent(ledger.members[name]))


@team.command("send_message")
@click.argument("name")
@click.option("--todo", help="The todo that this is. The results that it depends on go with it.")
@file_option
def send_message(name: str, todo: str | None, file: Path | None) -> None:
    """Give an agent its next task. A reviewer also gets every result that is not yet reviewed."""
    with _words(file, "the message") as text:
        _make(t.Send(name, text, todo), lambda ledger: _agent(ledger.members[name]))


@team.command("get_agent_result")
@click.argument("name")
@click.option("--wait", is_flag=True, help="Hold while it is busy.")
@click.option("--timeout", type=click.IntRange(1, 3600), default=100, show_default=True, help="Seconds to wait.")
def get_agent_result(name: str, wait: bool, timeout: int) -> None:
    """Print an agent's status and latest result."""
    deadline = time.monotonic() + wait * timeout
    while True:
        with _open(ended=True) as live:
            member = Ledger(live.run).member(name)
            if isinstance(member, str):
                raise UserError(member)
            last = member.tasks[-1] if member.tasks else None
            # A step that has yet to be started needs the lead, so there is nothing to wait for.
            if not (last and last.step in live.run.attempts and time.monotonic() < deadline):
                news = {"result": last.result, "reason": last.failure} if last else {}
                _print(live, again=True, **_agent(member), **{key: text for key, text in news.items() if text})
                return
        time.sleep(_POLL_SECONDS)


@team.command("list_agents")
def list_agents() -> None:
    """Print the agents, the todos, and what keeps the team from finishing."""
    with _open(ended=True) as live:
        ledger = Ledger(live.run)
        _print(
            live,
            again=True,
            agents=list(map(_agent, ledger.members.values())),
            **_todos(ledger),
            left=ledger.outstanding(),
        )


@team.command("close_agent")
@click.argument("name")
@click.option("--force", is_flag=True, help="Close it even if it is busy, and give its task up.")
def close_agent(name: str, force: bool) -> None:
    """Close an agent. Its results stay."""
    _make(t.Close(name, force), lambda ledger: _agent(ledger.members[name]))


@team.command()
@file_option
def finish(file: Path | None) -> None:
    """Hand in the answer. It is refused until every task is done and reviewed, and every agent closed."""
    with _words(file, "the answer") as text:
        _make(t.Finish(text))


team.add_command(search_document)
COMMANDS = [team]
