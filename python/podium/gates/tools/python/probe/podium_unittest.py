"""Record what happens to each test under unittest's runner, and turn fail-fast off."""

from __future__ import annotations

import os
import re
import sys
import time
import traceback

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_REPORTS = "PODIUM_PROBE_REPORTS"
_RANK = (None, "passed", "skipped", "failed")
_OUTCOMES = {
    "addSuccess": "passed",
    "addSkip": "skipped",
    "addExpectedFailure": "skipped",
    "addUnexpectedSuccess": "failed",
    "addFailure": "failed",
    "addError": "failed",
    "addSubTest": "failed",
}


def watch(runner_class: Any) -> None:
    run = runner_class.run

    def recorded_run(runner: Any, test: Any) -> Any:
        # Withheld while the tests run, so that the runs which tests start do not report.
        folder = os.environ.pop(_REPORTS, None)
        if folder is None:
            return run(runner, test)
        import json

        record, make_result = _Record(test), runner._makeResult
        runner.failfast = False
        runner._makeResult = lambda: record.listen_to(make_result())
        # The file stays empty unless the run reaches its end.
        with open(os.path.join(folder, f"unittest-{time.time():.6f}-{os.getpid()}.json"), "w") as report:
            try:
                result = run(runner, test)
            finally:
                os.environ[_REPORTS] = folder
                del runner._makeResult
            json.dump([entry.row() for entry in record.entries.values()], report)
        return result

    runner_class.run = recorded_run


class _Entry:
    def __init__(self, test: Any) -> None:
        self.test, self.place = test, _place(test)
        self.outcome: str | None = None
        self.failures: list[tuple[str, str]] = []

    def add(self, outcome: str, failure: tuple[str, str] | None) -> None:
        self.outcome = max(self.outcome, outcome, key=_RANK.index)
        self.failures += [failure] if failure else []

    def row(self) -> list[str | None]:
        message = "\n".join(what + where for what, where in self.failures)
        return [*self.place, self.outcome, message, "\n".join(what for what, _ in self.failures)]


class _Record:
    def __init__(self, suite: Any) -> None:
        self.entries = {id(test): _Entry(test) for test in _tests(suite)}

    def listen_to(self, result: Any) -> Any:
        for name in _OUTCOMES:
            setattr(result, name, self._listener(name, getattr(result, name)))
        return result

    def _listener(self, name: str, method: Callable[..., object]) -> Callable[..., object]:
        def listener(test: Any, *details: Any, **options: Any) -> object:
            # A subtest that passes comes without an error.
            if name != "addSubTest" or details[1]:
                label = details[0]._subDescription() + " " if name == "addSubTest" else ""
                failure = _explain(label, details) if _OUTCOMES[name] == "failed" else None
                for entry in self._concerned(test):
                    entry.add(_OUTCOMES[name], failure)
            return method(test, *details, **options)

        return listener

    def _concerned(self, test: Any) -> list[_Entry]:
        kind = type(test).__name__
        if kind == "_SubTest":
            test = test.test_case
        elif kind == "_ErrorHolder":
            # The set-up or tear-down of a class or a module, which counts for every test in it.
            scope = re.sub(r".*\((.*)\)$", r"\1", test.id())
            entries = [entry for entry in self.entries.values() if scope in _scopes(type(entry.test))]
            if entries:
                return entries
        if id(test) not in self.entries:
            self.entries[id(test)] = _Entry(test)
        return [self.entries[id(test)]]


def _scopes(cls: type) -> tuple[str, str]:
    return cls.__module__, f"{cls.__module__}.{cls.__qualname__}"


def _tests(suite: Any) -> list[Any]:
    if not hasattr(suite, "__iter__"):
        return [suite] if hasattr(suite, "id") else []
    return [test for part in suite for test in _tests(part)]


def _place(test: Any) -> tuple[str, str]:
    """The test's file, and its name there."""
    cls = type(test)
    if cls.__module__ == "unittest.loader":
        # It stands in for a module that was skipped or could not be loaded.
        name = test._testMethodName
        files = (os.path.join(folder, *name.split(".")) + end for folder in sys.path for end in (".py", "/__init__.py"))
        return next((os.path.realpath(file) for file in files if os.path.isfile(file)), name), ""
    file, prefix = getattr(sys.modules.get(cls.__module__), "__file__", None), _scopes(cls)[1] + "."
    if file and test.id().startswith(prefix):
        return os.path.realpath(file), f"{cls.__qualname__}::{test.id()[len(prefix) :]}"
    return cls.__module__, test.id()


def _explain(label: str, details: tuple[Any, ...]) -> tuple[str, str]:
    """What went wrong, and where."""
    if not details:
        return "It passed, but is marked as expected to fail.", ""
    kind, error, trace = details[-1]
    what = "".join(traceback.format_exception_only(kind, error)).strip()
    if what.startswith("ImportError: Failed to import test module"):
        return what.splitlines()[-1], ""
    frames = [(frame, line) for frame, line in traceback.walk_tb(trace) if "__unittest" not in frame.f_globals]
    return label + what, "".join(f"\nat {frame.f_code.co_filename}:{line}" for frame, line in frames[-1:])
