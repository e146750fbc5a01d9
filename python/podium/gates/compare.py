"""Set each test against the same test on the base. Pure."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Literal

from msgspec import Struct

from podium.gates.jitter import is_alike
from podium.gates.names import tails
from podium.gates.receipt import Case
from podium.gates.weakenings.languages import JAVASCRIPT, PYTHON, language_of
from podium.model.checks import Weakening

Fate = Literal[
    "same", "new", "fixed", "failing_as_before", "failing_differently", "newly_failing", "newly_skipped", "gone"
]
_COUNTED = ("gone:", "skipped:")


class Edits(Struct, frozen=True):
    """What the change did to the files that hold tests."""

    renamed: Mapping[str, str] = {}
    old_body: Callable[[str], str | None] = lambda function: None
    """A test's code without its name, if its file changed."""
    new_body: Callable[[str], str | None] = lambda function: None
    successor: Callable[[str], Hashable] = lambda function: None
    """What the diff shows an old test to have become: the `identity` of a new one."""
    identity: Callable[[str], Hashable] = lambda function: None
    old_line: Callable[[str, int], str | None] = lambda path, number: None
    """The code on a line, if its file changed."""
    new_line: Callable[[str, int], str | None] = lambda path, number: None

    def moved(self, name: str) -> str:
        path, separator, rest = name.partition("::")
        return self.renamed.get(path, path) + separator + rest


class Match(Struct, frozen=True):
    fate: Fate
    case: Case
    """As it is now or, if it is gone, as it was."""
    before: Case | None = None


def compare(before: Sequence[Case], now: Sequence[Case], edits: Edits) -> list[Match]:
    """Every case of `now` comes back once, and every case of `before` that ran and has no successor."""
    old, new = _by_function(before), _by_function(now)
    functions = pair(
        list(old),
        list(new),
        (edits.moved, str),
        (edits.old_body, edits.new_body),
        (lambda name: _ungrouped(edits.moved(name)), _ungrouped),
        (edits.successor, edits.identity),
    )
    files = {case.path for case in now}
    unloadable = {case.id for case in now if case.is_unloadable}
    matches = []
    for old_name, new_name in functions:
        for was, case in _pair_cases(old.get(old_name or "", []), new.get(new_name or "", [])):
            if case:
                matches.append(Match(_fate(was, case), case, was))
            elif was and was.outcome != "skipped" and edits.moved(was.path) not in unloadable:
                loads_now = was.outcome == "failed" and edits.moved(was.id) in files
                matches.append(Match("fixed" if loads_now else "gone", was, was))
    return matches


def unreported(weakenings: Sequence[Weakening], before: Sequence[Case], now: Sequence[Case]) -> list[Weakening]:
    """Without the deleted and skipped tests that the diff shows, where a runner that ran on both trees knows better."""
    if not any(weakening.id.startswith(_COUNTED) for weakening in weakenings):
        return list(weakenings)
    files = {case.path for case in before}
    # Some runners name a package, a crate or a class in place of the file.
    names = {name for case in before if not _names_file(case) for name in re.split("::|/", case.function)}
    # To the runner, a test whose code is gone is the same test if anything has taken its name.
    replaced = {f"gone:{case.function}" for case in now if case.outcome == "passed"}

    def is_reported(weakening: Weakening) -> bool:
        test = weakening.id.partition(":")[2]
        is_known = not files.isdisjoint(tails(test.partition("::")[0])) or test.rpartition("::")[2] in names
        return is_known and weakening.id.startswith(_COUNTED) and weakening.id not in replaced

    return [weakening for weakening in weakenings if not is_reported(weakening)]


def _names_file(case: Case) -> bool:
    return language_of(case.path) in (PYTHON, JAVASCRIPT)


def _fate(was: Case | None, case: Case) -> Fate:
    if case.outcome == "failed":
        if was is None or was.outcome != "failed":
            return "newly_failing"
        return "failing_as_before" if is_alike(was, case) else "failing_differently"
    if was is None:
        return "new"
    if case.outcome == "skipped":
        return "same" if was.outcome == "skipped" else "newly_skipped"
    return "fixed" if was.outcome == "failed" else "same"


def _by_function(cases: Sequence[Case]) -> dict[str, list[Case]]:
    groups = defaultdict(list)
    for case in cases:
        groups[case.function].append(case)
    return groups


def _ungrouped(function: str) -> tuple[str, str]:
    """The file and the test's own name, which outlast the renaming of its class or suite."""
    return function.partition("::")[0], function.rpartition("::")[2]


def _pair_cases(old: list[Case], new: list[Case]) -> Sequence[tuple[Case | None, Case | None]]:
    """Ids may repeat, and parameters may be random, so cases that the id cannot pair are counted off."""
    if len(old) == len(new) == 1 and old[0].id == new[0].id:
        return [(old[0], new[0])]

    def parameters(case: Case) -> str:
        return case.id.removeprefix(case.function)

    def result(case: Case) -> Hashable:
        return case.outcome, case.signature

    def both(case: Case) -> Hashable:
        return parameters(case), result(case)

    return pair(old, new, (both, both), (parameters, parameters), (result, result))


def pair[T](
    old: list[T], new: list[T], *keys: tuple[Callable[[T], Hashable], Callable[[T], Hashable]]
) -> list[tuple[T | None, T | None]]:
    """Pair by each key in turn what the earlier ones left. A key of None pairs with nothing."""
    pairs: list[tuple[T | None, T | None]] = []
    for old_key, new_key in keys:
        if not old or not new:
            break
        waiting: dict[Hashable, deque[T]] = defaultdict(deque)
        for item in old:
            waiting[old_key(item)].append(item)
        left = []
        for item in new:
            key = new_key(item)
            if key is not None and waiting.get(key):
                pairs.append((waiting[key].popleft(), item))
            else:
                left.append(item)
        old, new = [item for items in waiting.values() for item in items], left
    return [*pairs, *((item, None) for item in old), *((None, item) for item in new)]
