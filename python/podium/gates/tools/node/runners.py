"""The test runners, the linter and the type checker. `preload.cjs` holds the options that each is given."""

import re
from collections.abc import Callable

from podium.gates.receipt import Diagnostic
from podium.gates.tools.node.preload import calling, may_hide_last_step, reporting, variables
from podium.gates.tools.tool import Launch, Report, Runner, Tool

_TSC = calling("tsc|vue-tsc|tsgo")
_TSC_ERROR = re.compile(
    # A workspace's runner puts the package's name before each line.
    r"(?m)^(?:.*?: )??(?:(?P<path>[^\s:][^:\n]*?)(?:\((?P<line>\d+),\d+\):|:(?P<pretty>\d+):\d+ -) )?"
    r"error (?P<code>TS\d+): (?P<message>.*)"
)
_TSC_SYNTAX = re.compile(r"TS(?:1\d{3}|8\d{3}|17\d{3})")
_VITE_TEST = re.compile(r"(?ms)^([ \t]*)test\s*:\s*\{\s*$.*?^\1\}|\btest\s*:[^\n]*")


def _read_tsc(launch: Launch) -> Report | None:
    matches = (_TSC_ERROR.match(line) for line in launch.output.splitlines() if "error TS" in line)
    found = [
        Diagnostic(one["path"] or "tsconfig.json", one["code"], one["message"], int(one["line"] or one["pretty"] or 0))
        for one in matches
        if one
    ]
    # After an error in its settings or in syntax, tsc checks no types.
    checked = any(not one.path.endswith(".json") and not _TSC_SYNTAX.fullmatch(one.code) for one in found)
    return Report(diagnostics=found, complete=checked and not may_hide_last_step(launch, _TSC)) if found else None


def _vite_test(text: str) -> object:
    return ["".join(match[0].split()) for match in _VITE_TEST.finditer(text)]


def _whole(*patterns: str) -> dict[str, Callable[[str], object]]:
    return dict.fromkeys(patterns, str.strip)


NODE_TEST = Tool(runner=reporting("node", r"(?:^|[ /])(?:node|tsx) (?:\S+ )*--test(?: |$)"))
JEST = Tool(
    runner=reporting("jest", calling("jest|react-scripts test")),
    configuration=_whole("jest.config.*", "jest.*.config.*", "jest.setup.*", "jest-preset.*"),
)
VITEST = Tool(
    runner=reporting("vitest", calling("vitest(?! (?:bench|list))")),
    configuration=_whole("vitest.config.*", "vitest.*.config.*", "vitest.workspace.*", "vitest.setup.*")
    | {"vite.config.*": _vite_test},
)
MOCHA = Tool(
    runner=reporting("mocha", calling("_?mocha")),
    configuration=_whole(".mocharc*", "mocha.opts", ".nycrc*", "nyc.config.*", ".c8rc*"),
)
ESLINT = Tool(
    runner=reporting("eslint", calling("eslint"), "lint"),
    configuration=_whole(".eslintrc*", ".eslintignore", "eslint.config.*", "eslint-suppressions.json"),
)
TSC = Tool(
    runner=Runner(_TSC, _read_tsc, "types", variables, absent=r"\btsc: (?:command )?not found"),
    configuration=_whole("tsconfig*.json", "jsconfig.json"),
)
TOOLS = (NODE_TEST, JEST, VITEST, MOCHA, ESLINT, TSC)
