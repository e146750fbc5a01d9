"""The user's `deny` and `ask` rules that name a place in the project.

The client applies a relative rule, such as `Read(.env)`, in a worktree too, but not one that is anchored.
"""

import json
import os
import re
from fnmatch import fnmatchcase
from pathlib import Path

_ANCHORED = re.compile(r"(Read|Edit)\((//|~/|/)(.*?)/?\)")


def restriction(project: Path, path: Path, edits: bool) -> tuple[str, str] | None:
    """The decision that the rules give for this path of the project's, and the rule that gives it."""
    user = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")
    local = project / ".claude"
    files = {user / "settings.json": user, local / "settings.json": project, local / "settings.local.json": project}
    found = [(_permissions(file), anchor) for file, anchor in files.items()]
    for decision in ("deny", "ask"):
        for permissions, anchor in found:
            for rule in filter(None, map(_ANCHORED.fullmatch, permissions.get(decision, ()))):
                root = {"//": Path("/"), "~/": Path.home(), "/": anchor}[rule[2]]
                if (edits or rule[1] == "Read") and path.is_relative_to(root):
                    name, pattern = str(path.relative_to(root)), rule[3].replace("**/", "*")
                    if fnmatchcase(name, pattern) or fnmatchcase(name, f"{pattern}/*"):
                        return decision, rule[0]
    return None


def _permissions(file: Path) -> dict[str, list[str]]:
    try:
        return dict(json.loads(file.read_bytes()).get("permissions") or {})
    except (FileNotFoundError, ValueError):  # the client, too, passes over a file that it cannot parse
        return {}
