"""Make a fresh checkout ready for its checks. This runs project code, so no hook may call it."""

import os
import re
import shutil
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from podium.gates import environment, moves, output, process
from podium.gates.overlay import Interpreter, lay_over
from podium.gates.shell import text_of
from podium.git.repo import git
from podium.git.survey import ignored_entries, split
from podium.git.worktree import borrow_submodules
from podium.model.checks import Progress
from podium.model.errors import UserError
from podium.model.settings import SETTINGS_FILE, Settings

# For each ecosystem, the first of these files that a folder has decides how to install.
_PYTHON = {
    "uv.lock": "uv sync --frozen --inexact",
    "poetry.lock": "poetry install --no-interaction",
    "requirements.txt": "python -m pip install -r requirements.txt || uv pip install -r requirements.txt",
}
_NODE = {
    "pnpm-lock.yaml": "pnpm install --frozen-lockfile --prefer-offline",
    "yarn.lock": "yarn install --frozen-lockfile",
    "bun.lock": "bun install --frozen-lockfile",
    "bun.lockb": "bun install --frozen-lockfile",
    "npm-shrinkwrap.json": "npm ci --prefer-offline --no-audit --no-fund",
    "package-lock.json": "npm ci --prefer-offline --no-audit --no-fund",
}
# Poetry would otherwise install into whichever environment is active. An empty value unsets the variable.
_POETRY_INSIDE = {
    "POETRY_VIRTUALENVS_CREATE": "true",
    "POETRY_VIRTUALENVS_IN_PROJECT": "true",
    "VIRTUAL_ENV": "",
    "CONDA_PREFIX": "",
}
_PYTHON_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg", "requirements*.txt")
MANIFESTS = tuple(f":(glob)**/{name}" for name in (*_PYTHON, *_NODE, *_PYTHON_MANIFESTS, "package.json"))
"""Pathspecs for the files that decide what is installed."""
_LOCAL_INSTRUCTIONS = ("CLAUDE.local.md", ".claude/settings.local.json")
# What an editable install writes into the project.
_BUILD_STAMP = re.compile(r"(?:^|/)_*version_*\.py$|\.egg-info/$")
_HOLDS_PATHS = re.compile(r"/\.bin/[^/]+$|/\.pnpm-workspace-state[^/]*$")
_CACHES = {".cache", ".vite", ".vite-temp", ".tmp"}


def provision(root: Path, source: Path, settings: Settings, progress: Progress) -> str | None:
    """Give `root`, a git checkout of the project at `source`, what git does not. Returns the problem, if any."""
    job = _Job(root.resolve(), source.resolve(), settings, progress, time.monotonic() + settings.timeout)
    try:
        job.run()
    except subprocess.TimeoutExpired as error:
        problem = f"Set-up timed out after {settings.timeout} s. Raise `timeout` in {SETTINGS_FILE}."
        log = error.stderr
    except subprocess.CalledProcessError as error:
        command = error.cmd if isinstance(error.cmd, str) else error.cmd[0]
        problem = f"Set-up failed: `{command}` exited with {error.returncode}. See `setup` in {SETTINGS_FILE}."
        log = error.stderr
    except (UserError, OSError) as error:
        problem, log = f"Set-up failed: {error}", None
    else:
        return None
    secrets = output.secrets_in(os.environ)
    problem, text = (output.redact(output.plain(part), secrets) for part in (problem, os.fsdecode(log or b"")))
    return f"{problem}\n{output.ending(text, 15)}".strip()


def copied(source: Path, settings: Settings) -> list[str]:
    """The files that `copy` names. Tracked ones come from git."""
    patterns = [f":(glob){pattern.rstrip('/')}{below}" for pattern in settings.copy for below in ("", "/**")]
    found = split(git(source, "ls-files", "-z", "--others", "--", *patterns)) if patterns else []
    # A copy of a virtual environment would still import from the original.
    return [path for path in found if not (source / path.partition("/")[0] / "pyvenv.cfg").exists()]


