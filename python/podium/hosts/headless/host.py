"""Begin or take over a run with no lead, and drive it."""

import itertools
import os
import signal
import tempfile
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

from podium.engine import commands
from podium.engine.live import Live, opened
from podium.engine.ownership import require_free
from podium.engine.start import start
from podium.gates.settings import load_settings
from podium.git.repo import Repo
from podium.hosts.headless import permissions
from podium.hosts.headless.driver import Driver, Show
from podium.model.errors import UserError
from podium.model.events import Granted, Owned, Owner, Teams, Terms
from podium.model.locks import locked
from podium.model.settings import Settings
lazy from podium.hosts.cluster.executor import Cluster

FEWEST_AT_ONCE = 8


def run(directory: Path, command: str, arguments: str, terms: Terms, show: Show) -> Live:
    repo = Repo.find(directory)
    definition = commands.load(command)
    definition.parse(arguments)
    settings = load_settings(repo.root)
    with _executor(repo, definition.options["workflow"], settings, terms) as executor, _ownership(repo) as owner:
        _, id = start(directory, command, arguments, Teams(False, ""), owner, Granted(terms))
        return Driver(repo, id, owner, executor, _width(settings), show).drive(terms)


def resume(before: Live, words: str, terms: Terms, show: Show) -> Live:
    repo, spec = before.repo, before.run.spec
    with _executor(repo, spec.workflow, spec.settings, terms) as executor, _ownership(repo) as owner:
        with opened(repo, before.run.id) as live:
            require_free(live, owner)
            live.resume(owner, words)
            live.append(Granted(terms))
            live.append(Owned(owner))
        return Driver(repo, live.run.id, owner, executor, _width(spec.settings), show).drive(terms)


def _width(settings: Settings) -> int:
    """A ticket can have its set-up and its planning under way at once."""
    return max(2 * settings.max_parallel, FEWEST_AT_ONCE)


def _executor(repo: Repo, workflow: str, settings: Settings, terms: Terms) -> AbstractContextManager[Executor]:
    if workflow == "team":
        raise UserError("A team needs a lead, so it runs only in Claude Code.")
    permissions.require_leave_to_check(repo.root, workflow, terms)
    if not terms.scheduler:
        return ThreadPoolExecutor(_width(settings))
    if workflow != "backlog":
        raise UserError("Only a backlog runs on a cluster. Leave out --scheduler.")
    return Cluster(terms.scheduler, repo, settings, _width(settings))


@contextmanager
def _ownership(repo: Repo) -> Iterator[Owner]:
    """During the block this process can own a run. The first signal to end it is like Ctrl-C, and others wait."""
    signals = itertools.count()

    def interrupt(*_: object) -> None:
        if not next(signals):
            raise KeyboardInterrupt

    handlers: dict[int, Any] = {
        number: signal.signal(number, interrupt)
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
        if signal.getsignal(number) != signal.SIG_IGN  # as it is under `nohup`
    }
    (repo.home / "hosts").mkdir(parents=True, exist_ok=True)
    try:
        with tempfile.NamedTemporaryFile(dir=repo.home / "hosts") as file, locked(Path(file.name)):
            yield Owner(os.getpid(), "", file.name)
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
