"""Other people's text, made safe to put in a Markdown page."""

import re

from podium.model.text import inert

_SPAN_OR_MARK = re.compile(r"(?P<span>(?<!`)`[^`]+`(?!`))|[\\`*\[\]<>~|]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")
_BLOCK_MARK = re.compile(r"^(\d*)(?=(?<=\d)[.)](?: |$)|(?<!\d)[#+=-])")


def plain(text: str) -> str:
    """One line, in which `code` is the only markup."""
    flat = " ".join(inert(text).split())
    return _BLOCK_MARK.sub(r"\1\\", _SPAN_OR_MARK.sub(lambda found: found["span"] or f"\\{found[0]}", flat))


def code(text: str) -> str:
    flat = " ".join(inert(text).split())
    fence, gap = _fence(flat, 1), " " if "`" in flat else ""
    return f"{fence}{gap}{flat}{gap}{fence}" if flat else ""


def fenced(text: str) -> str:
    body = inert(text).strip("\n")
    return f"{_fence(body, 3)}\n{body}\n{_fence(body, 3)}"


def _fence(text: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", text))])
