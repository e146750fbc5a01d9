"""Keep `ruff check` from fixing inside a script. No variable overrules `fix = true` in its settings."""

import os
from collections.abc import Mapping
from pathlib import Path

from podium.gates.tools.relay import standing_in
from podium.gates.tools.tool import Launch

_OFF = ("--no-fix", "--no-fix-only")
_SWITCHES = {"--fix", "--fix-only", *_OFF}
_STAND_IN = standing_in("ruff", __name__, "pyproject.toml", "ruff.toml", ".ruff.toml")


def variables(launch: Launch, environment: Mapping[str, str]) -> Mapping[str, str]:
    is_tame = all("--no-fix" in step for step in launch.steps)
    return {"RUFF_OUTPUT_FORMAT": "json-lines", **({} if is_tame else _STAND_IN(launch, environment))}


def relay(folder: Path, arguments: list[str]) -> int:
    # What a test starts is the test's business.
    if arguments[:1] == ["check"] and "--diff" not in arguments and "PYTEST_CURRENT_TEST" not in os.environ:
        arguments = ["check", *_OFF, *(word for word in arguments[1:] if word not in _SWITCHES)]
    os.execvp("ruff", ["ruff", *arguments])
