"""Look each finding's quote up in its file."""

import posixpath
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import accumulate

from msgspec.structs import replace

from podium.findings.secrets import secrets_in
from podium.model.faults import Cleared, Source
from podium.model.text import visible
from podium.model.work import Finding

Reader = Callable[[Collection[str]], Mapping[str, str]]
"""Gives the text of each path that is a file."""

_WITH_LINE = re.compile(r"(.+?)(?::|#L)(\d{1,9})(?:[-:]L?\d+)?")
_GUTTER = re.compile(r"(?m)^[ ]*(?:\d*[-+ ]\||\d+[\t|:]|[-+])")
_GAP = re.compile(r"\*{3,}|\.{3}|…")
_LONGEST_GAP = 2_000
_LEAST_AROUND_GAPS = 6
_NEARBY_LINES = 3
_TRIES = 100


def from_root[Placed: (Finding, Cleared)](item: Placed, root: str) -> Placed:
    """Agents write `./a.py`, `/project/a.py` and `a.py:12` for the same place."""
    if not item.file:
        return item
    path, number = found.groups() if (found := _WITH_LINE.fullmatch(item.file.strip())) else (item.file.strip(), 0)
    path = posixpath.normpath(path).removeprefix(f"{root}/")
    return replace(item, file=path, line=item.line or int(number) or None)


class _File:
    def __init__(self, text: str) -> None:
        self.lines = text.split("\n")

    @cached_property
    def _squeezed(self) -> tuple[str, list[int]]:
        """The text without white space, and where each line starts in that."""
        lines = [_squeeze(line) for line in visible("\n".join(self.lines)).split("\n")]
        return "".join(lines), [0, *accumulate(map(len, lines))]

    def find(self, quote: str, line: int) -> int | None:
        """The line of the quote: the given one if that is part of it, or else the nearest at which it starts."""
        text, starts = self._squeezed
        here = starts[min(max(line - 1, 0), len(starts) - 1)]
        quote = visible(quote).strip("`")
        bare = _GUTTER.sub("", quote)
        # As typed, without the margin of a listing, and with parts left out or masked.
        for parts in ([quote], [bare], _GAP.split(quote), _GAP.split(bare)):
            pieces = list(filter(None, map(_squeeze, parts)))
            if sum(map(len, pieces)) < (_LEAST_AROUND_GAPS if parts[1:] else 1):
                continue
            spans = [span for step in (-1, 1) if (span := _nearest(text, pieces, here, step))]
            places = [(bisect_right(starts, start), bisect_right(starts, end - 1)) for start, end in spans]
            if any(first <= line <= last for first, last in places):
                return line
            if places:
                return min((first for first, _ in places), key=lambda first: abs(first - line))
        return None


def _squeeze(text: str) -> str:
    return "".join(text.split())


def _nearest(text: str, pieces: Sequence[str], here: int, step: int) -> tuple[int, int] | None:
    """The first place, going one way from `here`, that has the pieces in order. The longest is the one sought."""
    longest = max(pieces, key=len)
    index, at = pieces.index(longest), here - 1 if step > 0 else here
    for _ in range(_TRIES):
        at = text.find(longest, at + 1) if step > 0 else text.rfind(longest, 0, at + len(longest) - 1)
        if at < 0:
            break
        try:
            start, end = at, at + len(longest)
            for piece in reversed(pieces[:index]):
                start = text.rindex(piece, max(start - _LONGEST_GAP - len(piece), 0), start)
            for piece in pieces[index + 1 :]:
                end = text.index(piece, end, end + _LONGEST_GAP + len(piece)) + len(piece)
        except ValueError:
            continue
        return start, end
    return None


class Files:
    """The files that some findings cite, as they are and as they were before the change."""

    def __init__(self, findings: Iterable[Finding], read: Reader, read_old: Reader | None = None) -> None:
        paths = {finding.file for finding in findings if finding.file}
        self._new = {path: _File(text) for path, text in read(paths).items()}
        self._old = {path: _File(text) for path, text in read_old(paths).items()} if read_old else {}

    def confirm(self, source: Source) -> Source:
        if not (source.file and source.quote and source.quote.strip()):
            return source
        for files in (self._new, self._old):
            if (file := files.get(source.file)) and (line := file.find(source.quote, source.line or 0)):
                stated = source.line if source.line != line else None
                return replace(source, confirmed=True, line=line, stated_line=stated, removed=files is self._old)
        return replace(source, confirmed=False)

    def secrets(self, sources: Iterable[Source]) -> set[str]:
        """Those at each quote, or without one in the whole file. An agent may name one in words that hide it."""
        cited: dict[tuple[str, bool], set[int | None]] = defaultdict(set)
        for source in sources:
            line, length = source.line or 0, (source.quote or "").count("\n")
            numbers = range(line - _NEARBY_LINES, line + length + _NEARBY_LINES) if source.confirmed else [None]
            cited[source.file or "", source.removed].update(numbers)
        found: set[str] = set()
        for (path, removed), wanted in cited.items():
            if file := (self._old if removed else self._new).get(path):
                lines = [text for number, text in enumerate(file.lines, 1) if None in wanted or number in wanted]
                found |= secrets_in("\n".join(lines), path)
        return found
