"""Turn the YAML of a settings file into `Settings`, or say on which line it is wrong and how to fix it."""

import difflib
import re
from collections.abc import Callable, Collection, Mapping
from typing import Any, Literal, get_args, get_origin, get_type_hints

import yaml
from msgspec.structs import fields
from yaml import MappingNode, Node, ScalarNode, SequenceNode
from yaml.constructor import SafeConstructor
from yaml.reader import ReaderError

from podium.model.checks import Check, Kind
from podium.model.errors import UserError
from podium.model.settings import PRESETS, SCORES, SETTINGS_FILE, ArenaSettings, Settings
from podium.model.squad import NAME

MODELS = ("sonnet", "opus", "haiku", "fable", "inherit")

KIND_WORDS: dict[Kind, set[str]] = {
    "tests": {"test", "tests"},
    "types": {"type", "types", "typecheck", "typing", "mypy", "pyright", "tsc"},
    "lint": {"lint", "linter", "format", "fmt", "style", "ruff", "flake8", "pylint", "eslint", "clippy", "vet"},
    "build": {"build", "compile"},
}

_OPENINGS = (
    *(yaml.BlockMappingStartToken, yaml.BlockSequenceStartToken),
    *(yaml.FlowMappingStartToken, yaml.FlowSequenceStartToken),
)
_CLOSINGS = (yaml.BlockEndToken, yaml.FlowMappingEndToken, yaml.FlowSequenceEndToken)
_DEEPEST = 50

Reader = Callable[[Node, str], Any]
"""Given a value and the name of its setting."""


class LineError(UserError):
    """Keeps its parts, so that a reader of another YAML file can name that one."""

    def __init__(self, line: int, why: str) -> None:
        super().__init__(f"{SETTINGS_FILE}, line {line}: {why}")
        self.line, self.why = line, why


def compose(content: bytes) -> Node | None:
    depth = number = 0
    try:
        # To YAML the `!` of `! grep TODO` is a tag. It would vanish, and the check would mean the opposite.
        for token in yaml.scan(content, yaml.SafeLoader):
            number = token.end_mark.line if token.end_mark else number
            depth += isinstance(token, _OPENINGS) - isinstance(token, _CLOSINGS)
            if depth > _DEEPEST:
                raise LineError(number + 1, "this is nested too deeply. Close each bracket.")
            if isinstance(token, yaml.TagToken) and token.start_mark:
                raise LineError(token.start_mark.line + 1, "YAML drops a leading `!`. Put the value in quotes.")
            if isinstance(token, yaml.ScalarToken) and token.plain and token.start_mark and "\xa0" in token.value:
                raise LineError(token.start_mark.line + 1, "this line has a no-break space. Use ordinary spaces.")
        document: Node | None = yaml.compose(content, yaml.SafeLoader)
    except ReaderError as error:
        line = content[: error.position].count(b"\n") + 1
        raise LineError(line, "this is not UTF-8 text. Save the file as UTF-8, without control characters.") from None
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error) from None
    except ValueError, OverflowError:
        raise LineError(number + 1, "a `\\U` escape in it is no character. Put that value in single quotes.") from None
    return document


def parse(content: bytes) -> Settings:
    document = compose(content)
    if document is None or has_tag(document, "null"):
        return Settings()
    readers: dict[str, Reader] = {
        "checks": _checks,
        "timeout": _number,
        "setup": _text,
        "copy": _project_paths,
        "models": _models,
        "max_iterations": lambda node, name: _number(node, name, most=Settings().max_iterations),
        "max_parallel": _number,
        "arena": _arena,
    }
    return Settings(**_record(document, "", readers))


def _checks(node: Node, name: str) -> tuple[Check, ...]:
    entries = _entries(node, name, "tests: pytest")
    return tuple(_check(key, value, f"{name}.{key}") for key, value in entries.items())


