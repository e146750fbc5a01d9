"""Read from git what a change did to tests and to the checks' configuration."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from fnmatch import fnmatch
from pathlib import Path

from podium.gates import shell
from podium.gates.compare import Edits
from podium.gates.output import digest
from podium.gates.tools import TOOLS
from podium.gates.weakenings.languages import language_of
from podium.gates.weakenings.revision import Revision
from podium.git import diff
from podium.git.names import is_generated
from podium.git.repo import Repo
from podium.model.checks import Check, Weakening
from podium.model.settings import SETTINGS_FILE

_SCRIPT = re.compile(r"(?:\w+=\S* )*(?:(?:\S*/)?(?:(?:ba)?sh(?: -\w*o \w+| -\w+)*|python[\d.]*|node) )?(\S+)")


def read_change(repo: Repo, old: str, new: str, checks: Sequence[Check]) -> tuple[Edits, list[Weakening]]:
    changes = diff.changed(repo, old, new)
    paths = {path for change in changes for path in (change.path, change.old_path) if path}
    renamed = {change.old_path: change.path for change in changes if change.old_path}
    parts = _configuration(repo, checks, paths)
    wanted = sorted({*parts, *(path for path in paths if language_of(path) and not is_generated(path))})
    before, now = diff.read(repo, old, wanted), diff.read(repo, new, wanted)
    revision = Revision(before, now, renamed)
    sources = {new_path: old_path for old_path, new_path in renamed.items() if _moved_whole(old_path, new_path)}
    weakenings = [
        Weakening(
            f"config:{path}",
            "this file decides what the checks do, and that part of it changed",
            digest(part(now.get(path, ""))),
        )
        for path, part in sorted(parts.items())
        if path not in sources.values() and part(before.get(sources.get(path, path), "")) != part(now.get(path, ""))
    ]
    return revision.edits, [*weakenings, *revision.weakenings()]


def _moved_whole(old: str, new: str) -> bool:
    """Whether a file only went along with its folder."""
    return "/" in old and "/" in new and old.rpartition("/")[2] == new.rpartition("/")[2]


def _configuration(repo: Repo, checks: Sequence[Check], paths: set[str]) -> Mapping[str, Callable[[str], object]]:
    commands = [" ".join(step) for check in checks for step in shell.deep_steps(check.run, repo.root, callers=True)]
    scripts = {script for check in checks for script in _scripts(check, repo.root)}
    parts: dict[str, Callable[[str], object]] = dict.fromkeys(paths & {SETTINGS_FILE, *scripts}, str.strip)
    for tool in TOOLS:
        if any(re.search(tool.command, command) for command in commands):
            for pattern, part in tool.configuration.items():
                for path in (path for path in paths if fnmatch(path.rpartition("/")[2], pattern)):
                    parts[path] = _both(parts[path], part) if path in parts else part
    return parts


def _scripts(check: Check, root: Path) -> Iterator[str]:
    """Where the programs that a check starts may lie. Steps do not show how long a `cd` lasts, so each one counts."""
    folders = {"."}
    for step in shell.steps(check.run, root):
        if step[0] == "cd" and len(step) == 2:
            folders.add(step[1])
        elif match := _SCRIPT.match(" ".join(step)):
            yield from (os.path.normpath(f"{folder}/{match[1]}") for folder in folders)


def _both(first: Callable[[str], object], second: Callable[[str], object]) -> Callable[[str], object]:
    """Several tools can keep their settings in one file."""
    return lambda text: (first(text), second(text))
