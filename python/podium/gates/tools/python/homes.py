"""Which folders are Python projects, and how far a call of pytest reaches."""

import os
import re
from collections.abc import Iterable
from fnmatch import fnmatch
from pathlib import Path

from podium.gates.shell import Step, text_of
from podium.gates.tools.python.sections import at, ini, toml

MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg", "tox.ini", "pytest.ini", "requirements.txt")
_TAKES_A_VALUE = re.compile(r"-[ckmopW]|--(?:cov(?:-\w+)?|ignore|deselect|rootdir|confcutdir|basetemp)")


def test_paths(root: Path) -> list[str]:
    """Where pytest looks when it is given no paths."""
    table = at(toml(text_of(root / "pyproject.toml")), "tool", "pytest")
    sections = [ini(text_of(root / file)) for file in ("pytest.ini", "tox.ini", "setup.cfg")]
    places = [table, at(table, "ini_options"), *(one.get("pytest") or one.get("tool:pytest") for one in sections)]
    paths = next(filter(None, (at(place, "testpaths") for place in places)), ".")
    return [os.path.normpath(str(path)) for path in (paths if isinstance(paths, list) else str(paths).split())]


def named_paths(root: Path, arguments: Step) -> list[str]:
    pairs = zip(["", *arguments], arguments, strict=False)
    words = [word.partition("::")[0] for before, word in pairs if word and not _TAKES_A_VALUE.fullmatch(before)]
    return [os.path.normpath(word) for word in words if "*" in word or (root / word).exists()]


def is_under(path: str, places: Iterable[str]) -> bool:
    return any(place == "." or fnmatch(f"{path}/", f"{place}/*") for place in places)