def _check(key: str, node: Node, name: str) -> Check:
    if isinstance(node, MappingNode):
        types = get_type_hints(Check)
        values = _record(node, name, {f.name: _reader(types[f.name]) for f in fields(Check) if f.name != "name"})
        if "run" not in values:
            raise _at(node, f"`{name}` has no command. Add `run: COMMAND`.")
    else:
        values = {"run": _text(node, name)}
    words = set(re.findall(r"[a-z0-9]+", key.lower()))
    values.setdefault("kind", next((kind for kind, known in KIND_WORDS.items() if words & known), "tests"))
    return Check(name=key, **values)


def _models(node: Node, name: str) -> dict[str, tuple[str, ...]]:
    def ladder(node: Node, name: str) -> tuple[str, ...]:
        if not _items(node):
            raise _at(node, f"`{name}` names no model. Write one of {', '.join(MODELS)}.")
        return tuple(_choice(item, name, MODELS) for item in _items(node))

    def preset(node: Node, name: str) -> dict[str, tuple[str, ...]]:
        return dict(PRESETS[_choice(node, name, PRESETS)])

    if isinstance(node, ScalarNode):
        return preset(node, name)
    chosen = _record(node, name, {"preset": preset, **dict.fromkeys(PRESETS["budget"], ladder)}, "loid: sonnet")
    return {**chosen.pop("preset", {}), **chosen}


def _arena(node: Node, name: str) -> ArenaSettings:
    def attackers(node: Node, name: str) -> dict[str, str]:
        entries = _entries(node, name, "money: Rounding and currencies")
        for key, value in entries.items():
            if not re.match(NAME, key) or key.startswith("mend"):
                raise _at(value, f"`{name}` cannot have `{key}`. Use small letters and hyphens, and not `mend`.")
        return {key: _text(value, f"{name}.{key}") for key, value in entries.items()}

    def points(node: Node, name: str) -> int:
        if not (has_tag(node, "int") and re.fullmatch(r"[-+]?[0-9]{1,6}", node.value)):
            raise _at(node, f"`{name}` is {_shown(node)}. Write a whole number, without quotes.")
        return int(node.value)

    def scores(node: Node, name: str) -> dict[str, int]:
        return _record(node, name, dict.fromkeys(SCORES, points), "high: 5")

    return ArenaSettings(**_record(node, name, {"attackers": attackers, "scores": scores}, "scores: {high: 5}"))


def _reader(annotation: Any) -> Reader:
    """How to read a field of `Check`. A field of a new type needs a line here."""
    if get_origin(annotation) is Literal:
        return lambda node, name: _choice(node, name, get_args(annotation))
    readers: dict[Any, Reader] = {str: _text, bool: _flag, int: _number, tuple[str, ...]: _texts}
    return readers[annotation]


def _record(node: Node, name: str, readers: Mapping[str, Reader], example: str = "timeout: 600") -> dict[str, Any]:
    """A key with nothing after it, as when the lines under it are commented out, keeps its default."""
    return {
        key: readers[key](value, f"{name}.{key}" if name else key)
        for key, value in _entries(node, name, example, readers).items()
        if not has_tag(value, "null")
    }


def _entries(node: Node, name: str, example: str, known: Collection[str] | None = None) -> dict[str, Node]:
    where = f"`{name}`" if name else "the file"
    if not isinstance(node, MappingNode):
        raise _at(node, f"{where} holds {_shown(node)}. Write lines such as `{example}`, with a space after the colon.")
    entries: dict[str, Node] = {}
    for key, value in node.value:
        if not isinstance(key, ScalarNode) or not key.value or not key.value.isprintable():
            raise _at(key, f"{where} has {_shown(key)} as a key. Use a plain name, indented with ordinary spaces.")
        if known is not None and key.value not in known:
            raise _at(key, f"{where} has an unknown key, {_shown(key)}. {_suggestion(key.value, known)}")
        if key.value in entries:
            raise _at(key, f"{where} has {_shown(key)} twice. Remove one.")
        entries[key.value] = value
    return entries


