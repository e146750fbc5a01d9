"""Begin a run."""

import os
from dataclasses import dataclass
from pathlib import Path

from podium.engine import commands
from podium.engine.journal import Journal
from podium.engine.live import opened
from podium.engine.locks import locked
from podium.gates.discover import find_checks
from podium.gates.settings import load_settings
from podium.git.repo import Repo
from podium.model import events as e
from podium.model.errors import UserError
from podium.model.run import Run


@dataclass(frozen=True)
class Teams:
    """Whether the host has agent teams, and how it knows."""

    available: bool
    message: str


def start(directory: Path, name: str, arguments: str, teams: Teams, owner: e.Owner | None) -> tuple[Repo, str]:
    command = commands.load(name)
    flags, task = command.parse(arguments)
    repo = Repo.find(directory)
    settings = load_settings(repo.root)
    checks = find_checks(repo.root, settings)
    mode, reason = _mode(command, flags, teams)
    with locked(repo.home / "start.lock"):
        notices, agents = _make_room(repo, command, owner)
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
            state_file=command.options.get("state_file"),
            notices=tuple(notices),
        )
        id = Journal(repo.home).create(e.Started(spec))
        with opened(repo, id) as live:
            if owner:
                live.append(e.Owned(owner))
            for agent in agents:
                live.append(e.Launched(agent.step, agent.agent, agent.teammate or agent.agent))
    return repo, id


def _mode(command: commands.Command, flags: dict[str, str], teams: Teams) -> tuple[e.Mode, str]:
    wanted = command.options["mode"]
    if wanted == "sequential":
        return "sequential", f"/{command.name} runs one step at a time"
    if "force-sequential" in flags:
        return "sequential", "--force-sequential was given"
    if wanted == "parallel" and not teams.available:
        return "team", "subagents work side by side"
    return "team" if teams.available else "sequential", teams.message


def _make_room(repo: Repo, command: commands.Command, owner: e.Owner | None) -> tuple[list[str], list[e.Launched]]:
    """A client drives one run at a time, and a checkout holds one build. Gives the agents that are left to stop."""
    notices: list[str] = []
    agents: list[e.Launched] = []
    for id in Journal(repo.home).runs(repo.root, live=True):
        with opened(repo, id) as live:
            run = live.run
            own = bool(owner and run.owner and run.owner.pid == owner.pid)
            both_edit = run.spec.workflow == command.options["workflow"] == "build"
            if run.ending or not (own or both_edit):
                continue
            if not own and is_attended(run) and not live.pause_reason:
                raise UserError(f"Another session is running {id} in this checkout. Wait, or use `/podium cancel`.")
            if not both_edit and run.spec.workflow == "build":
                live.pause(f"/{command.name} was started in its session.")
                notices.append(f"Run {id} is paused. `/podium resume` goes on with it afterwards.")
                continue
            agents += run.agents.values() if own else ()
            live.cancel("A new run took its place.")
            notices.append(f"Unfinished run {id} is cancelled. Its edits are still in your tree.")
    return notices, agents


def is_attended(run: Run) -> bool:
    """Whether the process that drives the run is alive."""
    if not run.owner:
        return False
    try:
        os.kill(run.owner.pid, 0)
    except OSError as error:
        return isinstance(error, PermissionError)
    return True
