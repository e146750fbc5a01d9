"""Read from git what a change did to tests and to the checks' configuration."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from fnmatch import fnmatch
from functools import partial
from pathlib import Path

from podium.gates import shell
from podium.gates.compare import Edits
from podium.gates.makefiles import DEFAULT_GOAL, words_in
from podium.gates.output import digest
from podium.gates.tools import TOOLS
from podium.gates.weakenings.languages import language_of
from podium.gates.weakenings.revision import Revision
from podium.git import diff
from podium.git.names import is_generated
from podium.git.repo import Repo
from podium.model.checks import Check, Weakening
from podium.model.settings import SETTINGS_FILE


def read_change(
    repo: Repo, old: str, new: str, checks: Sequence[Check], suites: Collection[str] = ()
) -> tuple[Edits, list[Weakening]]:
    """`suites` are the files whose tests were reported one by one, and so need no watching as scripts."""
    changes = diff.changed(repo, old, new)
    paths = {path for change in changes for path in (change.path, change.old_path) if path}
    renamed = {change.old_path: change.path for change in changes if change.old_path}
    parts = _configuration(repo, checks, paths, suites)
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


def _configuration(
    repo: Repo, checks: Sequence[Check], paths: set[str], suites: Collection[str]
) -> Mapping[str, Callable[[str], object]]:
    root = repo.root
    commands = [" ".join(step) for check in checks for step in shell.deep_steps(check.run, root, callers=True)]
    scripts = {path for check in checks for path in shell.programs(shell.steps(check.run, root)) if path not in suites}
    parts: dict[str, Callable[[str], object]] = dict.fromkeys(paths & {SETTINGS_FILE, *scripts}, str.strip)
    for tool in TOOLS:
        if any(re.search(tool.command, command) for command in commands):
            for pattern, part in tool.configuration.items():
                for path in _named(paths, pattern):
                    parts[path] = _both(parts[path], part) if path in parts else part
            for pattern, in_use in tool.definitions.items():
                for path in _named(paths, pattern):
                    part = partial(in_use, _words(commands, root, path))
                    parts[path] = _both(parts[path], part) if path in parts else part
    return parts


def _named(paths: set[str], pattern: str) -> list[str]:
    return [path for path in paths if fnmatch(path.rpartition("/")[2], pattern)]


def _words(commands: Sequence[str], root: Path, path: str) -> set[str]:
    """What may name a script, a rule or a variable in the file at `path`. Rules can be spread over several files."""
    text = "\n".join(commands)
    if path.endswith("package.json"):
        # These build what a package needs before they test it.
        return shell.script_names(text) | ({"build"} if re.search(r"\b(?:turbo|nx|lerna)\b", text) else set())
    beside = [name for program in shell.RULE_FILES for name in shell.rule_files(program, root) if name != path]
    words = words_in("\n".join([text, path, *(shell.text_of(root / name) for name in beside)]))
    is_bare = re.search(r"(?m)(?:^| )(?:make|just)(?: -[Cfj] \S+| -\S+| \w+=\S*)*$", text)
    return words | {DEFAULT_GOAL} if is_bare else words


def _both(first: Callable[[str], object], second: Callable[[str], object]) -> Callable[[str], object]:
    """Several tools can keep their settings in one file."""
    return lambda text: (first(text), second(text))
