"""Stand in for a program on PATH, to add options to it and keep its report however deep in a script it is started.

Variables cannot do that: cargo has none for it, and `GOFLAGS=-json` also reaches `go vet`, which then exits with 0.
"""

import importlib
import json
import os
import shlex
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from msgspec import Struct

lazy from podium.gates.tools.tool import Launch

Event = dict[str, Any]

_START = "import sys; sys.path.insert(0, sys.argv[1]); from podium.gates.tools.relay import main; main(*sys.argv[2:])"


class Call(Struct, frozen=True):
    """One start of the program."""

    facts: Mapping[str, Any]
    lines: Sequence[Event | str]
    ended: bool


def calling(program: str) -> str:
    """A pattern for the start of a simple command that runs `program` once and hands on its exit code."""
    return rf"^(?:(?:\w+=\S*(?: -\S+)*|env|exec|time|nice|timeout \S+|rustup run \S+) )*{program} "


def standing_in(program: str, module: str, *signs: str) -> Callable[[Launch, Mapping[str, str]], Mapping[str, str]]:
    """`Runner.variables` that send `program` to `module.relay`, if the check names it or a sign is in the project."""

    def variables(launch: Launch, environment: Mapping[str, str]) -> Mapping[str, str]:
        folder, path = launch.reports / "relay", environment.get("PATH", os.defpath)
        named = any(program in step for step in launch.steps)
        expected = named or any(next(launch.root.glob(sign), None) for sign in signs)
        if (folder / program).exists() or not expected or not shutil.which(program, path=path):
            return {}
        folder.mkdir(exist_ok=True)
        start = [sys.executable, "-I", "-B", "-c", _START, str(Path(__file__).parents[3]), module, str(folder)]
        (folder / program).write_text(f'#!/bin/sh\nexec {shlex.join(start)} "$@"\n')
        (folder / program).chmod(0o755)
        return {"PATH": f"{folder}{os.pathsep}{path}"}

    return variables


def main(module: str, folder: str, *arguments: str) -> None:
    # What the tests themselves start is no part of the report.
    os.environ["PATH"] = os.pathsep.join(entry for entry in os.get_exec_path() if entry != folder)
    sys.exit(importlib.import_module(module).relay(Path(folder), list(arguments)))


def record(
    folder: Path, kind: str, command: Sequence[str], facts: Mapping[str, object], show: Callable[[Event], str] | None
) -> tuple[int, list[Event]]:
    """Run `command`, keep what it prints, and pass that on with each line of JSON put into words by `show`."""
    path, events = folder / f"{kind}.{time.time_ns()}-{os.getpid()}", []
    with (
        path.open("wb", buffering=0) as kept,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, close_fds=False) as process,
    ):
        assert process.stdout
        kept.write(f"{json.dumps(facts)}\n".encode())
        for raw in process.stdout:
            kept.write(raw)
            line = _parse(raw)
            events += [line] if isinstance(line, dict) else []
            sys.stdout.buffer.write(show(line).encode(errors="replace") if show and isinstance(line, dict) else raw)
            sys.stdout.buffer.flush()
    if process.returncode >= 0:
        path.rename(f"{path}.ended")
    return process.returncode, events


def calls(launch: Launch, kind: str) -> Iterator[Call]:
    for path in sorted(launch.reports.glob(f"relay/{kind}.*")):
        lines = [_parse(raw) for raw in path.read_bytes().split(b"\n")]
        if isinstance(lines[0], dict):
            yield Call(lines[0], lines[1:], path.suffix == ".ended")


def _parse(raw: bytes) -> Event | str:
    text = raw.decode(errors="replace")
    try:
        return dict(json.loads(text)) if text.startswith('{"') else text
    except ValueError, RecursionError:
        return text
