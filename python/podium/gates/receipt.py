"""What the checks did on one tree, before any comparison with the base."""

import re
from typing import Literal

from msgspec import Struct

from podium.model.checks import Check, Rewrite

Outcome = Literal["passed", "failed", "skipped"]
State = Literal[
    "green",
    "itemised",  # it ran to its end, and its reports list all that failed
    "red",  # for reasons that no report lists in full
    "empty",
    "missing",
    "timed_out",
    "cut_short",
    "unprepared",  # only on the base: its checkout could not be made to work
]


class Case(Struct, frozen=True):
    id: str
    """`PATH::GROUP::NAME[PARAMETERS]`, or only the path for a file that was skipped or could not be loaded."""
    outcome: Outcome
    message: str = ""
    signature: str = ""
    """Equal for two failures that differ only in what changes from run to run."""
    retried: bool = False
    """Whether it passed only because the runner tried it again."""
    figures: tuple[str, ...] = ()
    """Of a failure: a digest of its words, and then each number. One that varies on the same files is blank."""

    @property
    def function(self) -> str:
        if "[" not in self.id:
            return self.id
        path, separator, name = self.id.partition("::")
        return path + separator + re.sub(r"(?s)(?<=\S)\[.*\]$", "", name)

    @property
    def path(self) -> str:
        return self.id.partition("::")[0]

    @property
    def is_unloadable(self) -> bool:
        """Whether it stands for a file that could not be loaded, and not for a test."""
        return self.outcome == "failed" and self.id == self.path


class Diagnostic(Struct, frozen=True):
    """A complaint of a linter, a type checker or a compiler that makes it fail."""

    path: str
    """From the project's root."""
    code: str
    message: str
    line: int = 0


class Result(Struct, frozen=True):
    check: Check
    state: State
    detail: str
    log: str = ""
    seconds: float = 0
    cases: tuple[Case, ...] = ()
    tail: str = ""
    """The end of the output, unless the check is green."""
    diagnostics: tuple[Diagnostic, ...] = ()

    @property
    def failures(self) -> set[str]:
        """The tests that failed or, where none is to blame, the check itself. A missing tool is no failure."""
        tests = {case.function for case in self.cases if case.outcome == "failed"}
        return tests or ({f"check:{self.check.name}"} if self.state not in ("green", "missing") else set())


class Receipt(Struct, frozen=True):
    id: str
    tree: str
    environment: str
    results: tuple[Result, ...]
    flaky: tuple[str, ...] = ()
    """What failed in an earlier check of the same files in the same environment."""
    ignored: tuple[str, ...] = ()
    """New source files that git ignores."""
    rewritten: tuple[Rewrite, ...] = ()

    @property
    def cases(self) -> list[Case]:
        return [case for result in self.results for case in result.cases]

    @property
    def failures(self) -> set[str]:
        return {name for result in self.results for name in result.failures}
