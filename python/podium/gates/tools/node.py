"""npm scripts and `node --test`."""

from __future__ import annotations

import json
import re
from pathlib import Path

import msgspec

from podium.gates.shell import npm_scripts, steps, text_of
from podium.gates.tools.tool import Launch, Report, Runner, Tool, adding
from podium.model.checks import Check, Kind

_SCRIPTS: dict[Kind, tuple[str, ...]] = {
    "build": ("build",),
    "tests": ("test",),
    "types": ("typecheck", "type-check", "check-types"),
    "lint": ("lint:check", "lint"),
}
_EMBEDDED = ("jest", "mocha", "ava", "eslintConfig", "eslintIgnore")
_FILES = ("tsconfig*.json", ".eslint*", "eslint.config.*", "jest.config.*", "vitest.config.*", ".mocharc*", ".npmrc")
_IDLE = {"echo", "exit", "true", ":"}
_REWRITING = {"--fix", "--write", "--apply", "--updateSnapshot", "--test-update-snapshots"}


def _find(root: Path) -> list[Check]:
    scripts = npm_scripts(text_of(root / "package.json"))
    checks = []
    for kind, names in _SCRIPTS.items():
        usable = [name for name in names if scripts.get(name) and _only_checks(f"npm run {name}", root)]
        checks += [Check(name, "npm test" if name == "test" else f"npm run {name}", kind) for name in usable[:1]]
    return checks


def _only_checks(command: str, root: Path) -> bool:
    found = steps(command, root)
    return any(step[0] not in _IDLE for step in found) and all(_REWRITING.isdisjoint(step) for step in found)


def _options(launch: Launch) -> str:
    reporter = Path(__file__).with_name("node_reporter.mjs").as_uri()
    # The reporter prints nothing: it writes a file for each process, in the folder that its query names.
    options = f"--test-reporter={reporter}?{launch.reports.as_uri()} --test-reporter-destination=stdout"
    # Node insists on as many destinations as reporters, once there are two.
    named = {word.partition("=")[0] for step in launch.steps for word in step}
    if "--test-reporter" not in named:
        options += " --test-reporter=spec"
    if "--test-reporter-destination" not in named:
        options += " --test-reporter-destination=stdout"
    return options


def _read(launch: Launch) -> Report | None:
    texts = [path.read_bytes() for path in sorted(launch.reports.glob("node-*.json"))]
    reports = [msgspec.json.decode(text, type=Report) for text in texts]
    cases = [case for report in reports for case in report.cases]
    return Report(cases, all(report.complete for report in reports)) if reports else None


def _package(text: str) -> object:
    scripts = {name: run for name, run in npm_scripts(text).items() if re.search("test|lint|type|check|build", name)}
    try:
        return scripts, {key: part for key, part in json.loads(text).items() if key in _EMBEDDED}
    except (ValueError, AttributeError):
        return scripts, {}


NPM = Tool(find=_find, configuration={"package.json": _package, **dict.fromkeys(_FILES, str.strip)})
NODE_TEST = Tool(
    runner=Runner(
        command=r"(?:^|[ /])(?:node|tsx) (?:\S+ )*--test(?: |$)", read=_read, variables=adding("NODE_OPTIONS", _options)
    )
)
TOOLS = (NPM, NODE_TEST)
