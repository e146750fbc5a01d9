"""A project's checks, and what they say of a tree."""

from collections.abc import Callable
from typing import Literal

from msgspec import Struct

Verdict = Literal["passed", "failed", "unverified"]
Kind = Literal["build", "tests", "types", "lint"]
Progress = Callable[[str], None]


class Check(Struct, frozen=True):
    name: str
    run: str
    """A shell command, as the project or its settings spell it."""
    kind: Kind = "tests"
    """`tests`, `types`, `lint` or `build`. Where the settings give none, the check's name decides."""
    junit: str = ""
    """A glob for the JUnit XML files that the command writes, which gives per-test results from any runner."""
    paths: tuple[str, ...] = ()
    """Git pathspecs. If there are any, the check is left out for a change that touches none of them."""
    when: Literal["always", "final"] = "always"
    """With `final`, a run keeps the check until review and verification have passed."""
    exclusive: bool = False
    """Whether it must have the machine's ports and databases to itself."""
    withheld: str = ""
    """Why this suite, which the project declares, cannot be run safely. It counts as one that lacks its tool."""


class Counts(Struct, frozen=True):
    passed: int = 0
    failed: int = 0
    skipped: int = 0


class CheckSummary(Struct, frozen=True):
    name: str
    kind: Kind
    command: str
    verdict: Verdict
    detail: str
    """A few words, such as "23/23 passed" or "timed out after 600 s"."""
    log: str
    seconds: float
    missing: bool = False
    """Whether it could not run, for want of a tool."""
    old: int = 0
    """How many of its failures and errors the base has too."""


class Problem(Struct, frozen=True):
    """One reason why a tree does not pass."""

    id: str
    """The same whenever the same thing is wrong, such as a test's id."""
    detail: str


class Weakening(Struct, frozen=True):
    """A way in which the checks now prove less than they did on the base."""

    id: str
    """`GROUP:SUBJECT`, such as `skipped:tests/test_a.py::test_b`."""
    detail: str
    mark: str = ""
    """Differs when the same id comes to cover another edit, which an earlier waiver then does not cover."""

    @property
    def group(self) -> str:
        return self.id.partition(":")[0]

    def named_by(self, name: str) -> bool:
        """Whether `name` is this weakening's id, or a group of it such as `skipped` or `skipped:tests/test_a.py`."""
        return self.id == name or self.id.startswith((f"{name}:", f"{name}/"))


class Rewrite(Struct, frozen=True):
    """Files that changed or went while checks ran."""

    paths: tuple[str, ...]
    restore: str
    """A shell command that brings back what they held."""


class Assessment(Struct, frozen=True):
    """A receipt set against the base's. It is small enough for the journal: long lists are cut and counted."""

    verdict: Verdict
    """Weakenings do not enter it: a reviewer may accept those."""
    tree: str
    receipt: str
    checks: tuple[CheckSummary, ...] = ()
    tests: Counts = Counts()
    problems: tuple[Problem, ...] = ()
    """What the change broke. Never empty when the verdict is `failed`."""
    doubts: tuple[Problem, ...] = ()
    """Why nothing is proven, through no fault of the change. Never empty when the verdict is `unverified`."""
    weakenings: tuple[Weakening, ...] = ()
    old_failures: tuple[str, ...] = ()
    new_tests: tuple[str, ...] = ()
    fixed: tuple[str, ...] = ()
    left_out: tuple[str, ...] = ()
    """The checks whose `paths` the change does not touch."""
    rewritten: tuple[Rewrite, ...] = ()
    cut: dict[str, int] = {}
    """For each list above that was cut, by its name, how many entries are left out."""