def brought(source: Path, settings: Settings) -> list[str]:
    """Those, and the user's local instructions."""
    return copied(source, replace(settings, copy=(*_LOCAL_INSTRUCTIONS, *settings.copy)))


class _Job(Struct, frozen=True):
    root: Path
    source: Path
    settings: Settings
    progress: Progress
    deadline: float

    def run(self) -> None:
        moves.save(self.root, [*moves.load(self.source), (str(self.source), str(self.root))])
        borrow_submodules(self.root, self.source)
        for path in brought(self.source, self.settings):
            self._copy(path)
        if folders := self._folders_with(_PYTHON_MANIFESTS):
            self._python(folders)
        if self.settings.setup:
            self._shell(self.settings.setup, Path(), {})
        else:
            self._node(self._folders_with(["package.json"]))

    def _python(self, folders: Sequence[Path]) -> None:
        variables = moves.in_variables(environment.inherited(), self.source)
        own = {} if self.settings.setup else self._environments(folders, variables)
        for name, python in own.items():
            lay_over(self._ask(python, variables), self.root / name, self.source, self.root, self._left())
        self._cover_outside(variables, [self.source / place for place in own])
        if self.settings.setup:
            return
        for path in filter(_BUILD_STAMP.search, ignored_entries(self.source)):
            self._copy(path)
        for folder in folders:
            place = next((place for place in own if place.parent == folder), None)
            # Without a lock or an environment, the checks use whichever Python is on PATH.
            locks = _PYTHON if place else {name: run for name, run in _PYTHON.items() if name.endswith(".lock")}
            if command := self._installer(folder, locks, installed=bool(place)):
                target = self.root / (place or folder / ".venv")
                active = {"VIRTUAL_ENV": str(target), "PATH": f"{target}/bin{os.pathsep}{variables['PATH']}"}
                inside = {**_POETRY_INSIDE, "UV_PROJECT_ENVIRONMENT": str(target)}
                self._shell(command, folder, inside | active if place else inside)

    def _environments(self, folders: Sequence[Path], variables: dict[str, str]) -> dict[Path, Path]:
        """For each virtual environment that the checkout needs, its place and the interpreter to model it on."""
        marks = [mark for folder in {Path(), *folders} for mark in (self.source / folder).glob("*/pyvenv.cfg")]
        found = {mark.parent.relative_to(self.source): mark.parent / "bin/python" for mark in sorted(marks)}
        if not found and (self.source / "poetry.lock").exists() and shutil.which("poetry"):
            # Poetry keeps a project's environment elsewhere, but prefers a .venv where it finds one.
            command = ["poetry", "env", "info", "--executable"]
            done = subprocess.run(command, cwd=self.source, env=variables, capture_output=True, timeout=self._left())
            found[Path(".venv")] = self.source / os.fsdecode(done.stdout).strip()
        return {place: python for place, python in found.items() if python.is_file()}

    def _cover_outside(self, variables: dict[str, str], covered: list[Path]) -> None:
        """Stand in for each other environment that would import from `source`, or that `setup` would install into."""
        named = [
            f"{variables[name]}/bin/python" for name in ("UV_PROJECT_ENVIRONMENT", "VIRTUAL_ENV") if name in variables
        ]
        for name in ("python", "python3", *filter(os.path.isabs, named)):
            program = shutil.which(name, path=variables.get("PATH"))
            if not program or Path(program).parent.parent in covered:
                continue
            covered.append(Path(program).parent.parent)
            try:
                python = self._ask(Path(program), variables)
            except subprocess.CalledProcessError:
                # A version manager's shim with nothing behind it, which no check can be using.
                continue
            if self.settings.setup or python.imports_from(self.source):
                target = moves.folder(self.root) / f"python-{len(covered)}"
                lay_over(python, target, self.source, self.root, self._left())
                move = (python.prefix, target) if python.is_virtual else (Path(program).parent, target / "bin")
                moves.save(self.root, [*moves.load(self.root), (str(move[0]), str(move[1]))])

    def _node(self, folders: Sequence[Path]) -> None:
        installed = [folder for folder in folders if (self.source / folder / "node_modules").is_dir()]
        fresh: list[Path] = []
        for folder in folders:
            if command := self._installer(folder, _NODE, installed=folder in installed):
                self._shell(command, folder, {})
                fresh.append(folder)
            elif folder in installed and (not any(map(folder.is_relative_to, fresh)) or self._lock(folder, _NODE)):
                self.progress(f"set-up: copying {folder / 'node_modules'}")
                for entry in (self.source / folder / "node_modules").iterdir():
                    if entry.name not in _CACHES:
                        self._copy(f"{folder}/node_modules/{entry.name}")

    def _installer(self, folder: Path, locks: dict[str, str], *, installed: bool) -> str | None:
        """The command to install with, unless what `source` has installed will do."""
        lock = self._lock(folder, locks)
        if not lock:
            return None
        if installed:
            needed = text_of(self.root / folder / lock) != text_of(self.source / folder / lock)
        else:
            # Examples and fixtures have lock files too, and a tool that is absent is one that no check relies on.
            needed = folder == Path() and bool(shutil.which(locks[lock].split()[0]))
        return locks[lock] if needed else None

    def _lock(self, folder: Path, locks: dict[str, str]) -> str | None:
        return next((name for name in locks if (self.root / folder / name).is_file()), None)

    def _folders_with(self, names: Sequence[str]) -> list[Path]:
        found = git(self.root, "ls-files", "-z", "--", *(f":(glob)**/{name}" for name in names))
        return sorted({Path(path).parent for path in split(found)})

    def _copy(self, path: str) -> None:
        """A file or folder, except for what the checkout has already. Links into `source` come to lead into `root`."""
        self._left()
        old, new = self.source / path, self.root / path
        if old.is_dir() and not old.is_symlink():
            for entry in old.iterdir():
                self._copy(f"{path}/{entry.name}")
        elif not os.path.lexists(new):
            new.parent.mkdir(parents=True, exist_ok=True)
            if old.is_symlink():
                target = moves.in_text(os.path.normpath(old.parent.resolve() / old.readlink()), self.source, self.root)
                new.symlink_to(
                    os.path.relpath(target, new.parent) if Path(target).is_relative_to(self.root) else target
                )
            elif old.is_file():
                # Not a hard link, through which a patch or a cache would be written to `source`.
                shutil.copy2(old, new)
                if _HOLDS_PATHS.search(path):
                    new.write_bytes(os.fsencode(moves.in_text(os.fsdecode(old.read_bytes()), self.source, self.root)))

    def _ask(self, python: Path, variables: dict[str, str]) -> Interpreter:
        return Interpreter.ask(python, self.source, variables, self._left())

    def _shell(self, command: str, folder: Path, extra: dict[str, str]) -> None:
        self.progress(f"set-up: running {command}")
        variables = moves.in_variables(environment.inherited() | extra, self.root)
        variables = {name: value for name, value in variables.items() if extra.get(name) != ""}
        log, began = moves.folder(self.root) / "setup.log", time.monotonic()
        try:
            with process.started(command, self.root / folder, variables, log) as started:
                if code := started.wait(self._left()):
                    raise subprocess.CalledProcessError(code, command)
        except (subprocess.TimeoutExpired, subprocess.CalledProcessError) as error:
            error.stderr = log.read_bytes()
            raise
        finally:
            log.unlink(missing_ok=True)
        self.progress(f"set-up: done ({time.monotonic() - began:.1f} s)")

    def _left(self) -> float:
        left = self.deadline - time.monotonic()
        if left <= 0:
            raise subprocess.TimeoutExpired("set-up", self.settings.timeout)
        return left
