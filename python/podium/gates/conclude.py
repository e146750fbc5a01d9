"""What a check's exit code and its reports add up to. They have to agree. Pure."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from podium.gates import output
from podium.gates.receipt import State
from podium.gates.tools.tool import Launch, Report, Runner
from podium.model.text import count

_NOT_FOUND = (126, 127)
_NOT_FOUND_BY_MAKE = r"(?m)^make(?:\[\d+\])?: \*\*\* .* Error 127$"
_INLINE_SCRIPT = r"(?:^|[ /])(?:ba|da|z)?sh (?:-\w+ )*-\w*c "
# For runners that give Podium no report.
_NO_TESTS = re.compile(
    r"(?m)^(?:Ran 0 tests|No tests found|No test files found|\s*0 passing|=* ?no tests ran"
    r"|make(?:\[\d+\])?: (?:Nothing to be done for|.* is up to date))"
)


def conclude(
    launch: Launch, code: int, runners: Sequence[Runner], reports: Mapping[Runner, Report], text: str
) -> tuple[State, str]:
    end = output.ending(text, 5)
    tests = [report for runner, report in reports.items() if runner.kind == "tests"]
    counts = Counter(case.outcome for report in tests for case in report.cases)
    passed, failed = counts["passed"], counts["failed"]
    complaints = sum(len(report.diagnostics) for report in reports.values()) if code else 0
    parts = [f"{passed}/{passed + failed} passed"] if tests else []
    parts += [f"{counts['skipped']} skipped"] if counts["skipped"] else []
    tally = ", ".join([*parts, count(complaints, "error")] if complaints else parts)

    absent = (_NOT_FOUND_BY_MAKE, *(runner.absent for runner in runners))
    if code in _NOT_FOUND or (code and not tally and any(_shows(pattern, end) for pattern in absent)):
        return "missing", "a tool that it needs is missing"
    if not code and any(_is_silent(runner, launch, text) for runner in runners if runner not in reports):
        return "cut_short", "exited with 0 but left no test report"
    if any(not report.complete or _shows(runner.stopped, end) for runner, report in reports.items()):
        return "cut_short", f"stopped before the end ({tally or f'exit code {code}'})"
    if failed and not code:
        return "cut_short", f"exited with 0 although tests failed ({tally})"
    if tests and not passed and not complaints:
        return "empty", tally if failed else "ran no tests"
    if not code:
        idle = launch.check.kind == "tests" and not tests and _NO_TESTS.search(end)
        return ("empty", "ran no tests") if idle else ("green", tally or "passed")
    if _failed_last(launch, reports):
        return "itemised", tally
    return "red", f"{tally}, exit code {code}".removeprefix(", ")


def _shows(pattern: str | None, text: str) -> bool:
    return pattern is not None and re.search(pattern, text) is not None


def _is_silent(runner: Runner, launch: Launch, text: str) -> bool:
    """Whether a test runner that left no report was started."""
    if runner.reads_junit:
        return bool(launch.check.junit)
    return runner.kind == "tests" and (any(map(runner.runs, launch.steps)) or _shows(runner.started, text))


def _failed_last(launch: Launch, reports: Mapping[Runner, Report]) -> bool:
    """A failure stops a script, so only if it came in the last step has everything run."""
    for runner, report in reports.items():
        starts = [number for number, step in enumerate(launch.steps, 1) if runner.runs(step)]
        # Such a script may hold further steps, or be run for each of many folders.
        if any(_shows(_INLINE_SCRIPT, " ".join(launch.steps[number - 1])) for number in starts):
            continue
        has_failures = report.diagnostics or any(case.outcome == "failed" for case in report.cases)
        if has_failures and (report.last or starts == [len(launch.steps)]):
            return True
    return False
