"""Find a project's checks. Hooks call this, so it only reads files."""

from __future__ import annotations

from pathlib import Path

from podium.gates.tools import TOOLS
from podium.model.checks import Check
from podium.model.settings import Settings


def find_checks(root: Path, settings: Settings) -> tuple[Check, ...]:
    if settings.checks is not None:
        return settings.checks
    return tuple(check for tool in TOOLS for check in tool.find(root))
