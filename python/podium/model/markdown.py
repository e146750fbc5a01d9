"""Other people's text, made safe to put in a Markdown page. It is read raw too, so only what could act is escaped."""

import re
from textwrap import dedent

from podium.model.text import inert

_SPAN = r"(?<!`)`[^`]+`(?!`)"
# GitHub acts on a reference or a mention even after a backslash, and its bare links swallow the backslash or backtick
# that keeps a tag harmless. Only a code span stops all three.
_LINK = r"https?://|ftp://|(?<![^\W_])www\."
_REFERENCE = r"(?:(?<![\w./-])[\w./-]+)?#\d|(?<![a-z0-9])(?:gh-\d|@\w)"
_REST_OF_WORD = r"""(?:[^ `]*[^ `.,;:!?)\]'"])?"""
_CODE = re.compile(f"({_SPAN}|(?:{_LINK}|{_REFERENCE}){_REST_OF_WORD})", re.IGNORECASE)
_MARK = r"`|\\(?![^\W_]| )|\](?=[(:])|<(?![ =])|&(?=#?\w+;)|~(?=~)"
_EMPHASIS = r"\*|(?<![^\W_])_|_(?![^\W_])"
_BLOCK_MARK = re.compile(r"^(\d*)(?=(?<=\d)[.)](?: |$)|(?<!\d)[#+=>*-])")
_FENCED = re.compile(r"(?ms)^[ ]*```[\w-]*[ ]*\n(.*?)(?:^[ ]*```[ ]*$|\Z)")
_BULLET = re.compile(r"\s*((?:[-*]|\d{1,3}\.) )?(.*)")


def plain(text: str) -> str:
    """One line, in which `code` is the only markup."""
    pieces = _CODE.split(" ".join(inert(text).split()))
    words, spans = pieces[::2], pieces[1::2]
    marks = f"{_MARK}|{_EMPHASIS}" if len(re.findall(_EMPHASIS, " ".join(words))) > 1 else _MARK
    first, *rest = (re.sub(marks, r"\\\g<0>", part) for part in words)
    # Two spans that touched would read as one, with a double backtick inside.
    after = (f"`{span.strip('`')}`{part or ' '}" for span, part in zip(spans, rest, strict=True))
    return _BLOCK_MARK.sub(r"\1\\", first + "".join(after)).rstrip()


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
