"""What `podium doctor` finds of git and of the project. It reads files, and runs none of the project's code."""

import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from podium.engine import front_matter, roles
from podium.engine.squad_files import OWN_LENSES, OWN_SQUADS, Library
from podium.gates import environment, shell
from podium.gates.discover import find_checks
from podium.gates.settings import load_settings
from podium.git.repo import git
from podium.model.checks import Check
from podium.model.errors import UserError
from podium.model.settings import SETTINGS_FILE
from podium.model.text import line, some

OLDEST_GIT = (2, 38)
_NO_RUN = "not usable, so no run can start"
_NAME_THEM = f"List the project's commands under `checks:` in {SETTINGS_FILE}."
# After one of these, only the shell can tell which programs run and where it looks for them.
_OPAQUE = re.compile(r"(?:^|[\s;&|])(?:if|for|while|case|source|eval|export|PATH=\S*)\s|(?:^|[;&|] *)\. |\|\||[$`({<]")
_BUILTINS = ("cd", "set", "unset", "exit", "exec", "time", "trap", "umask", "ulimit", "command", "wait")


class Diagnosis(NamedTuple):
    level: Literal["ok", "note", "warning", "problem"]
    """Only a problem stops Podium from working."""
    subject: str
    text: str
    fix: str = ""
    paste: str = ""
    """Something to copy, which has to stay on one line."""


def version_in(text: str) -> tuple[int, ...]:
    found = re.search(r"\d+(?:[.-]\d+){1,2}", text)
    return tuple(map(int, re.split("[.-]", found[0]))) if found else ()


def dotted(version: tuple[int, ...]) -> str:
    return ".".join(map(str, version))


def of_git() -> Diagnosis:
    fix = f"Install git {dotted(OLDEST_GIT)} or later."
    try:
        version = version_in(git(Path("/"), "--version"))
    except UserError as error:
        return Diagnosis("problem", "git", line(str(error)) if shutil.which("git") else "not on PATH", fix)
    if version < OLDEST_GIT:
        return Diagnosis("problem", "git", f"{dotted(version)} is too old", fix)
    return Diagnosis("ok", "git", dotted(version))


def of_project(root: Path) -> Iterator[Diagnosis]:
    yield from _library(root)
    try:
        if own := roles.instructions(root):
            yield Diagnosis("ok", "Roles", f"your own instructions for {some(own, 10)}")
    except UserError as error:
        yield Diagnosis("problem", "Roles", _NO_RUN, _advice(error, root))
    try:
        settings = load_settings(root)
    except UserError as error:
        yield Diagnosis("problem", "Settings", _NO_RUN, _advice(error, root))
        return
    yield Diagnosis("ok", "Settings", SETTINGS_FILE if (root / SETTINGS_FILE).exists() else "the defaults")
    if settings.setup:
        yield _of_setup(settings.setup, root)
    checks = find_checks(root, settings)
    yield from (_of_check(check, root) for check in checks)
    if not any(check.kind == "tests" or check.junit for check in checks):
        lack = "none of them is for tests" if checks else "none"
        yield Diagnosis("warning", "Checks", f"{lack}, so nothing can be verified", _NAME_THEM)


def _advice(error: Exception, root: Path) -> str:
    return line(str(error).replace(f"{root}/", ""), 600)


def _library(root: Path) -> Iterator[Diagnosis]:
    library = Library(root)
    lenses = [name for name, path in library.lenses.items() if path.parent == root / OWN_LENSES]
    squads = list(front_matter.files(root / OWN_SQUADS))
    for subject, names, read in (("Lenses", lenses, library.lens), ("Squads", squads, library.squad)):
        sound = []
        for name in names:
            try:
                read(name)
                sound.append(name)
            except (UserError, OSError) as error:
                fix = _advice(error, root)
                yield Diagnosis("warning", subject, f"{line(name, 40)} is not usable, which stops /route too", fix)
        if sound:
            yield Diagnosis("ok", subject, f"{len(sound)} of your own: {some(sound)}")
    if not lenses and not squads:
        yield Diagnosis("ok", "Squads", f"none of your own in {Path(OWN_SQUADS).parent}/")


def _of_check(check: Check, root: Path) -> Diagnosis:
    command = f"{line(check.name, 40)}: {line(check.run, 400)}"
    if check.withheld:
        return Diagnosis("warning", "Check", f"{command} is not run: {line(check.withheld, 400)}", _NAME_THEM)
    if missing := _missing_programs(check.run, root):
        fix = f"Install it, or name another command under `checks:` in {SETTINGS_FILE}."
        return Diagnosis("warning", "Check", f"{command} (not found: {some(missing)})", fix)
    # A program on PATH says little: `python -m pytest` and `make test` start others.
    return Diagnosis("note", "Check", f"{command} (not tried: `podium check` runs it)")


def _of_setup(command: str, root: Path) -> Diagnosis:
    if missing := _missing_programs(command, root, installs=True):
        fix = f"Install it, or change `setup` in {SETTINGS_FILE}."
        return Diagnosis("warning", "Set-up", f"{line(command, 400)} (not found: {some(missing)})", fix)
    return Diagnosis("note", "Set-up", f"{line(command, 400)} (not tried)")


def _missing_programs(command: str, root: Path, *, installs: bool = False) -> list[str]:
    """Those that the command starts, itself or through a package's script.

    If it `installs`, only its first program counts, which may provide the rest.
    """
    path, folder, missing = environment.for_check(command, root).get("PATH", ""), root, []
    for step in shell.split(_plain_start(command)):
        if step[0] == "cd":
            folder = folder.joinpath(*step[1:2])
        missing += _absent(step, folder, path)
        if installs and step[0] not in _BUILTINS:
            break
        script = shell.npm_scripts(shell.text_of(folder / "package.json")).get(shell.called_script(step) or "", "")
        bins = [str(place / "node_modules/.bin") for place in (folder, *folder.parents)]
        for inner in shell.split(_plain_start(script))[:1]:
            missing += _absent(inner, folder, os.pathsep.join([*bins, path]))
    return list(dict.fromkeys(missing))


def _plain_start(command: str) -> str:
    found = _OPAQUE.search(command := re.sub(r"\d?>&\d|&>", " ", command))
    return command[: found.start()] if found else command


def _absent(step: shell.Step, folder: Path, path: str) -> list[str]:
    program = next((word for word in step if not re.match(r"\w+=|!$", word)), "")
    if program in _BUILTINS or not re.fullmatch(r"[\w./+-]+", program):
        return []
    return [] if shutil.which(folder / program if "/" in program else program, path=path) else [program]
