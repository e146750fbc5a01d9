"""Markdown files that open with a YAML block."""

import re
from pathlib import Path
from typing import Any

lazy import yaml

from podium.model.errors import UserError
from podium.model.text import line

_BLOCK = re.compile(r"\s*?^---[ \t]*\n(.*?)^---[ \t]*$\n?", re.DOTALL | re.MULTILINE)


def files(folder: Path) -> dict[str, Path]:
    """Those in a folder by name, but for its README and hidden ones."""
    return {path.stem: path for path in sorted(folder.glob("[!.]*.md")) if path.stem != "README"}


def read(path: Path, needs_fields: bool = True) -> tuple[dict[str, Any], str]:
    """The fields and the body. A file with no block is all fields, or without `needs_fields` all body."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        raise UserError(f"{path} does not exist.") from None
    except (OSError, UnicodeError) as error:
        raise UserError(f"{path} cannot be read as UTF-8 text: {error}.") from None
    block = _BLOCK.match(text)
    if not needs_fields and not block and text.lstrip().startswith("---"):
        raise UserError(f"{path}, line 1: the front matter has no closing `---`.")
    if not needs_fields and not (block and block[1].strip()):
        return {}, text[block.end() if block else 0 :]
    source, body = (block[1], text[block.end() :]) if block else (text, "")

    def invalid(position: int, why: str) -> UserError:
        number = text.count("\n", 0, position + (block.start(1) if block else 0)) + 1
        return UserError(f"{path}, line {number}: invalid YAML: {line(why)}.")

    try:
        # The base loader leaves every value a string, so a commit such as 1234e56 stays as it was typed.
        fields = yaml.load(source, yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        # The scanner notices an open quote or a missing colon only some lines later. Its context is the cause.
        mark = (isinstance(error, yaml.scanner.ScannerError) and error.context_mark) or error.problem_mark
        why = " ".join(filter(None, [error.problem, error.context]))
        why = "a value that starts with * has to be in quotes" if "alias" in why else why
        raise invalid(mark.index if mark else 0, why) from None
    except yaml.reader.ReaderError as error:
        raise invalid(error.position, error.reason) from None
    except ValueError, OverflowError:
        raise invalid(0, "a `\\U` escape is no character") from None
    except RecursionError:
        raise invalid(0, "it is nested too deeply") from None
    if not isinstance(fields, dict):
        raise UserError(f"{path}, line 1: expected YAML fields between two `---` lines.")
    return fields, body


def dig(fields: object, *path: str) -> Any:
    """The value under these keys, or None."""
    for key in path:
        fields = fields.get(key) if isinstance(fields, dict) else None
    return fields
