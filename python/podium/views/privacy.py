"""A report is for passing on, so it names no place on the user's machine and has no control characters."""

import re
from pathlib import Path
from typing import Any

import msgspec

from podium.engine import worktrees
from podium.engine.live import Live
from podium.model.places import PLUGIN_ROOT, data_home
from podium.model.text import inert

_END = r"(?![\w-]|\.\w)"
_NAME = re.compile(r"[\w.]")


def cleaned[T](value: T, live: Live) -> T:
    checkouts = rf"{_spelt(str(worktrees.folder_of(live.run)))}/[\w-]+|{_spelt(live.run.spec.root)}"
    others = {str(live.repo.common): ".git", str(PLUGIN_ROOT): "podium", str(data_home()): "podium"}
    others |= {str(home): "~" for home in (Path.home(), Path.home().resolve()) if home.name}
    places = re.compile(rf"(?<![\w.~-])(?:(?:{checkouts})(?:(/)|{_END})|({'|'.join(map(_spelt, others))}){_END})")

    def shorten(found: re.Match[str]) -> str:
        if found[2]:
            return next(name for place, name in others.items() if re.fullmatch(_spelt(place), found[2]))
        if not found[1]:
            return "."
        # What follows must not become Markdown by now starting a line.
        return "" if _NAME.match(found.string, found.end()) else "./"

    def clean(item: Any) -> Any:
        match item:
            case str():
                return places.sub(shorten, inert(item))
            case dict():
                return {clean(key): clean(inner) for key, inner in item.items()}
            case list() | tuple():
                return list(map(clean, item))
        return item

    return msgspec.convert(clean(msgspec.to_builtins(value)), type(value))


def _spelt(path: str) -> str:
    """A pattern for the path, also where Markdown has escaped some of it."""
    return "".join(rf"\\?{re.escape(char)}" if char in "\\`*_~<&]" else re.escape(char) for char in path)
