"""Read a tool's hooks in pre-commit's settings."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec import Struct

from podium.gates.tools.python.declared import from_yaml, items
from podium.gates.tools.python.interpreter import VIRTUAL_ENVIRONMENTS
from podium.gates.tools.python.sections import at

FILE = ".pre-commit-config.yaml"


class Hook(Struct, frozen=True):
    arguments: list[str]
    only: list[str]
    """Patterns that a file must all match."""
    without: list[str]

    def left_out(self, root: Path) -> list[str]:
        """The files and whole folders in which the hook sees no Python."""
        try:
            return self._sift(root, "")[1] if self.only or self.without else []
        except re.error:
            return []

    def _sift(self, folder: Path, prefix: str) -> tuple[bool, list[str]]:
        any_seen, unseen = False, []
        for path in _entries(folder):
            name = prefix + path.name
            if path.is_dir():
                seen, inside = self._sift(path, f"{name}/")
            else:
                seen = all(re.search(p, name) for p in self.only) and not any(re.search(p, name) for p in self.without)
                inside = [] if seen else [name]
            any_seen |= seen
            unseen += inside if seen or not inside else [f"./{name}"]
        return any_seen, unseen


def hooks(ids: Sequence[str], text: str) -> list[Hook]:
    settings = from_yaml(text) if any(name in text for name in ids) else {}
    return [
        Hook(
            [str(word) for word in items(hook.get("args"))],
            *([str(level[key]) for level in (settings, hook) if level.get(key)] for key in ("files", "exclude")),
        )
        for repository in items(at(settings, "repos"))
        for hook in items(at(repository, "hooks"))
        if at(hook, "id") in ids and hook.get("stages") != ["manual"]
    ]


def _entries(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        foreign = path.name[0] == "." or path.name in (*VIRTUAL_ENVIRONMENTS, "node_modules") or path.is_symlink()
        if not foreign and (path.suffix in (".py", ".pyi") or path.is_dir()):
            yield path
