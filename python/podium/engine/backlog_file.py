"""A backlog's file of tickets, and whether an argument names one."""

import re
from pathlib import Path

from podium.engine.backlog_entries import Entry, Refusal, tickets_from
from podium.model.errors import UserError
from podium.model.text import line
from podium.model.work import Ticket
lazy from podium.engine.backlog_data import from_json, from_yaml
lazy from podium.engine.backlog_markdown import from_markdown

MAX_BYTES = 5_000_000

_YAML, _JSON, _MARKDOWN = (".yaml", ".yml"), (".json",), (".md", ".markdown", ".txt")
_SUFFIXES = _YAML + _JSON + _MARKDOWN
_QUOTES = "\"'`\u201c\u201d\u2018\u2019"
_QUOTED = re.compile(f"@?[{_QUOTES}](.*)[{_QUOTES}]")


def tickets_of(argument: str, directory: Path) -> tuple[Ticket, ...]:
    """No tickets if the argument is a goal, and not the name of a file."""
    name = _file_name(argument.strip(), directory)
    if name is None:
        return ()
    try:
        return tickets_from(_entries(_path(name, directory)))
    except Refusal as refusal:
        raise UserError(f"{line(name)}{f', line {refusal.line}' if refusal.line else ''}: {refusal.why}") from None


def _file_name(argument: str, directory: Path) -> str | None:
    def exists(name: str) -> bool:
        return bool(name) and _path(name, directory).exists(follow_symlinks=False)

    quoted = _QUOTED.fullmatch(argument)
    typed = quoted[1].strip() if quoted else argument
    # A terminal escapes the spaces of a file that is dragged into it.
    name = re.sub(r"\\(\W)", r"\1", typed.removeprefix("@"))
    if found := next(filter(exists, (argument, typed, typed.removeprefix("@"), name)), None):
        return found
    words = re.split(r"(?<!\\)\s+", typed)
    if len(words) == 1:
        is_path = re.search(r"^[@~]|[/\\]|\.\w", typed) and not re.match(r"https?://", typed)
        return name if is_path else None
    if all(word.lower().rstrip(",").endswith(_SUFFIXES) for word in words):
        raise UserError(f"{line(argument)}: a backlog takes one file. Put the tickets together.")
    first, last = words[0].removeprefix("@"), words[-1].removeprefix("@")
    if first.lower().endswith(_SUFFIXES):
        return first if words[0].startswith("@") and not exists(first) else None
    starts_as_path = (argument.startswith(("@", "~")) or "/" in first) and not _path(first, directory).is_file()
    return name if name.lower().endswith(_SUFFIXES) and (starts_as_path or quoted) and not exists(last) else None


def _path(name: str, directory: Path) -> Path:
    # Path.expanduser raises for a goal such as `~5 small fixes`.
    return directory / (Path.home() / name[2:] if name.startswith("~/") else name)


def _entries(path: Path) -> list[Entry]:
    content, suffix = _content(path), path.suffix.lower()
    if suffix and suffix not in _SUFFIXES:
        raise Refusal(f"a backlog is a YAML, JSON or Markdown file, and its name ends in {', '.join(_SUFFIXES)}.")
    try:
        return (from_yaml if suffix in _YAML else from_json if suffix in _JSON else from_markdown)(content)
    except UnicodeDecodeError as error:
        number = content.count(b"\n", 0, error.start) + 1
        raise Refusal("this is not UTF-8 text. Save the file as UTF-8.", number) from None
    except RecursionError:
        raise Refusal("it is nested too deeply to be a list of tickets.") from None


def _content(path: Path) -> bytes:
    if not path.exists():
        raise Refusal(f"there is no such file in {line(str(path.parent))}. A goal takes a few words, without quotes.")
    if not path.is_file():
        raise Refusal("this is not a file. Name a file of tickets, or give a goal in a few words.")
    if path.stat().st_size > MAX_BYTES:
        raise Refusal(f"it is larger than {MAX_BYTES // 1_000_000} MB. Split the file.")
    try:
        return path.read_bytes()
    except OSError as error:
        raise Refusal(f"it cannot be read ({error.strerror}).") from None
