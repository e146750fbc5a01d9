"""Point what names a project, or its environment, at a checkout of it and at that checkout's environment."""

import json
import os
import re
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path

from podium.gates.shell import text_of

Move = tuple[str, str]
"""A folder, and the one that takes its place."""

_PLACES = re.compile(r"PATH|PYTHONPATH|MYPYPATH|NODE_PATH|VIRTUAL_ENV|UV_PROJECT_ENVIRONMENT")


def folder(root: Path) -> Path:
    """For what belongs to one checkout: no check looks into it, and it goes when the checkout does."""
    return root / (text_of(root / ".git").removeprefix("gitdir: ").rstrip("\n") or ".git") / "podium-checkout"


def load(root: Path) -> list[Move]:
    return [(old, new) for old, new in json.loads(text_of(folder(root) / "moves.json") or "[]")]


def save(root: Path, moves: Sequence[Move]) -> None:
    folder(root).mkdir(parents=True, exist_ok=True)
    (folder(root) / "moves.json").write_text(json.dumps(moves))


def in_text(text: str, old: Path | str, new: Path | str) -> str:
    return re.sub(rf"(?<![\w.-]){re.escape(str(old))}(?![^/\s:;'\"])", lambda _: str(new), text)


def in_variables(variables: Mapping[str, str], root: Path) -> dict[str, str]:
    """The variables for a command in `root`. They only differ in a provisioned checkout."""
    moved = dict(variables)
    for old, new in load(root):
        for name in filter(_PLACES.fullmatch, variables):
            entries = []
            for entry in moved[name].split(os.pathsep):
                # Programs that the checkout lacks are still to be found.
                entries += [in_text(entry, old, new), *([entry] if name == "PATH" else [])]
            moved[name] = os.pathsep.join(dict.fromkeys(entries))
    return moved


def in_command(command: str, root: Path) -> str:
    """With each absolute path replaced for which the checkout has a counterpart."""
    for old, new in load(root):

        def replace(match: re.Match[str], new: str = new) -> str:
            quote, rest = match.groups()
            return quote + (new if quote else shlex.quote(new)) + rest if Path(new + rest).exists() else match[0]

        command = re.sub(rf"(?<![^\s=:(])(['\"]?){re.escape(old)}((?:/[\w.-]+)*)(?![\w.-])", replace, command)
    return command
