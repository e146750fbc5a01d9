"""Find a project's own files."""

from __future__ import annotations

import os
import shlex
from collections.abc import Iterator
from pathlib import Path

from podium.model.checks import Check, Kind

_FOREIGN = {"node_modules", "vendor", "third_party", "testdata", "target", "build", "dist", "venv", "examples"}


def sources(root: Path, ending: str = "") -> Iterator[Path]:
    for folder, folders, files in os.walk(root):
        folders[:] = sorted(name for name in folders if name[0] not in "._" and name not in _FOREIGN)
        yield from (Path(folder, name) for name in files if name.endswith(ending))


def homes(root: Path, manifest: str) -> list[Path]:
    """The root if it has this file, or else the folders directly in it that do."""
    if (root / manifest).is_file():
        return [root]
    folders = sorted(path.parent for path in root.glob(f"*/{manifest}"))
    return [folder for folder in folders if folder.name[0] not in "._" and folder.name not in _FOREIGN]


def check_in(folder: Path, root: Path, name: str, command: str, kind: Kind) -> Check:
    where = relative(folder, root)
    if where == ".":
        return Check(name, command, kind)
    return Check(f"{name} ({where})", f"cd {shlex.quote(f'./{where}')} && {command}", kind)


def relative(path: Path, root: Path) -> str:
    return os.path.relpath(os.path.realpath(path), os.path.realpath(root))
