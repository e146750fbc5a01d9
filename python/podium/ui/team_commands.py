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
from podium.hosts.claude import client, orders, path_rules
from podium.hosts.claude.session import Session
from podium.model import team as t
from podium.model.errors import UserError
from podium.model.events import Moved
from podium.model.text import count, inert, line, some
from podium.ui.inbox import file_option, taken, text_of
from podium.workflows.ledger import Ledger, Member

SKILL = "team-mode"
LONGEST_TEXT = 200_000
_POLL_SECONDS = 0.25


@click.group()
def team() -> None:
    """Lead an ad-hoc team, for work that is not a change to code."""


def _current(ended: bool = False) -> tuple[Repo, str | None]:
    """This session's live team, or one that has no session."""
    repo, session = Repo.around(Path.cwd()), Session.current()
    journal = Journal(repo.home)
    for id in journal.runs(repo.root, live=True) + journal.runs(repo.root, live=False, limit=int(ended)):
        run = journal.load(id)
        owner = run.owner
        is_ours = not session or not owner or owner.pid == session.pid or owner.session == session.id
        if run.spec.workflow == "team" and (is_ours or ended):
            return repo, id
    return repo, None


def _open(ended: bool = False) -> AbstractContextManager[Live]:
    repo, id = _current(ended)
    if not id:
        raise UserError("There is no team here. Plan first, with `podium team write_plan`.")
    return opened(repo, id)


def _print(live: Live, **result: Any) -> None:
    """With the calls that the lead has to make now, if there are any."""
    order = orders.handed_over(live)
    due = {"dispatch": [{key: call[key] for key in ("step", "tool", "input")} for call in order["dispatch"]]}
    state = {} if order["status"] == "running" else {"run": order["status"], "say": order["say"]}
    click.echo(json.dumps(result | (due if order["dispatch"] else {}) | state, ensure_ascii=False))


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
        if _current()[1]:
            _make(t.Replan(text), lambda ledger: {"plan": "replaced"})
        else:
            with opened(*client.begin(Path.cwd(), SKILL, f"-- {text}", Session.current())) as live:
                _print(live, plan="written", notices=live.run.spec.notices)


@team.command("write_todos")
@click.option("--file", required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path))
def write_todos(file: Path) -> None:
    """Set the whole list of todos, from a file in any of a backlog's formats."""
    with taken(file):
        _make(t.ListTodos(backlog_file.tickets_of(str(file), Path.cwd())), _todos)


@team.command("spawn_agent")
@click.argument("name")
@click.option("--role", type=click.Choice(get_args(t.Role)), default="teammate", show_default=True)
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
@click.option("--wait", type=click.IntRange(0, 3600), is_flag=False, flag_value=100, default=0, metavar="[SECONDS]")
def get_agent_result(name: str, wait: int) -> None:
    """Print an agent's status and latest result. With --wait, a busy one is waited for, by default for 100 s."""
    deadline = time.monotonic() + wait
    while True:
        with _open(ended=True) as live:
            member = Ledger(live.run).member(name)
            if isinstance(member, str):
                raise UserError(member)
            last = member.tasks[-1] if member.tasks else None
            # A step that has yet to be started needs the lead, so there is nothing to wait for.
            if not (last and last.step in live.run.attempts and time.monotonic() < deadline):
                news = {"result": last.result, "reason": last.failure} if last else {}
                _print(live, **_agent(member), **{key: inert(text) for key, text in news.items() if text})
                return
        time.sleep(_POLL_SECONDS)


@team.command("list_agents")
def list_agents() -> None:
    """Print the agents, the todos, and what keeps the team from finishing."""
    with _open(ended=True) as live:
        ledger = Ledger(live.run)
        _print(live, agents=list(map(_agent, ledger.members.values())), **_todos(ledger), left=ledger.outstanding())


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


@team.command("search_document")
@click.argument("words", nargs=-1, required=True)
@click.option("--in", "under", type=click.Path(exists=True, path_type=Path), help="Only this file or folder.")
@click.option("--limit", type=click.IntRange(1, 50), default=8, show_default=True)
def search_document(words: tuple[str, ...], under: Path | None, limit: int) -> None:
    """Print the passages of the folder's documents that fit best. It needs no team."""
    from podium.documents.search import search

    repo = Repo.around(Path.cwd())
    if under and not under.resolve().is_relative_to(repo.root):
        raise UserError(f"{line(str(under))} is outside {repo.root}.")
    within = under.resolve().relative_to(repo.root).as_posix() if under else ""
    found = search(repo.root, repo.home / "search.db", " ".join(words), limit, "" if within == "." else within)
    rules = path_rules.restrictions(repo.root)
    passages = [one for one in found.passages if not any(rule.covers(Path(one.file), False) for rule in rules)]
    for passage in passages:
        place = f"page {passage.page}" if passage.page else f"line {passage.line}"
        click.echo(f"## {line(passage.file, 1000)}, {place}\n{inert(passage.text)}\n")
    click.echo(f"{count(len(passages), 'passage')} from {count(found.documents, 'document')}.")
    if hidden := len(found.passages) - len(passages):
        click.echo(f"{hidden} more are in files that the permission rules close to agents.")
    if found.skipped:
        click.echo(f"Not searched: {some([f'{path} ({why})' for path, why in found.skipped.items()], 10)}")


COMMANDS = [team]
