"""The steps that Podium does not start of its own accord."""

import re
from collections.abc import Iterable

from podium.gates.shell import Step
from podium.gates.tools.node.preload import calling
from podium.model.settings import SETTINGS_FILE

REWRITES = "rewrites files"
_FAULTS = {
    "installs or publishes": re.compile(
        r"\b(?:(?:pip3?|pipx|go|cargo|npm|pnpm|yarn|bun|poetry|pdm|pipenv|bundle|gem|apt|apt-get|brew) (?:-\S+ )*"
        r"(?:install|i|ci|add|get|update|publish)|uv (?:sync|lock|venv)|(?<= -)m (?:venv|build)"
        r"|virtualenv|uvx|[tn]ox|hatch|rustup \w+ (?:add|install)|pre-commit"
        r"|sudo|docker (?:build|buildx|push)|git (?:push|commit|add|checkout|clean|reset|stash))(?: |$)"
    ),
    "never ends": re.compile(r"(?:\bcargo watch| --watch(?:All)?)(?: |$)"),
    REWRITES: re.compile(
        r" --(?:fix|write|apply|in-place|updateSnapshot|(?:test-)?update-snapshots)(?: |$)"
        r"|\b(?:go fmt|cargo fix|sed -i(?!.* (?:\./)?(?:dist|build|out)/))|\bgo mod (?:tidy|vendor)(?! -diff)"
        r"|\b(?:gofmt|gofumpt|goimports|shfmt|prettier) (?:\S+ )*-\w?w\b|\bclang-format (?:\S+ )*-i\b"
        r"|\bbun test (?:\S+ )*-u\b"
        r"|(?:^|[ /])(?:cargo (?:\+\S+ )?fmt|rustfmt|ruff format|black|isort)(?= |$)(?!.* (?:--check|--diff|-c\b))"
    ),
}
# The preload takes such options away from these.
_TAMED = calling("jest|vitest|_?mocha|eslint|tsc")
TESTING = re.compile(r"(?:^|[ /_-])(?:(?:py|unit|vi|nex|c)?tests?|jest|mocha|r?spec|prove|bats|tox)(?:$|[ :._-])")


def fault(step: Step) -> str | None:
    command = " ".join(step)
    found = next((name for name, pattern in _FAULTS.items() if pattern.search(command)), None)
    return None if found and re.search(_TAMED, command) else found


def objection(steps: Iterable[Step]) -> str:
    """A value for `Check.withheld`."""
    return next((withholding(f"`{' '.join(step)}` {found}") for step in steps if (found := fault(step))), "")


def withholding(reason: str) -> str:
    return f"not run, since {reason}. Change that, or name the commands to run under `checks` in {SETTINGS_FILE}"
