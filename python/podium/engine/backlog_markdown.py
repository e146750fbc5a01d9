"""The entries of a Markdown task list.

The parser finds the code, comments and headings. Items nest by their indentation alone, because CommonMark
detaches a sub-item that is indented by two spaces under `1.`, and a ticket would lose its criteria.
"""

import re
from collections.abc import Iterator, Sequence
from textwrap import dedent
from typing import Literal

from markdown_it import MarkdownIt
from msgspec import Struct

from podium.engine.backlog_entries import Entry, Refusal, field_of, is_closed, refuse_typo
from podium.model.text import inert, uncoloured

_FRONT_MATTER = re.compile(r"---\n\w+:.*\n(?:(?!.*\[[ xX]?\]).*\n)*?---\n")
_ITEM = re.compile(
    r"(?P<bullet>(?:[-*+•\N{EN DASH}]|\d{1,9}[.)])(?:\s+|$|(?=\[)))?"
    r"(?:\[(?P<box>\s*+(?:[xX]|[^\w\s\]]\ufe0f?)?\s*)\](?!\())?\s*(?P<text>.*)"
)
_LABEL = re.compile(r"[*_`(]*(?P<key>[A-Za-z][A-Za-z _-]{0,24})[*`]*:(?:\*\*|__)?\s*(?P<value>.*)")
_DEPENDS = r"(?:depends[ _-]?on|blocked[ _-]by)\b"
_BARE_DEPENDS = re.compile(rf"[*_(]*(?P<key>{_DEPENDS})[*_]*\s+(?P<value>.*)", re.IGNORECASE)
_MENTION = re.compile(
    r"(?:\b(?:dep[end]{2}\w*(?:[ -]on)?|deps|blocked[ _-]by)|(?:^|\()(?:after|needs|requires))\b:?([^()]*)",
    re.IGNORECASE,
)
_ASIDE = re.compile(r" ?\(([^()]*)\)")
_NEXT_LABEL = re.compile(rf"[,;] *(?=[A-Za-z _-]{{1,25}}:)|[,;]? (?={_DEPENDS})", re.IGNORECASE)


class _Line(Struct, frozen=True):
    number: int
    raw: str
    kind: Literal["item", "prose", "code", "heading"]
    text: str
    box: str | None = None
    """What stands between its brackets."""

    @property
    def indent(self) -> int:
        spaced = self.raw.expandtabs(4)
        return len(spaced) - len(spaced.lstrip())


def from_markdown(content: bytes) -> list[Entry]:
    text = re.sub(r"\r\n?", "\n", uncoloured(content.decode("utf-8-sig")))
    lines = list(_lines(text.replace("\N{NO-BREAK SPACE}", " ")))
    has_boxes = any(line.box is not None for line in lines)
    entries, at, under_done = [], 0, False
    while at < len(lines):
        head = lines[at]
        if head.kind == "heading":
            under_done = is_closed(head.text)
        end = at + 1
        if head.kind == "item" and (head.box is not None or not has_boxes):
            end = _end(lines, at)
            if head.text or end > at + 1:
                entries.append(_entry(head, lines[at + 1 : end]))
                entries[-1].done |= under_done and not has_boxes
        elif entries and head.kind != "code" and _field(head)[0] in ("depends_on", "acceptance"):
            raise Refusal("this line belongs to no ticket. Indent it under one.", head.number)
        at = end
    if not entries:
        raise Refusal("there are no tickets in it. Write each as an item of a list: `- [ ] Title`.")
    return entries


def _lines(text: str) -> Iterator[_Line]:
    """All but the front matter and the comments."""
    if front := _FRONT_MATTER.match(text):
        text = "\n" * front[0].count("\n") + text[front.end() :]
    kinds = _blocks(text)
    for index, raw in enumerate(text.split("\n")):
        kind = kinds.get(index)
        if kind == "fence":
            yield _Line(index + 1, raw, "code", raw.strip())
        elif kind != "html_block":
            raw = re.sub(r"<!--.*?-->|(<!--.*)", r"\1", raw)
            item = _ITEM.match(raw.strip())
            if item and kind != "hr" and (item["box"] is not None or item["bullet"]):
                yield _Line(index + 1, raw, "item", item["text"], item["box"])
            else:
                yield _Line(index + 1, raw, "heading" if kind else "prose", raw.strip())


def _blocks(text: str) -> dict[int, str]:
    """The type of each line that is code, a comment, a heading or a rule."""
    kinds: dict[int, str] = {}
    for token in MarkdownIt().disable(["code", "inline"]).parse(text + "\n"):
        is_comment = token.type == "html_block" and token.content.lstrip().startswith("<!--")
        if not token.map or not (is_comment or token.type in ("fence", "heading_open", "hr")):
            continue
        first, end = token.map
        if token.type == "fence" and token.content.count("\n") != end - first - 2:
            raise Refusal("this code fence is not closed. Close it, and indent all its lines alike.", first + 1)
        if is_comment and "-->" not in token.content:
            raise Refusal("this comment is not closed. End it with `-->`.", first + 1)
        if not is_comment or end > first + 1:
            kinds |= dict.fromkeys(range(first, end), token.type)
    return kinds