def _text(node: Node, name: str) -> str:
    # Taken as typed: to YAML, the commands `true` and `false` are not text.
    if not isinstance(node, ScalarNode):
        raise _at(node, f"`{name}` must be text, not {_shown(node)}. Write it as one value, in quotes.")
    if not node.style and node.value.startswith(("\N{LEFT DOUBLE QUOTATION MARK}", "\N{LEFT SINGLE QUOTATION MARK}")):
        raise _at(node, f"`{name}` is in curly quotes. Use straight quotes.")
    if re.search("[\0\ud800-\udfff]", node.value):
        raise _at(node, f"`{name}` has an escape that is no character. Put the value in single quotes.")
    if has_tag(node, "null") or not node.value.strip():
        raise _at(node, f"`{name}` is empty. Give it a value, or remove it.")
    return str(node.value).strip()


def _texts(node: Node, name: str) -> tuple[str, ...]:
    return tuple(_text(item, name) for item in _items(node))


def _project_paths(node: Node, name: str) -> tuple[str, ...]:
    for item in _items(node):
        path = _text(item, name)
        if path.startswith(("/", "~/")) or ".." in path.split("/"):
            raise _at(item, f"`{name}` has {_shown(item)}. Write a path inside the project, from its root.")
    return _texts(node, name)


def _number(node: Node, name: str, most: int | None = None) -> int:
    if has_tag(node, "int") and re.fullmatch(r"[1-9][0-9_]{0,17}", node.value):
        number = int(node.value.replace("_", ""))
        if most is None or number <= most:
            return number
    span = f"from 1 to {most}" if most else "of 1 or more"
    raise _at(node, f"`{name}` is {_shown(node)}. Write a whole number {span}, without quotes or a unit.")


def _flag(node: Node, name: str) -> bool:
    if not has_tag(node, "bool"):
        raise _at(node, f"`{name}` is {_shown(node)}. Write true or false, without quotes.")
    return bool(SafeConstructor.bool_values[node.value.lower()])


def _choice(node: Node, name: str, choices: Collection[str]) -> str:
    if isinstance(node, ScalarNode) and node.value in choices:
        return str(node.value)
    typed = node.value if isinstance(node, ScalarNode) else ""
    raise _at(node, f"`{name}` cannot be {_shown(node)}. {_suggestion(typed, choices)}")


def _items(node: Node) -> list[Node]:
    return list(node.value) if isinstance(node, SequenceNode) else [node]


def has_tag(node: Node, tag: str) -> bool:
    return isinstance(node, ScalarNode) and node.tag == f"tag:yaml.org,2002:{tag}"


def _shown(node: Node) -> str:
    if not isinstance(node, ScalarNode):
        return "a list" if isinstance(node, SequenceNode) else "a mapping"
    text = repr(node.value[:60])[1:-1]
    return f'`"{text}"`' if node.style else f"`{text}`"


def _suggestion(typed: str, choices: Collection[str]) -> str:
    close = difflib.get_close_matches(typed.lower(), list(choices), n=1)
    return f"Did you mean `{close[0]}`?" if close else f"Use one of {', '.join(choices)}."


def _syntax_error(error: yaml.MarkedYAMLError) -> UserError:
    # An unclosed quote or a missing colon is noticed only on a later line.
    scanning = (error.context or "").startswith("while scanning")
    mark = (scanning and error.context_mark) or error.problem_mark
    line = mark.line + 1 if mark else 1
    if "'\\t'" in (error.problem or ""):
        return LineError(line, "YAML allows no tab here. Use spaces.")
    if "'`'" in (error.problem or ""):
        return LineError(line, "backticks are Markdown, not YAML. Remove them, or put the value in quotes.")
    return LineError(
        line,
        f"this is not valid YAML ({error.problem}). Check the indentation, close any quote or bracket, "
        "and put single quotes around a value that holds `: ` or starts with a symbol.",
    )


def _at(node: Node, message: str) -> UserError:
    return LineError(node.start_mark.line + 1, message)
