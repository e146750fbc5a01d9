"""`go test` and `go vet`."""

import re
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from podium.gates.receipt import Case, Diagnostic, Outcome
from podium.gates.shell import text_of
from podium.gates.tools.files import Layout, relative, sources
from podium.gates.tools.relay import Call, Event, calling, calls, record, standing_in
from podium.gates.tools.tool import Launch, Report, Runner, Tool
from podium.model.checks import Check

# These win over the same options in GOFLAGS. Any `-count` turns the cache of results off.
_OPTIONS = {"test": ["-json", "-count=1", "-failfast=false"], "vet": ["-json=false"], "build": []}
_OUTCOMES: dict[str, Outcome] = {"pass": "passed", "fail": "failed", "skip": "skipped"}
_COMPLAINT = re.compile(r"(?m)^(vet: )?([^\s:][^:\n]*\.\w+):(\d+)(?::\d+)?: (.*(?:\n\t.*)*)")
_FRAMING = re.compile(
    r"(?m)^[ \t]*(?:=== [A-Z]+ |--- (?:FAIL|PASS|SKIP): |(?:FAIL|ok  )\t|coverage: |-test\.shuffle ).*\n?"
)
_VOLATILE = re.compile(r"\d{4}/\d\d/\d\d \d\d:\d\d:\d\d[.\d]*|(?s:\ngoroutine \d+ .*)")


def _find(folder: Path) -> Iterator[Check]:
    if any(sources(folder, "_test.go", "go.mod")):
        yield Check("go test", "go test ./...")
    # A module that only pins tools has no package, and `go vet` fails on it.
    if any("//go:build" not in text_of(path) for path in sources(folder, ".go", "go.mod")):
        yield Check("go vet", "go vet ./...", "lint")


def _homes(layout: Layout) -> list[Path]:
    """Go refuses to work in a module that the workspace above it does not use."""
    top = [layout.root] if (layout.root / "go.mod").is_file() else []
    return _used(layout.root) or [*top, *layout.nested("go.mod")]


def _used(folder: Path) -> list[Path]:
    """The modules of a workspace."""
    text = re.sub(r"//.*", "", text_of(folder / "go.work"))
    lists = re.findall(r"(?m)^use\s*(\([^)]*\)|.+)", text)
    names = [name.strip('"') for found in lists for name in re.findall(r'"[^"]*"|[^\s()]+', found)]
    return [folder / name for name in names if not name.startswith(("..", "/"))]


def relay(folder: Path, arguments: list[str]) -> int:
    # `-C FOLDER` stands before or just after the verb, and has to stay the first option.
    start = next((number for number in (0, 1) if arguments[number : number + 1] == ["-C"]), None)
    move = [] if start is None else arguments[start : start + 2]
    verb, *rest = (arguments if start is None else arguments[:start] + arguments[start + 2 :]) or [""]
    if verb not in _OPTIONS or {"-c", "-list", "-n"} & set(rest):
        return subprocess.call(["go", *arguments])
    own = [word for word in rest if not re.fullmatch(r"--?failfast(?:=.*)?", word)]
    facts = {"folder": str(Path.cwd().joinpath(*move[1:]))}
    show = None if {"-json", "--json"} & set(own) else lambda event: str(event.get("Output", ""))
    return record(folder, f"go-{verb}", ["go", verb, *move, *_OPTIONS[verb], *own], facts, show)[0]


def _complaints(call: Call, root: Path, code: str) -> tuple[list[Diagnostic], bool]:
    """The diagnostics, and whether they are all that went wrong."""
    text = "".join(
        f"{line}\n" if isinstance(line, str) else line["Output"] if line.get("Action") == "build-output" else ""
        for line in call.lines
    )
    found = list(dict.fromkeys(_COMPLAINT.findall(text)))
    diagnostics = [
        Diagnostic(relative(Path(call.facts["folder"], path), root), "compile" if unloadable else code, what, int(line))
        for unloadable, path, line, what in found
    ]
    unexplained = re.search(r"(?m)^(?!#|go: (?:downloading|warning)|$)", _COMPLAINT.sub("", text))
    return diagnostics, call.ended and not unexplained and all(one.code == "vet" for one in diagnostics)


def _read_complaints(launch: Launch, verb: str, code: str) -> Report | None:
    found = [_complaints(call, launch.root, code) for call in calls(launch, f"go-{verb}")]
    diagnostics = [one for some, _ in found for one in some]
    return Report((), all(whole for _, whole in found), diagnostics) if diagnostics else None


