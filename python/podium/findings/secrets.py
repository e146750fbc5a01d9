"""Find the secrets in a file, a diff or prose, and hide them. It goes by shapes and names, so it can miss one."""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache

from podium.findings import secret_names, secret_shapes
from podium.findings.secret_values import MASK, SHORTEST, Span, is_weak

_FILE_IN_DIFF = re.compile(r"\n(?:diff --git .* |\+\+\+ )\"?b/([^\t\n\"]+)")
_NAMED_IN_PROSE = re.compile(r"(?i:password|passphrase|secret|token)(?: is| of|:)? [`'\"]{0,2}([\w-]++)")
_GRAM = 4
_STRIDE = SHORTEST - _GRAM + 1
_FEW = 40
_ROUNDS = 8


def secrets_in(text: str, path: str = "") -> set[str]:
    """The secret values in `text`. A private key gives one for each line of its body."""
    return {text[start:end] for start, end in _spans(text, path)}


def mask(text: str, known: Collection[str] = (), path: str = "") -> str:
    """Hide the secrets in `text` and the `known` ones, line for line. A weak one is hidden only beside its name."""
    given = _given(frozenset(known))
    # Hiding one value can change how its neighbour reads, and a second call must find nothing left to do.
    for _ in range(_ROUNDS):
        spans = _spans(text, path)
        if spans:
            spans += _Values({text[start:end] for start, end in spans}).anywhere(text)
        masked = _hide(text, [*spans, *given.anywhere(text), *given.named(text)])
        if masked == text:
            break
        text = masked
    return text


def _spans(text: str, path: str) -> list[Span]:
    spans = []
    for offset, part, name in _files(text, path):
        # Unlike `str.lower`, this keeps every position.
        lower = part.encode("ascii", "replace").lower().decode()
        found = (*secret_shapes.find(part, lower), *secret_names.find(part, lower, name))
        spans += [(offset + start, offset + end) for start, end in found]
    return spans


def _files(text: str, path: str) -> Iterator[tuple[int, str, str]]:
    """Each file's part of a diff, with its offset and path. Any other text is one part."""
    start = 0
    for header in _FILE_IN_DIFF.finditer(f"\n{text}"):
        yield start, text[start : header.start()], path
        start, path = header.start(), header[1]
    yield start, text[start:], path


def _hide(text: str, spans: list[Span]) -> str:
    pieces, position = [], 0
    for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
        if start >= position:
            pieces += [text[position:start], secret_shapes.public_prefix(text[start:end]), MASK]
        position = max(position, end)
    return "".join(pieces) + text[position:]


class _Values:
    """Looks for thousands of values in one pass. A regular expression of them all is too slow to compile and run."""

    def __init__(self, values: Collection[str]) -> None:
        lines = {line.strip() for value in values for line in value.splitlines() if MASK not in line}
        self._weak = set(filter(is_weak, lines))
        self._strong = lines - self._weak
        # Wherever a value is, one of its last few grams starts at a multiple of the stride. Its first are a vendor's.
        self._places: dict[str, set[tuple[int, int]]] = {}
        for value in self._strong if len(self._strong) > _FEW else ():
            for offset in range(len(value) - SHORTEST, len(value) - _GRAM + 1):
                self._places.setdefault(value[offset : offset + _GRAM], set()).add((offset, len(value)))

    def anywhere(self, text: str) -> Iterator[Span]:
        return self._by_grams(text) if self._places else self._one_by_one(text)

    def named(self, text: str) -> list[Span]:
        """The weak values that a sentence gives away, as in "the password admin is hard-coded"."""
        matches = _NAMED_IN_PROSE.finditer(text) if self._weak else ()
        return [found.span(1) for found in matches if found[1] in self._weak]

    def _one_by_one(self, text: str) -> Iterator[Span]:
        for value in self._strong:
            end = 0
            while (start := text.find(value, end)) >= 0:
                end = start + len(value)
                yield start, end

    def _by_grams(self, text: str) -> Iterator[Span]:
        places = self._places
        for at in [at for at in range(0, len(text), _STRIDE) if text[at : at + _GRAM] in places]:
            for offset, length in places[text[at : at + _GRAM]]:
                if (start := at - offset) >= 0 and text[start : start + length] in self._strong:
                    yield start, start + length


_given = lru_cache(maxsize=8)(_Values)
