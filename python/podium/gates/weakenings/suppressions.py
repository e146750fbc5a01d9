"""Find the marks, new in a change, that silence a linter, a type checker, coverage or a flaky test."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from podium.gates.compare import pair
from podium.gates.output import digest
from podium.gates.weakenings.code import Code, pattern
from podium.gates.weakenings.languages import language_of
from podium.model.checks import Weakening
from podium.model.text import some

_CONTEXT = 200


class _Mark(NamedTuple):
    path: str
    kind: str
    rule: str
    """Empty if it silences every rule."""
    subject: str
    """The code that it is on or, if it has a line to itself, that follows."""


def suppressed(old: Mapping[str, str], new: Mapping[str, str], renamed: Mapping[str, str]) -> list[Weakening]:
    """A mark is old if it moved with its code, or if its file has lost one that silenced as much."""
    now = [mark for path, text in new.items() for mark in _marks(path, text)]
    if not now:
        return []
    before = [mark._replace(path=renamed.get(path, path)) for path, text in old.items() for mark in _marks(path, text)]
    pairs = pair(
        before,
        now,
        (tuple, tuple),
        (lambda mark: mark[1:], lambda mark: mark[1:]),
        (lambda mark: mark[:3], lambda mark: mark[:3]),
    )
    narrowed = {(was.path, was.kind, was.subject) for was, mark in pairs if was and not mark and not was.rule}
    added = defaultdict(list)
    for was, mark in pairs:
        if mark and not was and (mark.path, mark.kind, mark.subject) not in narrowed:
            added[mark.path].append(mark)
    return [Weakening(f"suppressed:{path}", _detail(marks), digest(sorted(marks))) for path, marks in added.items()]


def _detail(marks: list[_Mark]) -> str:
    counts = Counter(f"{mark.kind} {mark.rule}".strip() for mark in marks)
    return "adds " + some([f"`{name}`" + (f" {times} times" if times > 1 else "") for name, times in counts.items()])


def _marks(path: str, text: str) -> list[_Mark]:
    language = language_of(path)
    if not language or not pattern(language.suppression).search(text):
        return []
    code, marks = Code.of(language, text, comments=True), []
    for found in code.find(language.suppression):
        lead = text[max(0, found.start() - _CONTEXT) : found.start()].rpartition("\n")[2].strip(" \t/*{")
        following = text[found.end() : found.end() + _CONTEXT].partition("\n")[2].partition("\n")[0]
        kind = " ".join(pattern(r"[\w-]+").findall(found["kind"].lower().replace("-next-line", "-line")))
        subject = "".join((lead or following).split())
        marks += [_Mark(path, kind, rule.strip(), subject) for rule in (found["codes"] or "").split(",")]
    return marks
