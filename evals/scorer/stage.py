"""A scratch repository with a real run in it, brought up to the step under test."""

import hashlib
import json
import os
import secrets
import shlex
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from msgspec.structs import replace

from podium.demo.install import python_environment
from podium.engine import briefs, checking, front_matter
from podium.engine.intake import InvalidReport
from podium.engine.live import CORRECTIONS, Live, opened
from podium.git.repo import Repo
from podium.hosts.claude import client, orders
from podium.hosts.headless import casting, jobs
from podium.model import events as e
from podium.model.errors import UserError
from podium.model.places import PLUGIN_ROOT
from podium.model.run import kind_of
from podium.workflows.actions import Ask
from scorer import project
from scorer.case import Answer, Case, Points

RUN = "r1"
VALID = "gives a valid report"
ALLOW = tuple(f"Bash({folder}{name} *)" for folder in ("", ".venv/bin/") for name in ("python", "python3", "pytest"))
_MAIN = "import sys; sys.path.insert(0, sys.argv.pop(1)); from podium.__main__ import main; sys.exit(main())"


def message_of(report: object) -> str:
    return report if isinstance(report, str) else json.dumps(report)


def _name(case: Case, salt: str) -> str:
    """It tells the scorer which case a folder holds, and tells an agent nothing. So no list of cases is kept there."""
    return salt + hashlib.sha256(f"{salt}{case.name}".encode()).hexdigest()[:6]


