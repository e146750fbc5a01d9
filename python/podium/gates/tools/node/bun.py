"""`bun test`, which loads no preload but takes options from a variable."""

import re
from collections.abc import Iterator, Mapping
lazy from xml.etree.ElementTree import Element

from podium.gates.receipt import Case
from podium.gates.tools import junit
from podium.gates.tools.node.preload import calling
from podium.gates.tools.tool import Launch, Report, Runner, Tool, adding

_COMMAND = calling("bun test")


def _starts(launch: Launch) -> int:
    return sum(bool(re.search(_COMMAND, " ".join(step))) for step in launch.steps)


def _variables(launch: Launch, environment: Mapping[str, str]) -> Mapping[str, str]:
    options = f"--reporter=junit --reporter-outfile={launch.reports / 'bun.xml'}"
    # Only `CI` keeps bun from writing new snapshots.
    return {**adding(environment, "BUN_OPTIONS", options), "CI": "true"} if _starts(launch) else {}


def _read(launch: Launch) -> Report | None:
    if (suites := junit.load(launch.reports / "bun.xml")) is None:
        return None
    # A second start writes over the report of the first.
    return Report(list(_cases(suites, ())), complete=_starts(launch) == 1)


def _cases(parent: Element, above: tuple[str, ...]) -> Iterator[Case]:
    for node in parent:
        names = (*above, node.get("name", ""))
        if node.tag == "testsuite":
            yield from _cases(node, names)
        elif node.tag == "testcase":
            yield junit.case_of(node, "::".join(names), _explain)


def _explain(failures: list[Element]) -> tuple[str, str]:
    reason = failures[0].get("message") or failures[0].get("type", "")
    return failures[0].text or reason, reason


BUN_TEST = Tool(
    runner=Runner(_COMMAND, _read, variables=_variables, stopped=r"Bailed out after"),
    configuration={"bunfig.toml": str.strip},
)
