"""The checks that a `package.json` declares or implies."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import Any

from podium.gates.shell import Step, npm_scripts, steps, text_of
from podium.gates.tools.node.preload import calling, variables
from podium.gates.tools.tool import Runner, Tool
from podium.model.checks import Check, Kind

_LOCKS = {"pnpm": ("pnpm-lock.yaml",), "yarn": ("yarn.lock",), "bun": ("bun.lock", "bun.lockb"), "npm": ()}
_SCRIPTS: dict[Kind, tuple[str, ...]] = {
    "build": ("build",),
    "tests": ("test", "test:unit"),
    "types": ("typecheck", "type-check", "check-types", "check:types", "test:types"),
    "lint": ("lint:check", "lint"),
}
_EMBEDDED = ("jest", "mocha", "ava", "c8", "nyc", "eslintConfig", "eslintIgnore", "workspaces")
_FRAMEWORKS = ("vue", "svelte", "astro")
_IDLE = {"echo", "exit", "true", ":"}
_UNFIT = {"--fix", "--write", "--apply", "--updateSnapshot", "--update-snapshots", "--test-update-snapshots", "--watch"}
# The preload takes such options away from these.
_TAMED = calling("jest|vitest|_?mocha|eslint|tsc")


def _find(root: Path) -> list[Check]:
    package = text_of(root / "package.json")
    scripts, manager = npm_scripts(package), _manager(root, package)
    checks = []
    for kind, names in _SCRIPTS.items():
        usable = [name for name in names if scripts.get(name) and _only_checks(steps(f"npm run {name}", root))]
        # `bun test` is bun's own runner, not the script.
        for name in usable[:1]:
            run = f"{manager} test" if name == "test" and manager != "bun" else f"{manager} run {name}"
            checks.append(Check(name, run, kind))
    return checks + _implied(root, checks) if package else []


def _manager(root: Path, package: str) -> str:
    declared = str(_fields(package).get("packageManager")).partition("@")[0]
    locked = (name for name, locks in _LOCKS.items() if any((root / lock).exists() for lock in locks))
    return declared if declared in _LOCKS else next(locked, "npm")


def _only_checks(found: list[Step]) -> bool:
    return any(step[0] not in _IDLE for step in found) and not any(map(_is_unfit, found))


def _is_unfit(step: Step) -> bool:
    """Whether it rewrites files or never ends."""
    command = " ".join(step)
    rewrites = not _UNFIT.isdisjoint(step) or re.search(r"\b(?:prettier (?:\S+ )*-w|bun test (?:\S+ )*-u)\b", command)
    return bool(rewrites) and not re.search(_TAMED, command)


def _implied(root: Path, declared: list[Check]) -> list[Check]:
    """The tools that are installed and have settings, where no script does their job."""
    project = text_of(root / "tsconfig.json")
    # Projects with references can only be checked by building them, and tsc cannot read components.
    plain = (
        project and '"references"' not in project and not any((root / "node_modules" / n).exists() for n in _FRAMEWORKS)
    )
    linted = any(root.glob("eslint.config.*")) or any(root.glob(".eslintrc*"))
    candidates = [
        (plain, Check("tsc", "node_modules/.bin/tsc --noEmit", "types")),
        (linted, Check("eslint", "node_modules/.bin/eslint .", "lint")),
    ]
    commands = [" ".join(step) for check in declared for step in steps(check.run, root)]
    return [
        check
        for configured, check in candidates
        if configured
        and (root / "node_modules/.bin" / check.name).exists()
        and check.kind not in (other.kind for other in declared)
        and not any(re.search(calling(check.name), command) for command in commands)
    ]


def _fields(package: str) -> dict[str, Any]:
    try:
        return dict(json.loads(package).items())
    except (ValueError, AttributeError):
        return {}


def _deciding(package: str) -> object:
    """The scripts that check, those that they name, and the settings of tools."""
    scripts = npm_scripts(package)
    wanted = [name for name in scripts if re.search("test|lint|type|check|build", name)]
    for name in wanted:
        words = re.findall(r"[\w:.-]+", scripts[name])
        wanted += [other for other in scripts if other in words and other not in wanted]
    settings = {key: part for key, part in _fields(package).items() if key in _EMBEDDED}
    return sorted((name, scripts[name]) for name in wanted), settings


PACKAGE = Tool(
    find=_find,
    # The other kinds of check get these variables from their runners.
    runner=Runner(r"^(?:npm|pnpm|yarn|bun) ", lambda launch: None, "build", variables),
    configuration={"package.json": _deciding, ".npmrc": str.strip},
)
