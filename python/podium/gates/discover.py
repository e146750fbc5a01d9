"""Find a project's checks. Hooks call this, so it runs none of the project's code."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from podium.gates import shell
from podium.gates.shell import Step
from podium.gates.tools import RUNNERS, TOOLS, recipes, unfit
from podium.gates.tools.files import Layout, check_in
from podium.gates.tools.python import PYTEST, UNITTEST, remainder
from podium.gates.tools.tool import Runner
from podium.model.checks import Check
from podium.model.settings import Settings

_CHORES = ("echo", "export", "cd", "rm", "mkdir", "cp", "mv", "touch", "test", "[")
_PYTHON_TESTS = re.compile(r"(?:^|[ /])(?<!install )(?:[tn]ox|hatch|py\.?test)(?: |$)")
_SCRIPT_OR_PATH = re.compile(r"(?:\./|(?:ba)?sh |\S+\.sh\b)")


class _Found(Struct, frozen=True, eq=False, dict=True):
    check: Check
    root: Path
    is_target: bool = False

    @cached_property
    def folder(self) -> str:
        return shell.start_folder(self.check.run)

    @cached_property
    def everything(self) -> list[Step]:
        return shell.deep_steps(self.check.run, self.root, callers=True)

    @cached_property
    def steps(self) -> set[tuple[str, ...]]:
        return {tuple(step) for step in shell.deep_steps(self.check.run, self.root) if step[0] not in _CHORES[:3]}

    @cached_property
    def runners(self) -> set[Runner]:
        return {runner for step in self.steps for runner in _runners(list(step))}

    def reaches(self, folder: str) -> bool:
        """Whether it starts there, names the folder, or goes through a list of folders."""
        if self.folder != "." or folder == ".":
            return folder == self.folder
        named = re.compile(rf"(?:^|=|\./){re.escape(folder)}(?:/|$)")
        text = "\n".join(map(" ".join, self.everything))
        loops = re.search(r"\b(?:cd|-C) \S*[${]", text)
        return bool(loops) or any(named.search(word) for step in self.everything for word in step)

    def is_done_by(self, others: Sequence[_Found]) -> bool:
        """Whether the others take the same steps or, unless it is a target, start the same tools."""
        # A build runs first and alone, so it stays even if the tests build again.
        is_build = self.check.kind == "build"
        near = [one for one in others if (one.check.kind == "build") == is_build and one.reaches(self.folder)]
        if near and self.steps <= {step for one in near for step in one.steps}:
            return True
        started = {runner for one in near for runner in one.runners}
        return not self.is_target and bool(self.runners) and self.runners <= started

    def is_replaced_by(self, others: Sequence[_Found]) -> bool:
        """For a suite that cannot be run: whether the others stand in for each of its steps that tests."""
        started = {runner for one in others for runner in one.runners}
        answers = []
        for step in (list(step) for step in self.steps if step[0] not in _CHORES):
            text, known = " ".join(step), {runner for runner in _runners(step) if runner.kind == "tests"}
            if known or any(tuple(step) in one.steps for one in others if one.check.kind == "tests"):
                answers.append(known <= started)
            elif _PYTHON_TESTS.search(text):
                answers.append(not started.isdisjoint((PYTEST.runner, UNITTEST.runner)))
            elif not unfit.fault(step) and (recipes.word_kind(text) == "tests" or _SCRIPT_OR_PATH.match(text)):
                # The lines of a script are among the steps, and answer for it if they start a runner.
                inner = _Found(replace(self.check, run=text), self.root / self.folder)
                answers.append(any(runner.kind == "tests" for runner in inner.runners))
        return bool(answers) and all(answers)


def find_checks(root: Path, settings: Settings) -> tuple[Check, ...]:
    """The project's own targets, and each language's tools for what those do not run."""
    if settings.checks is not None:
        return settings.checks
    layout = Layout(root)
    found = [_Found(check, root, is_target) for check, is_target in dict(_declared(layout)).items()]
    kept = [one for one in found if not one.check.withheld]
    # From the last, so that of two targets which do the same, the one with the usual name stays.
    for one in [*(one for one in kept if not one.is_target), *(one for one in reversed(kept) if one.is_target)]:
        others = [other for other in kept if other is not one]
        if not one.is_target:
            others = [other for other in others if other.is_target or (other.folder == "." != one.folder)]
        if one.is_done_by(others):
            kept.remove(one)
    checks = [one.check for one in kept]
    checks += remainder.find(layout, [one.check for one in found if one not in kept], checks)
    for one in found:
        if one.check.withheld and not one.is_replaced_by([other for other in kept if one.reaches(other.folder)]):
            checks.append(one.check)
    return tuple(checks)


def unmatched(checks: Sequence[Check], root: Path, others: Sequence[Check], others_root: Path) -> list[Check]:
    """The checks of one tree that the other tree has neither under that name nor as part of another check."""
    running = [_Found(check, others_root) for check in others if not check.withheld]
    names = {one.check.name for one in running}
    return [
        check
        for check in checks
        if not check.withheld and check.name not in names and not _Found(check, root).is_done_by(running)
    ]


def _declared(layout: Layout) -> Iterator[tuple[Check, bool]]:
    for tool in TOOLS:
        for folder in tool.homes(layout):
            for check in tool.find(folder):
                yield check_in(folder, layout.root, check), tool in recipes.TOOLS


def _runners(step: Step) -> set[Runner]:
    return {runner for runner in RUNNERS if runner.runs(step)}
