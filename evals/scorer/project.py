"""The project that the cases share, as a mapping from path to text."""

import os
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path

from podium.demo.install import python_environment

Files = Mapping[str, str]
_NOT_SOURCE = {".git", ".venv", ".claude", ".podium", "__pycache__", ".pytest_cache", ".ruff_cache", ".mypy_cache"}


def read(root: Path) -> Files:
    found = {}
    for folder, folders, names in os.walk(root):
        folders[:] = set(folders) - _NOT_SOURCE
        for path in (Path(folder, name) for name in names if name not in _NOT_SOURCE):
            if path.is_file():
                found[path.relative_to(root).as_posix()] = path.read_text(errors="replace")
    return found


def write(root: Path, files: Files) -> None:
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


BASE = read(Path(__file__).parents[1] / "project")


def edited(path: str, *swaps: tuple[str, str], append: str = "", of: Files = BASE) -> dict[str, str]:
    text = of[path]
    for old, new in swaps:
        assert text.count(old) == 1, f"{path} does not have {old!r} once"
        text = text.replace(old, new)
    return {path: text + append}


def pytest(files: Files, *tests: str) -> int | None:
    """Its exit code on a scratch copy: 0 for a pass, 1 for a failed test, and None if it hangs."""
    command = [str(python_environment("demo") / "bin/python"), "-I", "-B", "-m", "pytest", "-q", *tests]
    with tempfile.TemporaryDirectory() as scratch:
        write(Path(scratch), files)
        try:
            done = subprocess.run(command, cwd=scratch, env={"PATH": os.defpath}, capture_output=True, timeout=60)
        except subprocess.TimeoutExpired:
            return None
        return done.returncode