def _read_tests(launch: Launch) -> Report | None:
    cases, diagnostics, complete = [], [], True
    found = list(calls(launch, "go-test"))
    for call in found:
        packages = defaultdict(list)
        for line in call.lines:
            if isinstance(line, dict) and "Package" in line:
                packages[line["Package"]].append(line)
        modules = _modules(Path(call.facts["folder"]))
        complaints = _complaints(call, launch.root, "compile")[0]
        reports = [_package(events, _home(name, modules), launch.root) for name, events in packages.items()]
        cases += [case for report in reports for case in report.cases]
        diagnostics += complaints
        complete &= call.ended and not complaints and all(report.complete for report in reports)
    return Report(cases, complete, diagnostics) if cases or diagnostics or (found and packages) else None


def _modules(folder: Path) -> dict[str, Path]:
    nearby = [home for above in (folder, *folder.parents) for home in (above, *_used(above))]
    named = [(re.search(r'(?m)^module\s+"?([^\s"]+)', text_of(home / "go.mod")), home) for home in reversed(nearby)]
    # Go gives the last name to a package that is named by its files.
    return {match[1]: home for match, home in named if match} | {"command-line-arguments": folder}


def _home(package: str, modules: dict[str, Path]) -> Path | None:
    module = max((name for name in modules if f"{package}/".startswith(f"{name}/")), key=len, default=None)
    return None if module is None else modules[module] / package[len(module) + 1 :]


def _package(events: list[Event], home: Path | None, root: Path) -> Report:
    place = relative(home, root) if home else events[0]["Package"]
    files: dict[str, str] = {}
    for path in sorted(home.glob("*_test.go")) if home else ():
        files |= dict.fromkeys(re.findall(r"(?m)^func (\w+)\(", text_of(path)), relative(path, root))

    def case(test: str, outcome: Outcome) -> Case:
        # Subtests are mostly rows of a table, so they count as the function's parameters.
        function, _, row = test.partition("/")
        name = f"{files.get(function, place)}::{function}{f'[{row}]' if row else ''}" if test else place
        text = _FRAMING.sub("", "".join(printed.pop(test, ())))
        return Case(name, outcome, text.partition("\ngoroutine ")[0], _VOLATILE.sub("", text))

    printed: dict[str, list[str]] = defaultdict(list)
    running: dict[str, None] = {}
    cases, ending = [], None
    for event in events:
        test, action = event.get("Test", ""), event["Action"]
        # When a test exits with 0, go puts that test's name on the package's last event.
        if action == "pass" and test in running and not any("--- PASS: " in line for line in printed[test]):
            test = ""
        if action == "output":
            printed[test].append(event["Output"])
        elif action in ("run", "cont") and not test.startswith("Benchmark"):
            running[test] = None
        elif test and (action in _OUTCOMES or action == "pause"):
            running.pop(test, None)
            cases += [case(test, _OUTCOMES[action])] if action in _OUTCOMES else []
        elif action in _OUTCOMES:
            ending = action
    # A panic ends the package's process, so that neither the later tests nor the closing word come.
    closed = any(line in ("PASS\n", "FAIL\n") for line in printed[""])
    unbuilt = any(line.endswith(" failed]\n") for line in printed[""])
    cases += [case(test, "failed") for test in running] if ending else []
    if ending == "fail" and not unbuilt and all(one.outcome != "failed" for one in cases):
        cases.append(case("", "failed"))
    return Report(cases, ending is not None and not running and (ending != "fail" or closed))


def _command(verb: str) -> str:
    return rf"{calling('go')}(?:-C \S+ )?{verb}(?: |$)"


_VARIABLES = standing_in("go", __name__, "go.mod", "go.work", "*/go.mod")

GO_TEST = Tool(
    find=lambda root: list(_find(root)),
    homes=_homes,
    runner=Runner(_command("test") + r"(?!(?:.* )?-c(?: |$))", _read_tests, variables=_VARIABLES),
    command=r"(?:^| )go (?:-C \S+ )?(?:test|vet)(?: |$)",
    configuration={
        "go.mod": lambda text: re.findall(r"(?m)^(?:ignore|godebug)\s*(\([^)]*\)|.+)", text),
        "go.work": lambda text: re.findall(r"(?m)^use\s*(\([^)]*\)|.+)", text),
        "*_test.go": lambda text: re.findall(r"(?ms)^func TestMain\(.*?(?:^}|\Z)", text),
    },
)
GO_VET = Tool(runner=Runner(_command("vet"), lambda launch: _read_complaints(launch, "vet", "vet"), "lint", _VARIABLES))
GO_BUILD = Tool(
    runner=Runner(_command("build"), lambda launch: _read_complaints(launch, "build", "compile"), "build", _VARIABLES)
)
GOLANGCI_LINT = Tool(command=r"golangci-lint", configuration={".golangci.*": str.strip})
TOOLS = (GO_TEST, GO_VET, GO_BUILD, GOLANGCI_LINT)
