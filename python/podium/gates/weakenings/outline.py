"""Find the tests of a file, and the helpers beside them."""

import re
from functools import cached_property
from typing import Literal

from msgspec import Struct

from podium.gates.weakenings.assertions import Claims, read_claims
from podium.gates.weakenings.code import Code, pattern
from podium.gates.weakenings.languages import language_of


class Function(Struct, frozen=True, eq=False, dict=True):
    path: str
    names: tuple[str, ...]
    """Those of its groups, and then its own."""
    is_test: bool
    code: Code
    """From its first attribute to its end, with its name blank."""
    in_skipped_group: bool
    span: tuple[int, int]
    """Where it is in its file."""

    @property
    def id(self) -> str:
        return "::".join((self.path, *self.names))

    @property
    def name(self) -> str:
        return self.names[-1]

    @cached_property
    def is_skipped(self) -> bool:
        return self.in_skipped_group or any(self.code.find(self.code.language.skip))

    @cached_property
    def claims(self) -> Claims:
        return read_claims(self.code)


class _Scope(Struct, frozen=True):
    end: int
    names: tuple[str, ...] = ()
    is_skipped: bool = False
    holds: Literal["anything", "titles", "nothing"] = "anything"


def outline(path: str, text: str) -> list[Function]:
    language = language_of(path)
    is_test_file = language and pattern(language.test_file).search(path)
    if not language or not (is_test_file or pattern(language.inline).search(text)):
        return []
    code = Code.of(language, text)
    begin = 0 if is_test_file else next((found.start() for found in code.find(language.inline)), len(text))
    functions, scopes = [], [_Scope(len(text) + 1)]
    start = attributes_end = -1
    for found in code.find(language.opening):
        at = found.end() - len(found[0].lstrip())
        while scopes[-1].end <= at:
            scopes.pop()
        scope, kind = scopes[-1], found.lastgroup or ""
        is_titled = found[kind].startswith('"')
        if at < max(begin, attributes_end) or scope.holds == "nothing" or (scope.holds == "titles" and not is_titled):
            continue
        if attributes_end < 0 or code.masked[attributes_end:at].strip():
            start = at
        if kind == "attribute":
            attributes_end = code.closers.get(at + 1, at) if found[kind] == "#[" else code.statement_end(at)
            continue
        attributes_end = -1
        end = code.extent(at)
        name = text[found.start(kind) : found.end(kind)]
        names = (*scope.names, re.sub(r"\\(.)", r"\1", name[1:-1]) if is_titled else name)
        head = code.masked[start : found.end()]
        if kind == "group":
            scopes.append(_Scope(end, names, scope.is_skipped or bool(pattern(language.skip).search(head))))
            continue
        is_test = bool(pattern(language.test).search(head))
        scopes.append(_Scope(end, scope.names, scope.is_skipped, "nothing" if is_test else "titles"))
        before, after = slice(start, found.start(kind)), slice(found.end(kind), end)
        # Indentation tells where blocks end, so the first line keeps its own.
        indent = text[text.rfind("\n", 0, start) + 1 : start] if language.indented else ""
        source, masked = (f"{indent}{whole[before]} {whole[after]}" for whole in (text, code.masked))
        nameless = Code(language, source[: len(masked.rstrip())], masked.rstrip())
        functions.append(Function(path, names, is_test, nameless, scope.is_skipped, (start, end)))
    # In Python a later definition silently replaces an earlier one.
    return list({one.names: one for one in functions}.values()) if language.indented else functions
