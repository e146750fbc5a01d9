"""The entries of a YAML or JSON backlog. Both are read as YAML's nodes, where a number is still as it was typed."""

import json
import re
from functools import lru_cache

from yaml import MappingNode, Node, ScalarNode, SequenceNode

from podium.engine.backlog_entries import Entry, Refusal, field_of, refuse_typo
from podium.gates.settings_file import LineError, compose, has_tag
from podium.model.text import line

_TAG = "tag:yaml.org,2002:"
_LISTS = ("tickets", "tasks", "backlog")
_ORDER = ("after", "needs", "requires")
_UNSUPPORTED = re.compile(r"depend|acceptance|criteri|^(block(s|ers)|before|sub.?tasks|children|tickets|tasks)$")
_CUT_SHORT = re.compile(r"[ \t]+#\w")
_BULLET = re.compile(r"^[-*+] +", re.MULTILINE)


def from_yaml(content: bytes) -> list[Entry]:
    try:
        document = compose(content)
    except LineError as error:
        raise Refusal(error.why, error.line) from None
    return _entries(document) if document else []


def from_json(content: bytes) -> list[Entry]:
    try:
        value = json.loads(content, object_pairs_hook=tuple, parse_int=str, parse_float=str, parse_constant=str)
    except json.JSONDecodeError as error:
        if not error.doc.strip():
            return []
        why = f"this is not valid JSON ({error.msg}). Use straight double quotes, and no comments or trailing commas."
        raise Refusal(why, error.lineno) from None
    return _entries(_node(value))


def _node(value: object) -> Node:
    if isinstance(value, tuple):
        return MappingNode(f"{_TAG}map", [(_node(key), _node(item)) for key, item in value])
    if isinstance(value, list):
        return SequenceNode(f"{_TAG}seq", [_node(item) for item in value])
    return ScalarNode(_TAG + {str: "str", bool: "bool"}.get(type(value), "null"), str(value))


def _entries(document: Node) -> list[Entry]:
    if isinstance(document, MappingNode):
        lists = []
        for key, value in _pairs(document):
            if key.value.lower() in _LISTS:
                lists.append(value)
            elif field_of(key.value) in ("depends_on", "acceptance"):
                raise _at(key, f"`{line(key.value)}` belongs to no ticket. Move it into one.")
        if len(lists) != 1:
            raise _at(document, "expected one list under `tickets:`, or only a list.")
        document = lists[0]
    if not isinstance(document, SequenceNode) and not has_tag(document, "null"):
        raise _at(document, "the tickets must be a list. In YAML, start each with `- `.")
    return [_entry(node) for node in _items(document)]


def _entry(node: Node) -> Entry:
    entry = Entry(_line(node))
    if not isinstance(node, MappingNode):
        entry.title = _text(node, "title")
        return entry
    pairs = _pairs(node)
    for key, value in pairs:
        name = "depends_on" if key.value.lower() in _ORDER else field_of(key.value)
        if name:
            for text in _texts(value, name):
                entry.add(name, text)
        elif not has_tag(value, "bool"):
            refuse_typo(key.value, _line(key))
            if _UNSUPPORTED.search(key.value.lower()) and _items(value) and len(pairs) > 1:
                why = "Podium would lose what it says. Use `depends_on` or `acceptance`, in one flat list of tickets."
                raise _at(key, f"`{line(key.value, 60)}` is not a field, and {why}")
    if not entry.title and not entry.done:
        keys = line(", ".join(key.value for key, _ in pairs if field_of(key.value) != "title")) or "{}"
        raise _at(node, f"the ticket with `{keys}` has no title. Add `title`, and quote one that holds `: `.")
    return entry


@lru_cache(maxsize=1024)
def _pairs(node: Node) -> list[tuple[Node, Node]]:
    """With what `<<: *anchor` brings in. Anchors can bring in each other, and each is read only once."""
    own: dict[str, tuple[Node, Node]] = {}
    merged: dict[str, tuple[Node, Node]] = {}
    for key, value in node.value:
        if not isinstance(key, ScalarNode):
            raise _at(key, "a key must be a plain name. Put text that starts with a bracket in quotes.")
        if has_tag(key, "merge"):
            for source in _items(value):
                if not isinstance(source, MappingNode):
                    raise _at(key, "`<<` takes the anchor of a mapping.")
                merged = {pair[0].value: pair for pair in _pairs(source)} | merged
        elif key.value in own:
            raise _at(key, f"`{line(key.value, 60)}` is given twice. Remove one, or start a new ticket there.")
        else:
            own[key.value] = key, value
    return list((merged | own).values())


def _texts(node: Node, name: str) -> list[str]:
    items = node.value if isinstance(node, SequenceNode) and name not in ("id", "title") else [node]
    texts = [_text(item, name) for item in items]
    if name in ("acceptance", "depends_on", "files") and isinstance(node, ScalarNode) and _BULLET.match(texts[0]):
        texts = [text.strip() for text in _BULLET.split(texts[0])]
    return [text for text in texts if text]


def _text(node: Node, name: str) -> str:
    if not isinstance(node, ScalarNode):
        raise _at(node, f"`{name}` must be text. Put quotes around a value that holds `: ` or starts with a bracket.")
    end = node.end_mark
    if end and not node.style and _CUT_SHORT.match(end.buffer or "", end.pointer or 0):
        raise _at(
            node, "YAML drops everything from ` #` on. Put the value in quotes, or a space after a comment's `#`."
        )
    if re.search("[\ud800-\udfff]", node.value):
        raise _at(node, f"`{name}` has a `\\u` escape that is half a character. Type the character itself.")
    return "" if has_tag(node, "null") else str(node.value).strip()


def _items(node: Node) -> list[Node]:
    return [item for item in (node.value if isinstance(node, SequenceNode) else [node]) if not has_tag(item, "null")]


def _line(node: Node) -> int | None:
    return node.start_mark.line + 1 if node.start_mark else None


def _at(node: Node, why: str) -> Refusal:
    return Refusal(why, _line(node))
