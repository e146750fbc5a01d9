"""What a headless agent may do. The client applies the user's settings, and this adds only what a worktree needs."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from podium.hosts.claude import path_rules
from podium.hosts.claude.preferences import Preferences, settings_files
from podium.model.errors import UserError
from podium.model.events import WRITERS, Terms
from podium.model.places import launcher
from podium.model.text import line

REFUSAL = (
    "This run is unattended, and the user's permissions do not cover that call. It is no fault in the code, and a "
    "variation will be refused too. Do without it if you can. If you cannot, name the refused call in your report."
)


def rules(project: Path, allow: Sequence[str]) -> dict[str, list[str]]:
    """A worktree has only the committed settings, and a rule for a path in the project does not cover its copy."""
    found = {"allow": list(allow)}
    preferences, bases, of_paths = Preferences(project), settings_files(project), path_rules.restrictions(project)
    for decision in ("deny", "ask"):
        listed = preferences.all("permissions", decision).items()
        found[decision] = [
            _anchored(str(rule), bases[file]) for file, rules in listed if isinstance(rules, list) for rule in rules
        ]
        found[decision] += [f"{rule.tool}(./{rule.pattern})" for rule in of_paths if rule.decision == decision]
    return found


def _anchored(rule: str, base: Path) -> str:
    """One slash means the folder of the rule's own file."""
    return re.sub(r"^(Read|Edit)\(/(?!/)", lambda found: f"{found[1]}(/{base}/", rule)


def require_leave_to_check(project: Path, workflow: str, terms: Terms) -> None:
    """With no lead to make a Bash call, Podium starts checks itself, where the client's protections do not reach."""
    if workflow not in WRITERS or terms.unsandboxed_checks:
        return
    preferences = Preferences(project)
    path, is_sandboxed = preferences.get("sandbox", "enabled")
    decision, rule, source = preferences.rule_for(f"{launcher()} check --step") or ("", "", None)
    if is_sandboxed or decision in ("deny", "ask"):
        limit = f"{path} turns on the sandbox" if is_sandboxed else f"{source} has the {decision} rule {line(rule)}"
        raise UserError(
            f"{limit}, but a headless run starts the project's checks outside Claude Code. "
            "Add --unsandboxed-checks if you accept that, or run it in the client."
        )


def described(tool: str, input: dict[str, Any]) -> str:
    """A call, spelt like the rule that would allow it."""
    subject = next((input[name] for name in ("command", "file_path", "notebook_path", "url") if name in input), None)
    return f"{tool}({line(str(subject), 120)})" if subject else tool
