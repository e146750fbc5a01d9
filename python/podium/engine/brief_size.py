"""Keep a brief within its limit. What does not fit goes into a file, and the brief says which lines of it."""

import re
from collections.abc import Sequence
from pathlib import Path

from podium.model.text import line

MAX_CHARACTERS = 100_000
"""Of a whole brief, but for a squad's material, which has its own budget."""
MAX_ACCOUNT_CHARACTERS = 10_000
"""Of each piece of an agent's prose."""

# The templates' marks are high surrogates, which no decoded text holds, so nothing that is quoted can pass for one.
FRAME = "\ud800"
"""Between a brief's four parts: the material, the header, the body and the report's format."""
SECTION = "\ud801"
"""Where the body may be taken apart."""
_EXCESS = "\ud802"

_ROOM_FOR_NOTICE = 5_000
_SECTIONS_LISTED = 20
# The client's Read tool goes by lines, and cannot show all of a very long one.
_WIDTH = 1_000
_ROW = re.compile(rf".{{1,{_WIDTH}}}\Z|.{{{_WIDTH // 2},{_WIDTH - 1}}} |.{{{_WIDTH}}}")
_GOES_ON = "↩"


def bounded(text: str) -> str:
    """An agent's prose, with what is beyond its limit marked for the file."""
    shown, excess = text[:MAX_ACCOUNT_CHARACTERS], text[MAX_ACCOUNT_CHARACTERS:]
    return f"{shown}{_EXCESS}{excess}{_EXCESS}" if excess else text


def fit(marked: str, file: Path) -> tuple[str, str]:
    """The brief, and the text for `file`, which is empty if nothing is left out."""
    material, header, body, closing = marked.split(FRAME)
    rest = _Rest()

    def shortened(found: re.Match[str]) -> str:
        return f"\n[{len(found[1]):,} more characters of this are left out. See {rest.add(found[1])} of {file}]\n"

    sections = re.sub(f"{_EXCESS}([^{_EXCESS}]*){_EXCESS}", shortened, body).split(SECTION)
    room = MAX_CHARACTERS - len(header) - len(closing.replace(SECTION, ""))
    if sum(map(len, sections)) > room:
        leaving = _longest(sections, room - _ROOM_FOR_NOTICE - len(str(file)))
        header += _notice([text for at, text in enumerate(sections) if at in leaving], rest, file)
        sections = [text for at, text in enumerate(sections) if at not in leaving]
    return "".join([material, header, *sections, closing]).replace(SECTION, ""), "".join(rest.rows)


class _Rest:
    def __init__(self) -> None:
        self.rows: list[str] = []

    def add(self, text: str) -> str:
        """Gives its place in the file."""
        first = len(self.rows) + 1
        for whole in text.removesuffix("\n").split("\n"):
            *starts, end = _ROW.findall(whole) or [""]
            self.rows += [*(f"{start}{_GOES_ON}\n" for start in starts), f"{end}\n"]
        return f"lines {first} to {len(self.rows)}"


def _longest(sections: Sequence[str], room: int) -> set[int]:
    """The fewest sections without which the others fit."""
    size, found = sum(map(len, sections)), set()
    for at in sorted(range(len(sections)), key=lambda at: -len(sections[at])):
        if size > room:
            found.add(at)
            size -= len(sections[at])
    return found


def _notice(sections: Sequence[str], rest: _Rest, file: Path) -> str:
    entries = [f"- {line(_title(text), 120)}: {rest.add(text)}\n" for text in sections]
    if unlisted := entries[_SECTIONS_LISTED:]:
        entries[_SECTIONS_LISTED:] = [f"- and {len(unlisted)} more, listed in {rest.add(''.join(unlisted))}\n"]
    return (
        "\n## Part of this brief is in a file\n"
        f"A brief holds up to {MAX_CHARACTERS:,} characters, so these sections are left out here.\n"
        f"{''.join(entries)}They are in: {file}\n"
        "Before anything else, use the Read tool on each that holds your task, the user's words, instructions or "
        "criteria, and read it to its end, in parts if need be. It binds you as if it stood here. Read the others as "
        f"far as your work needs. A line that ends in {_GOES_ON} goes on in the next.\n"
    )


def _title(section: str) -> str:
    return section.lstrip("#\n ").partition("\n")[0]
