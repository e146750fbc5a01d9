"""Source text, read just far enough to find where statements and blocks end. Text that is not valid is no error."""

import re
from collections.abc import Iterator
from functools import cache, cached_property

from msgspec import Struct

from podium.gates.weakenings.languages import Language

pattern = cache(re.compile)
_CONSTANTS = {"true", "false", "none", "null", "nil", "undefined"}
_QUOTING = r"""^r#*|["'`]\s*+(?:\+\s*)?[rbf]?["'`]|\\?["'`]|\\(?=\\)|(?<=")#+$"""
_LAYOUT = r"[\s,;()\\]+"
_VALUE = r'"+(?:\s*+(?:\+\s*)?[rbf]?"+)*|\b(?:\d[\w.]*|[Tt]rue\b|[Ff]alse\b|None\b|null\b|nil\b|undefined\b)'


class Code(Struct, frozen=True, dict=True):
    language: Language
    text: str
    masked: str
    """As long as `text`. Comments are blank, and each string is a run of double quotes."""

    @classmethod
    def of(cls, language: Language, text: str, *, comments: bool = False) -> Code:
        def mask(found: re.Match[str]) -> str:
            if found[0].startswith(("#", "//", "/*")):
                return found[0] if comments else " " * len(found[0])
            return '"' * len(found[0])

        return cls(language, text, pattern(f"{language.comment}|{language.string}").sub(mask, text))

    def find(self, wanted: str) -> Iterator[re.Match[str]]:
        return pattern(wanted).finditer(self.masked)

    @cached_property
    def closers(self) -> dict[int, int]:
        """For the place of each opening bracket, the place after the one that closes it."""
        closers, opened = {}, []
        for found in self.find(r"([(\[{])|[)\]}]"):
            if found.lastindex:
                opened.append(found.start())
            elif opened:
                closers[opened.pop()] = found.end()
        return closers

    def reach(self, at: int, stop: str) -> int:
        """The first place from `at` on, outside any brackets that open there, where `stop` fits or a bracket closes."""
        search = pattern(rf"{stop}|([(\[{{])|[)\]}}]").search
        while (found := search(self.masked, at)) and found.lastindex:
            at = self.closers.get(found.start(), found.end())
        return found.start() if found else len(self.masked)

    def statement_end(self, at: int) -> int:
        if self.language.indented:
            return self.reach(at, r";|\n(?<!\\\n)")
        return self.reach(at, r";|\n(?<![=+&|]\n)(?<!=>\n)(?![ \t]*(?:[.{]|where\b))")

    def block_end(self, at: int) -> int:
        """The end of the first block that opens after `at`."""
        if self.language.indented:
            line = self.masked[self.masked.rfind("\n", 0, at) + 1 : at]
            depth = len(line) - len(line.lstrip())
            found = pattern(rf"\n[ \t]{{0,{depth}}}[^\s)\]}}]").search(self.masked, at)
            return found.start() if found else len(self.masked)
        brace = self.reach(at, r"[{;]")
        return self.closers.get(brace, brace)

    def extent(self, at: int) -> int:
        """The end of the statement that starts at `at`, with its block."""
        return self.block_end(at) if self.language.indented else self.statement_end(at)

    def values(self, start: int = 0, end: int | None = None) -> list[str]:
        """The literals, spelled so that quotes, escapes and line breaks make no difference."""
        found = pattern(_VALUE).finditer(self.masked, start, len(self.masked) if end is None else end)
        return [self._string(*one.span()) if one[0][0] == '"' else one[0].lower() for one in found]

    def _string(self, start: int, end: int) -> str:
        string = self.text[start:end]
        if "{" in string and (string[0] == "`" or self.text.endswith("f", 0, start)):
            string = pattern(r"\$\{[^{}]*\}" if string[0] == "`" else r"\{[^{}]*\}").sub("{}", string)
        bare = pattern(_QUOTING).sub("", string)
        return '"' + (" ".join(bare.split()) if "\n" in bare else bare) + '"'

    @cached_property
    def shape(self) -> tuple[str, ...]:
        """Equal for two pieces of code that differ only in comments and layout."""
        return pattern(_LAYOUT).sub("", pattern(_VALUE).sub("?", self.masked)), *self.values()


def is_constant(value: str) -> bool:
    return value in _CONSTANTS
