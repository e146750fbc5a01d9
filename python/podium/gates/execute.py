"""Run checks and read what they report."""

from __future__ import annotations

import os
import re
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path

from podium.gates import environment, output, process, shell
from podium.gates.receipt import Case, Result, State
from podium.gates.tools import RUNNERS
from podium.gates.tools.tool import Launch, Report
from podium.model.checks import Check

Progress = Callable[[str], None]

_LOG_BYTES = 8_000_000
_NOT_FOUND = (126, 127)
# For runners that give Podium no report.
_NO_TESTS = re.compile(
    r"(?m)^(?:Ran 0 tests|No tests found|No test files found|\s*0 passing|=* ?no tests ran"
    r"|make: (?:Nothing to be done for|.* is up to date))"
)


def run_checks(checks: Sequence[Check], root: Path, timeout: int, logs: Path, progress: Progress) -> tuple[Result, ...]:
    """Each build alone, so that nothing runs on stale output, and then the rest side by side."""
    numbered = list(enumerate(checks))
    waves = [[(number, check)] for number, check in numbered if check.kind == "build"]
    waves.append([(number, check) for number, check in numbered if check.kind != "build"])
    results = {}
    for wave in waves:
        with ExitStack() as stack:
            running = {}
            for number, check in wave:
                progress(f"{check.name}: running {check.run}")
                name = re.sub(r"[^\w-]", "-", check.name)[:40]
                running[number] = stack.enter_context(_Job(check, root, timeout, logs / f"{number + 1}-{name}.log"))
            while running:
                time.sleep(0.01)
                for number in [number for number, job in running.items() if job.is_over()]:
                    result = results[number] = running.pop(number).finish()
                    progress(f"{result.check.name}: {result.detail} ({result.seconds:.1f} s)")
    return tuple(results[number] for number, _ in numbered)


class _Job(ExitStack):
    def __init__(self, check: Check, root: Path, timeout: int, log: Path) -> None:
        super().__init__()
        self.check, self.timeout, self.log = check, timeout, log
        scratch = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="podium-", ignore_cleanup_errors=True)))
        self.launch = Launch(root, scratch, shell.steps(check.run, root))
        command, variables = _prepare(check, self.launch)
        self.began = time.monotonic()
        self.group = self.enter_context(ExitStack())
        self.process = self.group.enter_context(process.started(command, root, variables, scratch / "output"))

    def is_over(self) -> bool:
        return self.process.poll() is not None or time.monotonic() - self.began > self.timeout

    def finish(self) -> Result:
        code, seconds = self.process.poll(), round(time.monotonic() - self.began, 2)
        self.group.close()
        secrets = output.secrets_in(os.environ)
        with (self.launch.reports / "output").open("rb") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - _LOG_BYTES))
            text = output.redact(output.plain(file.read().decode(errors="replace")), secrets)
        self.log.write_text(text, encoding="utf-8")

        reports = [report for runner in RUNNERS if (report := runner.read(self.launch))]
        cases = tuple(_stored(case, self.launch.root, secrets) for report in reports for case in report.cases)
        state: State
        if code is None:
            state, detail = "timed_out", f"timed out after {self.timeout} s"
        else:
            state, detail = _conclude(self.check, self.launch.steps, code, reports, text)
        tail = "" if state == "green" else output.ending(text, 20)
        return Result(self.check, state, detail, str(self.log), seconds, cases, tail)


def _prepare(check: Check, launch: Launch) -> tuple[str, dict[str, str]]:
    command, variables = check.run.strip(), environment.for_command(check.run, launch.root)
    last = (shell.split(command) or [[]])[-1]
    for runner in RUNNERS:
        if check.kind == "tests" or any(map(runner.runs, launch.steps)):
            options = runner.options(launch)
            variables[runner.variable] = f"{variables.get(runner.variable, '')} {options}".lstrip()
            if runner.repeat_options and runner.runs(last) and "--" not in last and re.search(r"[\w./]$", command):
                command += f" {options}"
    return command, variables


def _stored(case: Case, root: Path, secrets: list[str]) -> Case:
    name = output.redact(case.id, secrets)
    if case.outcome != "failed":
        return Case(name, case.outcome)
    message = output.redact(output.plain(case.message), secrets).replace(f"{root}/", "")
    lines = [line[:200] for line in message.splitlines() if line.strip()]
    kept = lines if len(lines) <= 10 else [*lines[:8], "…", lines[-1]]
    return Case(name, "failed", "\n".join(kept), output.signature(case.signature, str(root)))


def _conclude(
    check: Check, steps: Sequence[shell.Step], code: int, reports: Sequence[Report], text: str
) -> tuple[State, str]:
    def shown(pattern: str | None, where: str) -> bool:
        return pattern is not None and re.search(pattern, where) is not None

    end = output.ending(text, 5)
    testing = [step for step in steps if any(runner.runs(step) for runner in RUNNERS)]
    if not reports:
        if code in _NOT_FOUND or (code and any(shown(runner.absent, end) for runner in RUNNERS)):
            return "missing", "a tool that it needs is missing"
        if code:
            return "red", f"exit code {code}"
        if testing or any(shown(runner.started, text) for runner in RUNNERS):
            return "cut_short", "exited with 0 but left no test report"
        return ("empty", "ran no tests") if check.kind == "tests" and _NO_TESTS.search(end) else ("green", "passed")

    counts = Counter(case.outcome for report in reports for case in report.cases)
    passed, failed = counts["passed"], counts["failed"]
    tally = f"{passed}/{passed + failed} passed" + (f", {counts['skipped']} skipped" if counts["skipped"] else "")
    if not all(report.complete for report in reports) or any(shown(runner.stopped, end) for runner in RUNNERS):
        return "cut_short", f"stopped before the last test ({tally})"
    if failed and not code:
        return "cut_short", f"exited with 0 although tests failed ({tally})"
    if not passed:
        return "empty", tally if failed else "ran no tests"
    if not code:
        return "green", tally
    # A failing test stops a script, so whatever follows the runner may never have run.
    if failed and len(testing) == 1 and testing[0] is steps[-1]:
        return "tests_failed", tally
    return "red", f"{tally}, exit code {code}"
