"""What Podium has to know about a tool."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from podium.gates.receipt import Case
from podium.gates.shell import Step
from podium.model.checks import Check


@dataclass(frozen=True)
class Launch:
    """One run of one check."""

    root: Path
    reports: Path
    """A new, empty folder."""
    steps: Sequence[Step]


@dataclass(frozen=True)
class Report:
    cases: Sequence[Case]
    """A failure's `signature` is still the text to take it from."""
    complete: bool = True


@dataclass(frozen=True)
class Runner:
    """How to get each test's outcome, however deep in a command the runner is started."""

    command: str
    """A pattern for a simple command that starts it."""
    variable: str
    options: Callable[[Launch], str]
    """Added to `variable`, to ask for a report and turn fail-fast off."""
    read: Callable[[Launch], Report | None]
    repeat_options: bool = False
    """Whether to put the options on its command line too, where they overrule the user's."""
    started: str | None = None
    """A pattern for output which shows that it ran."""
    stopped: str | None = None
    """A pattern for the last lines of a run that left tests out."""
    absent: str | None = None
    """A pattern for the last lines when it is not installed."""

    def runs(self, step: Step) -> bool:
        return re.search(self.command, " ".join(step)) is not None


@dataclass(frozen=True)
class Tool:
    find: Callable[[Path], Sequence[Check]] = lambda root: ()
    """The checks that a project declares. It may only read files."""
    runner: Runner | None = None
    configuration: Mapping[str, Callable[[str], object]] = field(default_factory=dict)
    """For each pattern of file names, the part of such a file that decides what the tool checks."""
    command: str = ""
    """A pattern for the simple commands to which `configuration` matters; by default, all."""
