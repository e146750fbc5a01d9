"""A report is for passing on, so it names no place on the user's machine and has no control characters."""

import re
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from podium.engine import worktrees
from podium.engine.live import Live
from podium.model.places import PLUGIN_ROOT, data_home
from podium.model.text import inert

T = TypeVar("T")
_END = r"(?![\w-]|\.\w)"


def cleaned(value: T, live: Live) -> T:
    checkouts = rf"{re.escape(str(worktrees.folder_of(live.run)))}/[\w-]+|{re.escape(live.run.spec.root)}"
    others = {str(live.repo.common): ".git", str(PLUGIN_ROOT): "podium", str(data_home()): "podium"}
    others |= {str(home): "~" for home in (Path.home(), Path.home().resolve()) if home.name}
    places = re.compile(rf"(?<![\w.~-])(?:(?:{checkouts})(?:(/)|{_END})|({'|'.join(map(re.escape, others))}){_END})")

    def clean(item: Any) -> Any:
        match item:
            case str():
                return places.sub(lambda found: others.get(found[2], "" if found[1] else "."), inert(item))
            case dict():
                return {clean(key): clean(inner) for key, inner in item.items()}
            case list() | tuple():
                return list(map(clean, item))
        return item

    return msgspec.convert(clean(msgspec.to_builtins(value)), type(value))
