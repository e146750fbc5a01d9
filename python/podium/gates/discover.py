"""Find a project's checks. Hooks call this, so it only reads files."""

from __future__ import annotations

from functools import cache
from pathlib import Path

from podium.gates import shell
from podium.gates.tools import RUNNERS, TOOLS, recipes
from podium.gates.tools.tool import Runner
from podium.model.checks import Check
from podium.model.settings import Settings


def find_checks(root: Path, settings: Settings) -> tuple[Check, ...]:
    """The project's own targets, and each language's tools for what those do not run."""
    if settings.checks is not None:
        return settings.checks
    found = {check: tool in recipes.TOOLS for tool in TOOLS for check in tool.find(root)}
    own = [check for check, is_target in found.items() if is_target]

    @cache
    def steps(check: Check) -> set[tuple[str, ...]]:
        return {tuple(step) for step in shell.deep_steps(check.run, root) if step[0] not in ("echo", "export")}

    @cache
    def runners(check: Check) -> set[Runner]:
        return {runner for runner in RUNNERS if any(runner.runs(list(step)) for step in steps(check))}

    kept = list(found)
    # From the last, so that of two targets which do the same, the one with the usual name stays.
    for check in [*(check for check in found if check not in own), *reversed(own)]:
        others = [other for other in kept if other != check and (other in own or check in own)]
        # A build runs first and alone, so it stays even if the tests build again.
        others = [other for other in others if (other.kind == "build") == (check.kind == "build")]
        repeated = steps(check) <= {step for other in others for step in steps(other)}
        started = {runner for other in others for runner in runners(other)}
        replaced = check not in own and runners(check) and runners(check) <= started
        if others and (repeated or replaced):
            kept.remove(check)
    return tuple(kept)
