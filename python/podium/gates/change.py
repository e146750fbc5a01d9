"""Read from git what a change did to tests and to the checks' configuration."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from fnmatch import fnmatch
from functools import cache

from podium.gates import shell
from podium.gates.compare import Edits
from podium.gates.output import digest
from podium.gates.tools import TOOLS
from podium.git import diff
from podium.git.repo import Repo
from podium.model.checks import Check, Weakening
from podium.model.settings import SETTINGS_FILE

_SCRIPT = re.compile(r"(?:\w+=\S* )*(?:(?:\S*/)?(?:sh|bash|python[\d.]*|node) )?(?:\./)?(\S+)")


def read_change(repo: Repo, old: str, new: str, checks: Sequence[Check]) -> tuple[Edits, list[Weakening]]:
    changes = diff.changed(repo, old, new)
    paths = {path for change in changes for path in (change.path, change.old_path) if path}
    renamed = {change.old_path: change.path for change in changes if change.old_path}
    edits = Edits(renamed, _bodies(repo, old, paths), _bodies(repo, new, paths))

    parts = _configuration(repo, checks, paths)
    before, now = diff.read(repo, old, parts), diff.read(repo, new, parts)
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
    return edits, weakenings


def _moved_whole(old: str, new: str) -> bool:
    """Whether a file only went along with its folder."""
    return "/" in old and "/" in new and old.rpartition("/")[2] == new.rpartition("/")[2]


def _configuration(repo: Repo, checks: Sequence[Check], paths: set[str]) -> Mapping[str, Callable[[str], object]]:
    steps = [step for check in checks for step in (*shell.split(check.run), *shell.steps(check.run, repo.root))]
    commands = [" ".join(step) for step in steps]
    scripts = {match[1] for command in commands if (match := _SCRIPT.match(command))}
    parts: dict[str, Callable[[str], object]] = dict.fromkeys(paths & {SETTINGS_FILE, *scripts}, str.strip)
    for tool in TOOLS:
        if any(re.search(tool.command, command) for command in commands):
            for pattern, part in tool.configuration.items():
                parts |= {path: part for path in paths if fnmatch(path.rpartition("/")[2], pattern)}
    return parts


def _bodies(repo: Repo, tree: str, changed: set[str]) -> Callable[[str], str | None]:
    @cache
    def lines(path: str) -> list[str]:
        # A runner that starts in a subfolder names files from there.
        fitting = [path] if path in changed else [other for other in changed if other.endswith(f"/{path}")]
        return "".join(diff.read(repo, tree, fitting[:1]).values()).splitlines()

    def body(function: str) -> str | None:
        path, *names = function.split("::")
        return _body(lines(path), names)

    return body


def _body(lines: list[str], names: list[str]) -> str | None:
    """A test's text without its name or layout. Indentation marks its end in every language that is formatted."""
    for name in names:
        escaped = re.escape(name)
        opening = re.compile(rf"\b(?:def|class|fn|func) {escaped}\b|(?:\(|^)\s*['\"`]{escaped}['\"`]")
        start = next((number for number, line in enumerate(lines) if name in line and opening.search(line)), None)
        if start is None:
            return None
        lines = _block(lines, start)
    text = "\n".join(lines)
    return "".join((text.replace(names[-1], "") if names else text).split()) or None


def _block(lines: list[str], start: int) -> list[str]:
    depth = len(lines[start]) - len(lines[start].lstrip())

    def is_inside(line: str) -> bool:
        return not line[: depth + 1].strip() or line[depth:].startswith((")", "]", "}"))

    end = next((number for number in range(start + 1, len(lines)) if not is_inside(lines[number])), len(lines))
    for number in range(start - 1, -1, -1):
        if lines[number][depth:].startswith("@"):
            start = number
        elif not is_inside(lines[number]):
            break
    return lines[start:end]
