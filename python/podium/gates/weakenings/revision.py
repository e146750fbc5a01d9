"""Follow each test and helper through a change, and say which of them now check less."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from functools import cached_property

from podium.gates.compare import Edits, pair
from podium.gates.output import digest, plain
from podium.gates.weakenings.code import is_constant
from podium.gates.weakenings.outline import Function
from podium.gates.weakenings.suite import Suite
from podium.gates.weakenings.suppressions import suppressed
from podium.model.checks import Weakening
from podium.model.text import some

_SHOWN = 40
_Subject = tuple[tuple[str, ...], bool]
_Key = Callable[[Function, str], Hashable]
# What shows two functions to be one, the surest sign first.
_LIKENESS: tuple[_Key, ...] = (
    lambda one, path: (path, one.names, one.code.text),
    lambda one, path: (path, one.names),
    lambda one, path: (one.name, one.code.shape),
    lambda one, path: one.code.shape,
    lambda one, path: (path, one.name),
    lambda one, path: _gist(one),
    lambda one, path: (one.name, one.code.language),
)


class Revision:
    def __init__(self, old: Mapping[str, str], new: Mapping[str, str], renamed: Mapping[str, str]) -> None:
        """`old` and `new` hold the text of each changed file."""
        self.old, self.new, self.renamed = Suite(old), Suite(new), renamed
        self.pairs = self._follow()
        self.successors = {was: now for was, now in self.pairs if was and now}
        # What a helper loses is reported once, and not again for each test that calls it.
        self.old.ceiling = lambda helper: self.new.weight(now) if (now := self.successors.get(helper)) else None

    @property
    def edits(self) -> Edits:
        def successor(function: str) -> Function | None:
            return self.successors.get(test) if (test := self.old.test(function)) else None

        return Edits(self.renamed, self.old.body, self.new.body, successor, self.new.test, self.old.line, self.new.line)

    def weakenings(self) -> list[Weakening]:
        return [*self._of_functions(), *suppressed(self.old.texts, self.new.texts, self.renamed)]

    def _follow(self) -> list[tuple[Function | None, Function | None]]:
        def side(key: _Key, renamed: Mapping[str, str]) -> Callable[[Function], Hashable]:
            return lambda one: (found := key(one, renamed.get(one.path, one.path))) and (one.is_test, found)

        keys = ((side(key, self.renamed), side(key, {})) for key in _LIKENESS)
        return pair(self.old.functions, self.new.functions, *keys)

    def _of_functions(self) -> Iterator[Weakening]:
        # Code that stays the same checks less if a name that it calls comes to mean something else.
        old, new = (
            {(one.path, one.name) for one in side.functions if not one.is_test} for side in (self.old, self.new)
        )
        shifted = {name for _, name in old ^ new}
        for was, now in self.pairs:
            if was and not now and was.is_test and not was.is_skipped:
                yield Weakening(f"gone:{plain(was.id)}", "this test was deleted", digest(was.code.shape))
            if not was or not now or (_is_same(was, now) and not _mentions(now, shifted)):
                continue
            losses = [self._loss(was, now) or self._other_expectation(was, now)]
            if now.is_test and now.is_skipped and not was.is_skipped:
                losses.append(("skipped", "is now marked to be skipped or to fail"))
            for group, why in filter(None, losses):
                yield Weakening(f"{group}:{plain(now.id)}", plain(why), digest(now.code.shape, self.new.weight(now)))

    def _loss(self, was: Function, now: Function) -> tuple[str, str] | None:
        before, after = self.old.weight(was), self.new.weight(now)
        group = "emptied" if now.is_test else "assertions"
        if now.claims.exits > was.claims.exits:
            return group, "can now return before its assertions"
        if now.is_test and was.claims.calls and not now.claims.calls and not after.assertions:
            return group, "no longer does anything"
        if _gained_slack(was, now):
            return "assertions", "a comparison became approximate, or was given a tolerance"
        if after.assertions >= before.assertions and after.exact >= before.exact:
            return None
        if before.assertions and not after.assertions and now.is_test:
            return group, "no longer has an assertion that can fail"
        is_folded = after.assertions and now.claims.loops > was.claims.loops and was.claims.expected
        if is_folded and was.claims.expected.keys() <= self.new.values:
            return None
        moved = (_subjects(was) - _subjects(now)) & self._arrivals
        self._arrivals.subtract(moved)
        if after.assertions + moved.total() < before.assertions:
            return "assertions", f"assertions that can fail went from {before.assertions} to {after.assertions}"
        if after.exact + moved.total() < before.exact and _is_loosened(was, now):
            return "assertions", "an exact comparison gave way to a looser one"
        return None

    def _other_expectation(self, was: Function, now: Function) -> tuple[str, str] | None:
        """Making a test expect what the code does is the shortest way to a pass. It is often right, too, so it has a
        group of its own, which a reviewer can accept without accepting lost assertions."""
        if _is_same(was, now):
            return None
        before, after = Counter(was.code.values()), Counter(now.code.values())
        lost = (was.claims.expected - now.claims.expected) & (before - after)
        gained = (now.claims.expected - was.claims.expected) & (after - before)
        if now.claims.loops > was.claims.loops:
            lost = Counter(value for value in lost if value not in after)
        # `assertIsNone(x)` and `assert x is None` differ by a constant, so only another constant replaces one.
        if set(map(is_constant, lost)) & set(map(is_constant, gained)):
            return "expected", f"{_listed(lost)} became {_listed(gained)}"
        if dropped := [value for value in lost if not is_constant(value) and value not in self.new.values]:
            return "expected", f"no longer expects {_listed(dropped)}"
        old, new = _subjects(was), _subjects(now)
        flipped = new - old
        if not lost and not gained and any(subject and (subject, not no) in flipped for subject, no in old - new):
            return "expected", "an assertion now says the opposite"
        return None

    @cached_property
    def _arrivals(self) -> Counter[_Subject]:
        """The assertions that tests have gained, as one does when another is split."""
        gained = Counter[_Subject]()
        for was, now in self.pairs:
            if now and now.is_test and not now.is_skipped and not (was and _is_same(was, now)):
                gained.update(_subjects(now) - _subjects(was) if was else _subjects(now))
        return gained


def _is_same(was: Function, now: Function) -> bool:
    return (was.code.text, was.in_skipped_group) == (now.code.text, now.in_skipped_group)


def _mentions(function: Function, names: set[str]) -> bool:
    return bool(names) and not names.isdisjoint(re.findall(r"\w+", function.code.masked))


def _is_loosened(was: Function, now: Function) -> bool:
    loose = [sum(not one.is_exact for one in side.claims.assertions) for side in (was, now)]
    return loose[1] > loose[0]


def _gained_slack(was: Function, now: Function) -> bool:
    """Goes by what is compared, so that another exact assertion does not make up for it."""
    old, new = (
        Counter((one.names, one.slack) for one in side.claims.assertions if one.is_exact or one.slack)
        for side in (was, now)
    )
    lost = old - new
    return any((names, less) in lost for names, slack in new - old for less in range(slack))


def _subjects(function: Function) -> Counter[_Subject]:
    return Counter((one.subject, one.is_negated) for one in function.claims.assertions)


def _gist(function: Function) -> Hashable:
    """What outlasts new names and another style of assertion."""
    values = sorted(value for value in function.code.values() if not is_constant(value))
    return tuple(values) if len(values) > 1 else frozenset(_subjects(function)) or None


def _listed(values: Iterable[str]) -> str:
    return some([value if len(value) <= _SHOWN else f"{value[:_SHOWN]}…" for value in values], 3)
