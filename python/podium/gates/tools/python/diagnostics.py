"""Read what ruff, flake8, mypy and pyright print.

Each is asked for JSON where it has that. Inside a script no option reaches it, so its usual lines are read too.
"""

import json
import re
from collections.abc import Callable, Sequence
from typing import Any

from podium.gates.receipt import Diagnostic
from podium.gates.tools.tool import Launch, Report

_PLACE = r"(?m)^ *+(?P<path>[^\n:]+\.(?:pyi?|ipynb)):(?P<line>\d+)(?::\d+)*"
_FLAKE8 = r"(?m)^(?P<path>[^\n:]+):(?P<line>\d+):\d+: (?P<code>[A-Z]{1,3}\d{3}) (?P<message>.*)"
_MYPY = _PLACE + r": error: (?P<message>.*?)(?:  \[(?P<code>[\w-]+)\])?$"
_PYRIGHT = _PLACE + r" - error: (?P<message>.*?)(?: \((?P<code>report\w+)\))?$"
_UNFORMATTED = ("unformatted", "File would be reformatted")


def ruff(launch: Launch) -> Report | None:
    def one(item: dict[str, Any]) -> Diagnostic:
        line = (item["location"] or {}).get("row", 0)
        return Diagnostic(item["filename"], item["code"] or "invalid-syntax", item["message"], line)

    found, rest = _json_lines(launch.output, '"noqa_row":', one)
    # Older releases of the formatter have no other output.
    found += [Diagnostic(path, *_UNFORMATTED) for path in re.findall(r"(?m)^Would reformat: (.*)", rest)]
    return _report(launch, found, rest)


def flake8(launch: Launch) -> Report | None:
    is_started = any("flake8" in word for step in launch.steps for word in step)
    found = [one for one in _lines(_FLAKE8, launch.output) if is_started or one.path.endswith(".py")]
    return Report(diagnostics=found) if found else None


def mypy(launch: Launch) -> Report | None:
    def one(item: dict[str, Any]) -> Diagnostic | None:
        found = Diagnostic(item["file"], item["code"] or "error", item["message"], max(item["line"], 0))
        return found if item["severity"] == "error" else None

    found, rest = _json_lines(launch.output, '"hint":', one)
    # After an error of these kinds mypy looks no further, and its JSON does not say so.
    stopped = any(one.code in ("error", "syntax") for one in found) or "errors prevented further checking" in rest
    if in_text := _lines(_MYPY, rest):
        return Report(diagnostics=found + in_text, complete=not stopped)
    return _report(launch, found, rest, complete=not stopped)


def pyright(launch: Launch) -> Report | None:
    match = re.search(r'(?ms)^\{\n\s*"version":.*?(?:^\}$|\Z)', launch.output)
    if not match or not match[0].endswith("\n}"):
        return Report(diagnostics=found) if (found := _lines(_PYRIGHT, launch.output)) else None
    failing = ("error", "warning") if any("--warnings" in step for step in launch.steps) else ("error",)
    try:
        found = [
            Diagnostic(item["file"], item.get("rule", "error"), item["message"], _line_of(item))
            for item in json.loads(match[0])["generalDiagnostics"]
            if item["severity"] in failing
        ]
    except ValueError, KeyError:
        return None
    return _report(launch, found, launch.output.replace(match[0], ""))


def _line_of(item: dict[str, Any]) -> int:
    return int(item["range"]["start"]["line"]) + 1 if "range" in item else 0


def _json_lines(text: str, mark: str, one: Callable[[Any], Diagnostic | None]) -> tuple[list[Diagnostic], str]:
    """The diagnostics in the lines that hold `mark`, and all other lines."""
    found, rest = [], []
    for line in text.split("\n"):
        try:
            if line.startswith("{") and mark in line:
                found.append(one(json.loads(line)))
                continue
        except ValueError, KeyError:
            pass
        rest.append(line)
    return [item for item in found if item], "\n".join(rest)


def _lines(pattern: str, text: str) -> list[Diagnostic]:
    return [
        Diagnostic(m["path"], m["code"] or "error", m["message"], int(m["line"])) for m in re.finditer(pattern, text)
    ]


def _report(launch: Launch, found: Sequence[Diagnostic], rest: str, complete: bool = True) -> Report | None:
    lines = [f"{one.path.removeprefix(f'{launch.root}/')}:{one.line}: {one.code} {one.message}\n" for one in found]
    return Report(diagnostics=found, complete=complete, log="".join(lines) + rest) if found else None