def _end(lines: Sequence[_Line], at: int) -> int:
    """An item holds what is indented further, and prose that follows with no blank line."""
    end = at + 1
    for index in range(at + 1, len(lines)):
        line = lines[index]
        if not line.raw.strip():
            continue
        if line.indent <= lines[at].indent and not (line.kind == "prose" and index == end):
            break
        end = index + 1
    return end


def _entry(head: _Line, body: Sequence[_Line]) -> Entry:
    entry = Entry(head.number, done=_is_done(head))
    if entry.done:
        # Only its id matters, so no fault in the rest of it may stop the run.
        body = [line for line in body if line.text.lower().lstrip("*_`(").startswith("id")]
    entry.title = _title(head, entry)
    prose, at = [], 0
    while at < len(body):
        line, end = body[at], at + 1
        name, value = _field(line)
        if name and not value:
            end = _end_of_values(body, at)
            _add_items(entry, name, body[at + 1 : end])
        elif name:
            _add_fields(entry, line.text, line.number)
        elif line.kind == "item":
            end = _end(body, at)
            _add_items(entry, "acceptance", body[at:end])
        else:
            prose.append(line.raw)
            entry.mentions += _MENTION.findall(line.text) if line.kind == "prose" else []
        at = end
    entry.add("description", dedent("\n".join(prose)))
    return entry


def _title(head: _Line, entry: Entry) -> str:
    """Moves the fields in it to the entry."""

    def take(aside: re.Match[str]) -> str:
        if not any(_labelled(part, None if entry.done else head.number)[0] for part in _NEXT_LABEL.split(aside[1])):
            return aside[0]
        _add_fields(entry, aside[1], head.number)
        return ""

    title = _ASIDE.sub(take, head.text).strip()
    if tail := re.search(rf"\b{_DEPENDS}:", title, re.IGNORECASE):
        _add_fields(entry, title[tail.start() :], head.number)
        title = title[: tail.start()].rstrip(" ,;[*-\N{EN DASH}\N{EM DASH}")
    entry.mentions += _MENTION.findall(title)
    return title


def _add_fields(entry: Entry, text: str, number: int) -> None:
    """Such as `id: api, depends on: db, auth`."""
    text = text[1:-1] if text.startswith("(") and text.endswith(")") else text
    is_prose = _labelled(text, number)[0] in ("acceptance", "description")
    for part in [text] if is_prose else _NEXT_LABEL.split(text):
        name, value = _labelled(part, number)
        if name and value:
            entry.add(name, value.strip("`") if name == "id" else value)
        entry.mentions += _MENTION.findall(part)


def _end_of_values(body: Sequence[_Line], at: int) -> int:
    """A label that is not an item has its list beside it, and not always under it."""
    end = _end(body, at) if body[at].kind == "item" else at + 1
    while body[at].kind != "item" and end < len(body) and not _field(body[end])[0]:
        if body[end].kind != "item" and body[end].text:
            break
        end = _end(body, end) if body[end].text else end + 1
    return end


def _add_items(entry: Entry, name: str, lines: Sequence[_Line]) -> None:
    """One value for each outermost item, with all that it holds."""
    at = 0
    while at < len(lines):
        end = _end(lines, at) if lines[at].raw.strip() else at + 1
        parts = [lines[at].text]
        for line in lines[at + 1 : end]:
            if _field(line)[0] == "depends_on":
                _add_fields(entry, line.text, line.number)
            parts.append(line.raw.strip())
        if (text := "\n".join(parts).strip()) and not _is_done(lines[at]):
            entry.add(name, text)
            entry.mentions += _MENTION.findall(text)
        at = end


def _field(line: _Line) -> tuple[str | None, str]:
    return _labelled(line.text, line.number) if line.kind in ("item", "prose") else (None, "")


def _labelled(text: str, number: int | None) -> tuple[str | None, str]:
    """The field that a text starts with, and its value. Given a line's number, refuses a misspelt one."""
    found = _BARE_DEPENDS.match(text) or _LABEL.match(text)
    if not found:
        return None, ""
    name = field_of(found["key"])
    if not name and number:
        refuse_typo(found["key"], number)
    # `Status: 404` and `Title: required` say how the product behaves.
    return (None, "") if name in ("status", "title") else (name, found["value"].strip())


def _is_done(line: _Line) -> bool:
    mark = (line.box or "").strip().rstrip("\ufe0f")
    if mark not in ("", "x", "X", "✓", "✔", "✅"):
        raise Refusal(f"`[{inert(mark)}]` could mean open or done. Write `[ ]` or `[x]`.", line.number)
    return bool(mark or re.fullmatch(r"~~[^~]+~~( *\(.*\))?", line.text))
