"""pytest and unittest. Both report through `probe/`, which Python loads as it starts."""

import json
import os
import re
import shlex
from collections.abc import Mapping
from pathlib import Path
lazy from xml.etree.ElementTree import Element

from podium.gates.receipt import Case
from podium.gates.tools import junit
from podium.gates.tools.python import steering
from podium.gates.tools.python.interpreter import starting
from podium.gates.tools.python.sections import Part, at, sections, tables, toml
from podium.gates.tools.tool import Launch, Report, Runner, Tool, adding

_PROBE = Path(__file__).with_name("probe")
_PYTEST, _UNITTEST = starting(r"py\.?test"), starting("unittest")
_PYTEST_SUMMARY = r"(?m)^(?:=+ )?\d+ (?:passed|failed|skipped|error).* in [\d.]+s"
# What comes before is the whole docstring, with numbers that change when a line is added above it.
_DOCTEST = re.compile(
    r"(?ms)^(?P<what>(?:Expected|Differences|UNEXPECTED EXCEPTION).*?)"
    r"^(?P<place>[^\n]+:\d+): (?:DocTestFailure|UnexpectedException)$"
)


def _variables(launch: Launch, environment: Mapping[str, str]) -> dict[str, str]:
    paths = dict.fromkeys(filter(None, [str(_PROBE), *environment.get("PYTHONPATH", "").split(os.pathsep)]))
    return {
        "PYTHONPATH": os.pathsep.join(paths),
        "PODIUM_PROBE": str(_PROBE),
        "PODIUM_PROBE_REPORTS": str(launch.reports),
    }


def _pytest_variables(launch: Launch, environment: Mapping[str, str]) -> dict[str, str]:
    """A script that replaces PYTHONPATH loses the probe, so options ask too. The probe takes them back."""
    # Only the xunit1 format names each test's file.
    report = [f"--junitxml={launch.reports / 'pytest.xml'}", "-o", "junit_family=xunit1"]
    options = shlex.join([*report, "--maxfail=0", "--continue-on-collection-errors"])
    asking = adding(environment, "PYTEST_ADDOPTS", options)
    return _variables(launch, environment) | asking | {"PODIUM_PROBE_OPTIONS": options}


def _keeping_the_probe(command: str) -> str:
    """Make each plain assignment to PYTHONPATH add to it."""
    return re.sub(r"(?<!\S)PYTHONPATH=(?=[^\s;&|])", 'PYTHONPATH="$PODIUM_PROBE":', command)


def _report(launch: Launch, command: str, cases: list[Case], runs: int, complete: bool) -> Report:
    """`runs` is how many starts of the runner reported."""
    starts = [bool(re.search(command, " ".join(step))) for step in launch.steps]
    all_ran = any(starts) and all(starts[starts.index(True) :]) and runs == sum(starts)
    return Report(cases, complete, last=all_ran)


def _read_unittest(launch: Launch) -> Report | None:
    files = sorted(launch.reports.glob("unittest-*.json"))
    cases, complete = [], True
    for file in files:
        try:
            records = json.loads(file.read_text(encoding="utf-8"))
        except ValueError:
            records, complete = [], False
        for path, name, outcome, message, signature in records:
            if outcome is None:
                complete = False
                continue
            path = path.removeprefix(f"{launch.root.resolve()}/")
            cases.append(Case("::".join(filter(None, [path, name])), outcome, message, signature))
    return _report(launch, _UNITTEST, cases, len(files), complete) if files else None


def _read_pytest(launch: Launch) -> Report | None:
    files = sorted(launch.reports.glob("pytest*.xml"))
    found = [_read_junit(launch.root, file) for file in files]
    complete = all(report.complete for report in found) and not any(launch.reports.glob("pytest*.unfinished"))
    if (launch.reports / "pytest.xml").exists():
        # Without the probe, each start writes over the report of the one before.
        complete &= len(re.findall(_PYTEST_SUMMARY, launch.output)) <= len(files)
    cases = [case for report in found for case in report.cases]
    return _report(launch, _PYTEST, cases, len(files), complete) if files or not complete else None


def _read_junit(root: Path, file: Path) -> Report:
    if (suites := junit.load(file)) is None:
        return Report(complete=False)
    tests = list(suites.iter("testcase"))
    cases = [
        junit.case_of(test, _node_id(root, test.get("file", ""), test.get("classname", ""), name), _explain)
        for test in tests
        if (name := test.get("name"))
    ]
    # The test during which pytest was stopped has no name.
    return Report(cases, complete=len(cases) == len(tests))


def _explain(failures: list[Element]) -> tuple[str, str]:
    details = [_what_and_where(one.get("message", ""), one.text or "") for one in failures]
    return "\n".join(map("\n".join, details)), "\n".join(detail[0] for detail in details)


def _what_and_where(message: str, traceback: str) -> tuple[str, ...]:
    errors = "\n".join(re.findall(r"(?m)^E {3}(.*)", traceback))
    places = re.findall(r"(?m)^([^\s:]+:\d+): ", traceback)
    if doctest := _DOCTEST.search(traceback):
        return doctest["what"].strip(), f"at {doctest['place']}"
    return (errors.strip() or message, *(f"at {place}" for place in places[-1:]))


def _node_id(root: Path, file: str, dotted: str, name: str) -> str:
    """Undo JUnit's dots. `file` is where the function is defined, which for an inherited test is another file."""
    if not dotted:
        return file or name
    module = file.removesuffix(".py").replace("/", ".")
    if f"{dotted}.".startswith(f"{module}."):
        return "::".join([file, *dotted[len(module) :].split(".")[1:], name])
    parts = dotted.split(".")
    for length in range(len(parts), 0, -1):
        path = "/".join(parts[:length]) + ".py"
        if (root / path).is_file():
            return "::".join([path, *parts[length:], name])
    return f"{dotted}::{name}"


def _pyproject(text: str) -> object:
    plugins = (
        at(toml(text), "project", "entry-points", "pytest11"),
        at(toml(text), "tool", "poetry", "plugins", "pytest11"),
    )
    return tables("pytest", "coverage")(text), plugins


PYTEST_SETTINGS: Mapping[str, Part] = {
    **dict.fromkeys(("pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml"), str.strip),
    **dict.fromkeys(("setup.cfg", "tox.ini"), sections("pytest", "tool:pytest")),
    "pyproject.toml": tables("pytest"),
}
PYTEST = Tool(
    runner=Runner(
        command=_PYTEST,
        read=_read_pytest,
        variables=_pytest_variables,
        respell=_keeping_the_probe,
        started=r"(?m)^=+ test session starts =+$",
        stopped=r"(?m)^!+ (?:stopping after|\w*Interrupt|xdist|_pytest\.outcomes\.Exit)|^INTERNALERROR",
        absent=r"No module named '?pytest'?$",
    ),
    configuration={
        "*.py": steering.in_module,
        **PYTEST_SETTINGS,
        "pyproject.toml": _pyproject,
        "conftest.py": steering.in_conftest,
        **dict.fromkeys(("sitecustomize.py", "usercustomize.py", "entry_points.txt"), str.strip),
    },
)
UNITTEST = Tool(runner=Runner(command=_UNITTEST, read=_read_unittest, variables=_variables))
