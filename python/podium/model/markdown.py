"""Other people's text, made safe to put in a Markdown page. It is read raw too, so only what could act is escaped."""

import re
from textwrap import dedent

from podium.model.text import inert

_SPAN = r"(?P<span>(?<!`)`[^`]+`(?!`))"
_MARK = r"`|\\(?![^\W_]| )|\](?=[(:])|<(?![ =])|&(?=#?\w+;)|~(?=~)"
_EMPHASIS = r"\*|(?<![^\W_])_|_(?![^\W_])"
_BLOCK_MARK = re.compile(r"^(\d*)(?=(?<=\d)[.)](?: |$)|(?<!\d)[#+=>*-])")
_FENCED = re.compile(r"(?ms)^[ ]*```[\w-]*[ ]*\n(.*?)(?:^[ ]*```[ ]*$|\Z)")
_BULLET = re.compile(r"\s*((?:[-*]|\d{1,3}\.) )?(.*)")


def plain(text: str) -> str:
    """One line, in which `code` is the only markup."""
    flat = " ".join(inert(text).split())
    marks = f"{_MARK}|{_EMPHASIS}" if len(re.findall(_EMPHASIS, re.sub(_SPAN, " ", flat))) > 1 else _MARK
    return _BLOCK_MARK.sub(r"\1\\", re.sub(f"{_SPAN}|{marks}", lambda found: found["span"] or f"\\{found[0]}", flat))


def prose(text: str) -> str:
    """As `plain`, but it keeps paragraphs, list items and fenced code. It may start with a line break."""
    blocks = []
    for number, part in enumerate(_FENCED.split(inert(text))):
        if number % 2:
            blocks.append(fenced(part))
        else:
            blocks += [f"{bullet}{plain(rest)}" for bullet, rest in _BULLET.findall(part) if rest.strip()]
    return ("\n\n" if blocks and blocks[0].startswith(("```", "- ", "* ", "1. ")) else "") + "\n\n".join(blocks)


def code(text: str) -> str:
    flat = " ".join(inert(text).split())
    fence, gap = _fence(flat, 1), " " if "`" in flat else ""
    return f"{fence}{gap}{flat}{gap}{fence}" if flat else ""


def fenced(text: str) -> str:
    body = dedent(inert(text)).strip("\n")
    return f"{_fence(body, 3)}\n{body}\n{_fence(body, 3)}"


def _fence(text: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", text))])
