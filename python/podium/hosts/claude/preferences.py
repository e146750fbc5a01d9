"""The client's settings files. Managed settings and `--settings` are not among them."""

import json
import os
from fnmatch import fnmatchcase
from glob import escape
from pathlib import Path
from typing import Any


class Preferences:
    def __init__(self, project: Path) -> None:
        user = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")
        self.files: dict[Path, dict[str, Any]] = {}
        """The one that wins comes first."""
        self.broken: list[Path] = []
        local = project / ".claude"
        for path in dict.fromkeys([local / "settings.local.json", local / "settings.json", user / "settings.json"]):
            try:
                self.files[path] = dict(json.loads(path.read_bytes().strip() or "{}"))
            except (FileNotFoundError, NotADirectoryError):
                continue
            except (OSError, ValueError, TypeError):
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
    return fnmatchcase(command, "*".join(map(escape, pattern.split("*"))))
