"""Begin a run."""

from itertools import count
from pathlib import Path

from podium.engine import backlog_file, commands, roles, squad_files
from podium.engine.follow_up import follow_up
from podium.engine.journal import Journal
from podium.engine.live import opened
from podium.engine.ownership import is_attended
from podium.gates.discover import find_checks
from podium.gates.settings import load_settings
from podium.git import branch
from podium.git.repo import Repo
from podium.model import events as e
from podium.model.errors import UserError
from podium.model.locks import locked
from podium.model.run import Run
from podium.model.settings import SETTINGS_FILE


def start(
    directory: Path, name: str, arguments: str, teams: e.Teams, owner: e.Owner | None, *more: e.AnyEvent
) -> tuple[Repo, str]:
    command = commands.load(name)
    flags, task = command.parse(arguments)
    is_team = command.options["workflow"] == "team"
    if is_team and not task:
        raise UserError("A team starts with its plan: see `podium team write_plan`.")
    repo = Repo.around(directory, create=True) if is_team else Repo.find(directory)
    settings = load_settings(repo.root)
    checks = () if is_team else find_checks(repo.root, settings)
    is_leadless = bool(owner and owner.lock)
    mode, reason = _mode(command, flags, teams, is_leadless)
    if is_leadless and command.options["workflow"] in e.BUILDS:
        flags["isolate"] = ""
    is_backlog = command.options["workflow"] == "backlog"
    if "from" in flags:
        task, earlier, tickets = follow_up(repo, flags["from"], task, is_backlog or "isolate" in flags)
    else:
        earlier, tickets = None, backlog_file.tickets_of(task, directory) if is_backlog else ()
    isolate = "isolate" in flags or bool(earlier and earlier.start)
    if is_backlog and all(check.withheld for check in checks):
        raise UserError(
            f"No ticket can land unchecked, and no checks were found. Name them under `checks` in {SETTINGS_FILE}."
        )
    is_squad = command.options["workflow"] in ("squad", "route")
    doubtful = squad_files.from_the_branch(repo) if is_squad else ()
    assignment = squad_files.assignment(repo, directory, command, flags, task, doubtful) if is_squad else None
    instructions = roles.instructions(repo.root, doubtful)
    with locked(repo.home / "start.lock"):
        wants_tree = command.options["workflow"] in e.BUILDS and not isolate
        rival = _rival(repo, owner) if wants_tree else None
        isolated = is_backlog or isolate or bool(rival)
        if isolated:
            _require_history(repo)
        notices, agents = _make_room(repo, command, owner, takes_tree=wants_tree and not rival)
        notices += (
            [f"Another session is running {rival} in this checkout, so this run gets a worktree."] if rival else []
        )
        spec = e.Spec(
            command=command.name,
            workflow=command.options["workflow"],
            task=task,
            flags=flags,
            options=command.options,
            root=str(repo.root),
            settings=settings,
            checks=checks,
            mode=mode,
            mode_reason=reason,
            team_available=teams.available,
            state_file=_state_file(repo, command),
            notices=tuple(notices),
            isolated=isolated,
            tickets=tickets,
            assignment=assignment,
            earlier=earlier,
            instructions=instructions,
        )
        id = Journal(repo.home).create(e.Started(spec), *([e.Owned(owner)] if owner else []), *more)
        with opened(repo, id) as live:
            for agent in agents:
                live.append(e.Launched(agent.step, agent.agent, agent.teammate or agent.agent))
    return repo, id


def _mode(command: commands.Command, flags: dict[str, str], teams: e.Teams, is_leadless: bool) -> tuple[e.Mode, str]:
    wanted = command.options["mode"]
    if wanted == "sequential":
        return "sequential", f"/{command.name} runs one step at a time"
    if "force-sequential" in flags:
        return "sequential", "--force-sequential was given"
    if is_leadless:
        return "team", "agents work side by side"
    if wanted == "parallel" and not teams.available:
        return "team", "subagents work side by side"
    return "team" if teams.available else "sequential", teams.message


def _live_runs(repo: Repo) -> list[Run]:
    journal = Journal(repo.home)
    return [journal.load(id) for id in journal.runs(repo.root, live=True)]


def _has_tree(run: Run) -> bool:
    return run.spec.workflow in e.BUILDS and not run.spec.isolated


def _is_own(run: Run, owner: e.Owner | None) -> bool:
    return bool(owner and run.owner and not owner.lock and run.owner.pid == owner.pid)


def _rival(repo: Repo, owner: e.Owner | None) -> str | None:
    """A build of someone else's that is at work on the checkout's files."""
    for run in _live_runs(repo):
        if _has_tree(run) and not _is_own(run, owner) and (is_attended(run) or not run.owner):
            return run.id
    return None


def _require_history(repo: Repo) -> None:
    if not repo.resolve("HEAD"):
        raise UserError("A worktree starts from a commit, and this branch has none. Commit first, then retry.")
    branch.identity(repo)


def _make_room(
    repo: Repo, command: commands.Command, owner: e.Owner | None, takes_tree: bool
) -> tuple[list[str], list[e.Launched]]:
    """A client drives one run at a time, and a checkout holds one build. Gives the agents that are left to stop."""
    notices: list[str] = []
    agents: list[e.Launched] = []
    for run in _live_runs(repo):
        own, is_replaced = _is_own(run, owner), takes_tree and _has_tree(run)
        if not (own or is_replaced):
            continue
        with opened(repo, run.id) as live:
            if live.run.ending:
                continue
            if is_replaced or not (_has_tree(run) or run.spec.isolated):
                agents += live.run.agents.values() if own else ()
                live.cancel("A new run took its place.")
                edits = " Its edits are still in your tree." if _has_tree(run) else ""
                notices.append(f"Unfinished run {run.id} is cancelled.{edits}")
            else:
                live.pause(f"/{command.name} was started in its session.")
                notices.append(f"Run {run.id} is paused. `/podium resume` goes on with it afterwards.")
    return notices, agents


def _state_file(repo: Repo, command: commands.Command) -> str | None:
    """The command's own, or that with a number if a live run has it."""
    name: str | None = command.options.get("state_file")
    taken = {run.spec.state_file for run in _live_runs(repo)}
    if name is None or name not in taken:
        return name
    numbered = (name.replace(".local.md", f"-{number}.local.md") for number in count(2))
    return next(free for free in numbered if free not in taken)
