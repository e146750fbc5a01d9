"""What Podium has to know about a tool."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from podium.gates.output import plain
from podium.gates.receipt import Case, Diagnostic
from podium.gates.shell import Step
from podium.gates.tools.files import Layout
from podium.model.checks import Check, Kind


class Launch(Struct, frozen=True, dict=True):
    """One run of one check."""

    check: Check
    root: Path
    reports: Path
    """A new, empty folder."""
    steps: Sequence[Step]
    began: float
    """By the clock that stamps files."""

    @cached_property
    def output(self) -> str:
        """All that the check printed. Only for use once it has ended."""
        return plain((self.reports / "output").read_text(encoding="utf-8", errors="replace"))


class Report(Struct, frozen=True):
    cases: Sequence[Case] = ()
    """A failure's `signature` is still the text to take it from."""
    complete: bool = True
    """False if the tool stopped before it had looked at everything."""
    diagnostics: Sequence[Diagnostic] = ()
    log: str | None = None
    """What to show people in place of the output, where that is only for machines."""
    last: bool = False
    """Whether nothing can have been left to run after it, even though `command` does not show that."""


class Runner(Struct, frozen=True, eq=False):
    """How to get each test's outcome or each diagnostic, however deep in a command the tool is started."""

    command: str
    """A pattern for a simple command that starts it."""
    read: Callable[[Launch], Report | None]
    """None if there is no sign that it ran."""
    kind: Kind = "tests"
    """A script that cannot be seen into may start any runner of its check's kind."""
    variables: Callable[[Launch, Mapping[str, str]], Mapping[str, str]] = lambda launch, environment: {}
    """What to set in the environment, to ask for a report and to turn fail-fast and rewriting off."""
    arguments: Callable[[Launch], str] = lambda launch: ""
    """The same for its command line, where the check ends in a plain call of it."""
    started: str | None = None
    """A pattern for output which shows that it ran."""
    stopped: str | None = None
    """A pattern for the last lines of a run that left something out."""
    absent: str | None = None
    """A pattern for the last lines when it is not installed."""
    reads_junit: bool = False
    respell: Callable[[str], str] = lambda command: command
    """Keep the command from undoing `variables`."""

    def report(self, launch: Launch) -> Report | None:
        """A project's code can print anything, also what only resembles a tool's report."""
        try:
            return self.read(launch)
        except ValueError, LookupError, TypeError, AttributeError, RecursionError:
            return Report(complete=False)

    def runs(self, step: Step) -> bool:
        return re.search(self.command, " ".join(step)) is not None

    def may_run(self, launch: Launch) -> bool:
        if launch.check.junit and self.kind == "tests":
            # A second report of the same tests would count each twice.
            return self.reads_junit
        return self.kind == launch.check.kind or any(map(self.runs, launch.steps))


class Tool(Struct, frozen=True):
    find: Callable[[Path], Sequence[Check]] = lambda root: ()
    """The checks that a folder declares. It may only read files. `paths` limits one to changes in the folder."""
    runner: Runner | None = None
    configuration: Mapping[str, Callable[[str], object]] = {}
    """For each pattern of file names, the part of such a file that decides what the tool checks."""
    command: str = ""
    """A pattern for the simple commands to which `configuration` matters; by default, all."""
    homes: Callable[[Layout], Sequence[Path]] = lambda layout: [layout.root]
    """The folders to give to `find`."""
    definitions: Mapping[str, Callable[[set[str], str], object]] = {}
    """Like `configuration`, for files of named commands: the part that the words of the checks lead to."""


def adding(environment: Mapping[str, str], variable: str, options: str) -> dict[str, str]:
    """For a tool that takes further options from one variable. The user's own come first."""
    return {variable: f"{environment.get(variable, '')} {options}".lstrip()}
