"""Run checks and keep their logs."""

import os
import re
import tempfile
import time
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from msgspec.structs import replace

from podium.gates import environment, moves, output, process, shell, thresholds
from podium.gates.conclude import conclude
from podium.gates.receipt import Case, Diagnostic, Result, State
from podium.gates.tools import RUNNERS
from podium.gates.tools.tool import Launch
from podium.model.checks import Check, Progress
from podium.model.locks import locked

_LOG_CHARACTERS = 8_000_000


def run_checks(
    checks: Sequence[Check], root: Path, timeout: int, logs: Path, lock: Path, progress: Progress
) -> tuple[Result, ...]:
    """Each build alone, so that nothing runs on stale output; the rest side by side; then each exclusive one.

    `lock` keeps an exclusive check apart from those in other directories.
    """
    results = {check: Result(check, "missing", check.withheld) for check in checks if check.withheld}
    builds = [[check] for check in checks if check.kind == "build"]
    others = [check for check in checks if check.kind != "build" and not check.withheld]
    waves = [*builds, [check for check in others if not check.exclusive], *([c] for c in others if c.exclusive)]
    logs.mkdir(parents=True, exist_ok=True)
    for wave in waves:
        with ExitStack() as stack:
            if any(check.exclusive for check in wave):
                stack.enter_context(locked(lock))
            running = []
            for check in wave:
                progress(f"{check.name}: running {check.run}")
                name = re.sub(r"[^\w-]", "-", check.name)[:40]
                running.append(
                    stack.enter_context(_Job(check, root, timeout, logs / f"{checks.index(check)}-{name}.log"))
                )
            while running:
                time.sleep(0.01)
                for job in [job for job in running if job.is_over()]:
                    running.remove(job)
                    result = results[job.check] = job.finish()
                    progress(f"{result.check.name}: {result.detail} ({result.seconds:.1f} s)")
    return tuple(results[check] for check in checks)


class _Job(ExitStack):
    def __init__(self, check: Check, root: Path, timeout: int, log: Path) -> None:
        super().__init__()
        self.check, self.timeout, self.log = check, timeout, log
        scratch = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="podium-", ignore_cleanup_errors=True)))
        self.launch = Launch(check, root, scratch, shell.steps(check.run, root), scratch.stat().st_mtime)
        self.runners = [runner for runner in RUNNERS if runner.may_run(self.launch)]
        command, variables = self._prepare()
        self.began = time.monotonic()
        self.group = self.enter_context(ExitStack())
        self.process = self.group.enter_context(process.started(command, root, variables, scratch / "output"))

    def _prepare(self) -> tuple[str, dict[str, str]]:
        command, variables = self.check.run.strip(), environment.for_check(self.check.run, self.launch.root)
        command = moves.in_command(command, self.launch.root)
        variables = moves.in_variables(variables, self.launch.root)
        last = (shell.split(command) or [[]])[-1]
        takes_arguments = "--" not in last and re.search(r"[\w./]$", command)
        for runner in self.runners:
            variables |= runner.variables(self.launch, variables)
            command = runner.respell(command)
            if takes_arguments and runner.runs(last):
                command = f"{command} {runner.arguments(self.launch)}".rstrip()
        return command, variables

    def is_over(self) -> bool:
        return self.process.poll() is not None or time.monotonic() - self.began > self.timeout

    def finish(self) -> Result:
        code, seconds = self.process.poll(), round(time.monotonic() - self.began, 2)
        self.group.close()
        root, secrets = self.launch.root, output.secrets_in(os.environ)
        reports = {runner: report for runner in self.runners if (report := runner.report(self.launch))}
        shown = next((report.log for report in reports.values() if report.log is not None), self.launch.output)
        text = output.redact(output.plain(shown[-_LOG_CHARACTERS:]), secrets)
        self.log.write_text(text, encoding="utf-8")
        reports = thresholds.with_missed(reports, text) if code else reports

        state: State
        if code is None:
            state, detail = "timed_out", f"timed out after {self.timeout} s"
        else:
            state, detail = conclude(self.launch, code, self.runners, reports, text)
        cases = tuple(_case(case, root, secrets) for report in reports.values() for case in report.cases)
        # What a tool prints while it passes is advice.
        found = [_diagnostic(one, root, secrets) for report in reports.values() for one in report.diagnostics if code]
        tail = "" if state == "green" else output.ending(text, 20)
        return Result(self.check, state, detail, str(self.log), seconds, cases, tail, tuple(found))


def _case(case: Case, root: Path, secrets: list[str]) -> Case:
    # The base may be checked in another folder.
    name = output.redact(case.id, secrets).replace(f"{root}/", "")
    if case.outcome != "failed":
        return Case(name, case.outcome, retried=case.retried)
    signature = output.signature(case.signature, str(root))
    figures = output.figures(output.redact(case.signature, secrets), str(root))
    return Case(name, "failed", _trimmed(case.message, root, secrets), signature, figures=figures)


def _diagnostic(found: Diagnostic, root: Path, secrets: list[str]) -> Diagnostic:
    path = output.plain(found.path).removeprefix(f"{root}/").removeprefix("./")
    return replace(found, path=path, message=_trimmed(found.message, root, secrets))


def _trimmed(message: str, root: Path, secrets: list[str]) -> str:
    text = output.redact(output.plain(message), secrets).replace(f"{root}/", "")
    lines = [line[:200] for line in text.splitlines() if line.strip()]
    return "\n".join(lines if len(lines) <= 10 else [*lines[:8], "…", lines[-1]])
