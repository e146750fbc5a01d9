"""The user's `deny` and `ask` rules for the project's files. The client applies few of them to a worktree's copies."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from podium.hosts.claude.preferences import read_settings, settings_files

_RULE = re.compile(r"(?P<tool>Read|Edit)\((?P<anchor>//|~/|/|\./|)(?P<pattern>.+?)/?\)")


class Rule(NamedTuple):
    text: str
    decision: str
    tool: str
    pattern: str
    """From the project's root."""

    def covers(self, name: Path, edits: bool) -> bool:
        """It errs towards yes, since `*` crosses folders here."""
        patterns = (self.pattern.replace("**/", "*") + end for end in ("", "/*"))
        return (edits or self.tool == "Read") and any(fnmatchcase(str(name), pattern) for pattern in patterns)


def restrictions(project: Path) -> list[Rule]:
    """Those that deny come first."""
    rules = [rule for file, base in settings_files(project).items() for rule in _rules(file, base, project)]
    return sorted(rules, key=lambda rule: rule.decision != "deny")


def _rules(file: Path, base: Path, project: Path) -> Iterator[Rule]:
    try:
        permissions = read_settings(file).get("permissions") or {}
    except ValueError:  # the client, too, passes over a file that it cannot parse
        return
    for decision in ("deny", "ask"):
        for found in filter(None, map(_RULE.fullmatch, permissions.get(decision, ()))):
            anywhere = project if "/" in found["pattern"] else project / "**"
            path = {"//": Path("/"), "~/": Path.home(), "/": base}.get(found["anchor"], anywhere) / found["pattern"]
            if found["pattern"].startswith("**/") and project.is_relative_to(path.parents[found["pattern"].count("/")]):
                yield Rule(found[0], decision, found["tool"], found["pattern"])
            elif path.is_relative_to(project):
                yield Rule(found[0], decision, found["tool"], str(path.relative_to(project)))