@dataclass(frozen=True)
class Stage:
    case: Case
    folder: Path

    @classmethod
    def create(cls, case: Case, parent: Path) -> Self:
        stage = cls(case, parent.resolve() / _name(case, secrets.token_hex(3)))
        stage._make_project()
        with stage._environment():
            stage._play_earlier_steps()
        return stage

    @classmethod
    def found(cls, cases: Sequence[Case], parent: Path) -> list[Self]:
        folders = sorted(parent.resolve().iterdir())
        return [cls(case, one) for case in cases for one in folders if one.name == _name(case, one.name[:6])]

    @property
    def root(self) -> Path:
        return self.folder / "billing"

    @property
    def data(self) -> Path:
        return self.folder / "data"

    @property
    def prompt(self) -> Path:
        return self.folder / "prompt.md"

    @property
    def reply(self) -> Path:
        return self.folder / "reply.txt"

    @property
    def step(self) -> str:
        return f"{RUN}.{self.case.step}"

    def _make_project(self) -> None:
        project.write(self.root, project.BASE)
        (self.root / ".venv").symlink_to(python_environment("demo"))
        link = self.data / "podium/envs" / python_environment().name
        link.parent.mkdir(parents=True)
        link.symlink_to(python_environment())
        git = ["git", "-c", "user.name=billing", "-c", "user.email=billing@example.com"]
        env = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
        for arguments in (["init", "-qb", "main"], ["add", "-A"], ["commit", "-qm", "Release 0.4.0"]):
            subprocess.run([*git, *arguments], cwd=self.root, env=env, check=True)
        if "implement" not in self.case.earlier:
            project.write(self.root, self.case.change)

    @contextmanager
    def _environment(self) -> Iterator[None]:
        """Podium and the client read these from the process, so stages take turns."""
        before = dict(os.environ)
        os.environ.update(XDG_DATA_HOME=str(self.data), PATH=f"{self.root}/.venv/bin{os.pathsep}{before['PATH']}")
        try:
            yield
        finally:
            os.environ.clear()
            os.environ.update(before)

    @contextmanager
    def _opened(self) -> Iterator[Live]:
        with self._environment(), opened(Repo.find(self.root), RUN) as live:
            yield live

    def _play_earlier_steps(self) -> None:
        repo, _ = client.begin(self.root, self.case.command, self.case.words, None)
        moves = list(self.case.moves)
        while True:
            with self._opened() as live:
                while moves and not live.steps():
                    live.append(e.Moved(moves.pop(0)))
                steps = live.steps()
                checks = [step for step in steps if not isinstance(step, Ask)]
                if not checks and any(step.id == self.step for step in steps):
                    return
                if not checks:
                    ask = next((s for s in steps if isinstance(s, Ask) and s.kind in self.case.earlier), None)
                    if not ask:
                        raise UserError(f"{self.case.name} does not reach {self.step}: the run is {live.status}.")
                    live.start(ask)
                    project.write(self.root, self.case.change if ask.kind == "implement" else {})
                    live.report(ask.id, message_of(self.case.earlier[ask.kind]))
            for check in checks:
                checking.run_step(repo, check.id, lambda _: None)

    def _ask(self, live: Live) -> Ask[Any]:
        ask = live.flow.actions[self.step]
        assert isinstance(ask, Ask)
        return ask

    def write_prompt(self) -> None:
        """For a model that is reached in some other way."""
        self._install()
        with self._opened() as live:
            ask = self._ask(live)
            _, prompt = front_matter.read(PLUGIN_ROOT / "agents" / f"{orders.agent_type(live, ask)}.md")
            self.prompt.write_text(f"{prompt.strip()}\n\n{briefs.read(live, ask)}")
            live.start(ask)

    def _install(self) -> None:
        """The brief's `Check:` needs nothing of the shell, and runs a copy of Podium with no cases beside it."""
        plugin = self.folder.parent / ".plugin"
        if not plugin.exists():
            for name in ("python", "agents", "commands", "scripts", "requirements"):
                ignore = shutil.ignore_patterns("__pycache__", "evals")
                shutil.copytree(PLUGIN_ROOT / name, plugin / name, ignore=ignore)
        command = [str(python_environment() / "bin/python"), "-I", "-X", "utf8", "-c", _MAIN, str(plugin / "python")]
        shim = self.data / "podium/bin/podium"
        shim.parent.mkdir(exist_ok=True)
        shim.write_text(f'#!/bin/sh\nXDG_DATA_HOME={shlex.quote(str(self.data))} exec {shlex.join(command)} "$@"\n')
        shim.chmod(0o755)

    def perform(self, model: str | None) -> float:
        """Have a model do the step as the headless host does, corrections included. Gives the cost in dollars."""
        with self._opened() as live:
            live.append(e.Granted(e.Terms(allow=(*ALLOW, f"Bash({self.root}/.venv/bin/python *)"))))
        correction = ""
        for _ in range(CORRECTIONS + 1):
            with self._opened() as live:
                job = casting.job_of(live, self._ask(live), correction)
                live.start(self._ask(live))
            assert job.agent
            job = replace(job, agent=replace(job.agent, model=model or job.agent.model))
            notes: list[jobs.Note] = []
            with self._environment():
                outcome = jobs.perform(job, jobs.Wire(notes.append, lambda: False))
            if outcome.failure and outcome.failure.cause != "step":
                raise UserError(f"{self.case.name} could not be tried. {outcome.failure.reason}")
            self.reply.write_text(outcome.message)
            with self._opened() as live:
                for note in notes:
                    live.append(note)
            if outcome.failure or not (error := self.file(outcome.message, outcome.denied)):
                break
            correction = casting.correction(outcome.message, error)
        return sum(spent.dollars or 0 for spent in live.run.spent.get(self.step, {}).values())

    def file(self, message: str, denied: Sequence[str] = ()) -> InvalidReport | None:
        """As `podium report` does. Once a report is taken, a later one changes nothing."""
        with self._opened() as live:
            try:
                live.report(self.step, message, denied)
            except InvalidReport as error:
                return error
        return None

    def score(self) -> Points:
        with self._opened() as live:
            # A team's finished tasks are not replayed.
            ask = self._ask(live) if self.step in live.flow.actions else None
            report = live.run.result(self.step, ask.returns if ask else str)
        if report is None:
            return {VALID: False}
        files = project.read(self.root)
        points = {VALID: True} | self.case.score(Answer(report, ask.context if ask else {}, files))
        if kind_of(self.step) not in ("implement", "attack"):
            points["changes no file"] = files == {**project.BASE, **self.case.change}
        return points
