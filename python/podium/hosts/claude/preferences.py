"""The client's settings files. Managed settings and `--settings` are not among them.

The guard imports this module, so it stays light.
"""

import json
import os
import re
from pathlib import Path
from typing import Any


def settings_files(project: Path) -> dict[Path, Path]:
    """Each file, with the folder that `/` stands for in its rules. The one that wins comes last."""
    user, local = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude"), project / ".claude"
    return {user / "settings.json": user, local / "settings.json": project, local / "settings.local.json": project}


def read_settings(path: Path) -> dict[str, Any]:
    """Empty if there is no such file. Raises ValueError unless it holds a JSON object."""
    try:
        found = json.loads(path.read_bytes().strip() or "{}")
    except FileNotFoundError, NotADirectoryError:
        return {}
    if not isinstance(found, dict):
        raise ValueError(f"{path} does not hold a JSON object.")
    return found


class Preferences:
    def __init__(self, project: Path) -> None:
        self.files: dict[Path, dict[str, Any]] = {}
        """The one that wins comes first."""
        self.broken: list[Path] = []
        for path in reversed(settings_files(project)):
            try:
                self.files[path] = read_settings(path)
            except OSError, ValueError:
                self.broken.append(path)

    def all(self, *keys: str) -> dict[Path, Any]:
        found: dict[Path, Any] = self.files
        for key in keys:
            found = {path: value[key] for path, value in found.items() if isinstance(value, dict) and key in value}
        return found

    def get(self, *keys: str) -> tuple[Path | None, Any]:
        """The value that holds, and the file that sets it."""
        return next(iter(self.all(*keys).items()), (None, None))

    def rule_for(self, command: str) -> tuple[str, str, Path] | None:
        """The decision, the rule and its file, for a Bash command."""
        for decision in ("deny", "ask", "allow"):
            for path, rules in self.all("permissions", decision).items():
                for rule in map(str, rules if isinstance(rules, list) else ()):
                    if _covers(rule, command):
                        return decision, rule, path
        return None


def _covers(rule: str, command: str) -> bool:
    if not (rule.startswith("Bash(") and rule.endswith(")")):
        return rule == "Bash"
    pattern = rule[5:-1]
    pattern = f"{pattern[:-2]} *" if pattern.endswith(":*") else pattern
    return bool(re.fullmatch(".*".join(map(re.escape, pattern.split("*"))), command, re.DOTALL))
