"""The tests and helpers of the changed files on one side of a change."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import NamedTuple

from podium.gates.names import tails
from podium.gates.weakenings.code import Code
from podium.gates.weakenings.languages import language_of
from podium.gates.weakenings.outline import Function, outline

_DEEPEST_HELPER = 50


class Weight(NamedTuple):
    """How much a function asserts, with all that it calls."""

    assertions: int = 0
    exact: int = 0


class Suite:
    def __init__(self, texts: Mapping[str, str]) -> None:
        self.texts = texts
        self.functions = [function for path, text in texts.items() for function in outline(path, text)]
        self.ceiling: Callable[[Function], Weight | None] = lambda helper: None
        """The most that a call of this helper counts for."""
        self._weights: dict[Function, Weight] = {}
        self._lines: dict[str, list[str]] = {}
        self._helpers = {
            (place, function.name): function
            for function in self.functions
            if not function.is_test
            for place in (function.path, function.code.language)
        }

    def helper(self, caller: Function, name: str) -> Function | None:
        return self._helpers.get((caller.path, name)) or self._helpers.get((caller.code.language, name))

    def weight(self, function: Function, depth: int = 0) -> Weight:
        if function not in self._weights and depth < _DEEPEST_HELPER:
            self._weights[function] = Weight()  # What a recursive call counts for.
            own = [one for one in function.claims.assertions if not self.helper(function, one.callee)]
            assertions, exact = len(own), sum(one.is_exact for one in own)
            for name, times in function.claims.calls.items():
                if helper := self.helper(function, name):
                    weight = self.weight(helper, depth + 1)
                    ceiling = self.ceiling(helper) or weight
                    assertions += times * min(weight.assertions, ceiling.assertions)
                    exact += times * min(weight.exact, ceiling.exact)
            self._weights[function] = Weight(assertions, exact)
        return self._weights.get(function, Weight())

    def test(self, function: str) -> Function | None:
        """The test that a runner calls `PATH::GROUP::NAME`. One that starts in a subfolder names files from there."""
        path, *names = function.split("::")
        return next(filter(None, (self._tests.get((path, *names[at:])) for at in range(len(names)))), None)

    def body(self, function: str) -> str | None:
        """The code of a test without its name or layout, or the text of a file."""
        if "::" not in function:
            return "".join(self.texts.get(self._files.get(function, ""), "").split()) or None
        test = self.test(function)
        return "\0".join(test.code.shape) if test else None

    def line(self, path: str, number: int) -> str | None:
        if path not in self._lines:
            self._lines[path] = self.texts.get(self._files.get(path, ""), "").split("\n")
        lines = self._lines[path]
        return "".join(lines[number - 1].split()) or None if 0 < number <= len(lines) else None

    @cached_property
    def values(self) -> set[str]:
        codes = (Code.of(language, text) for path, text in self.texts.items() if (language := language_of(path)))
        return {value for code in codes for value in code.values()}

    @cached_property
    def _files(self) -> dict[str, str]:
        return {tail: path for path in self.texts for tail in tails(path)} | {path: path for path in self.texts}

    @cached_property
    def _tests(self) -> dict[tuple[str, ...], Function]:
        found: dict[tuple[str, ...], list[Function]] = defaultdict(list)
        for test in self.functions:
            if test.is_test:
                for path in (*tails(test.path), test.path.rpartition("/")[0] or "."):
                    for at in range(len(test.names)):
                        found[path, *test.names[at:]].append(test)
        exact = {(test.path, *test.names): test for test in self.functions if test.is_test}
        return {name: tests[0] for name, tests in found.items() if len(tests) == 1} | exact
