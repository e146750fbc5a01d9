"""Make and just."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec.structs import replace

from podium.gates import makefiles, shell
from podium.gates.makefiles import Rules
from podium.gates.tools import unfit
from podium.gates.tools.python.interpreter import local_environment
from podium.gates.tools.tool import Tool
from podium.model.checks import Check, Kind

_TARGETS: tuple[tuple[tuple[str, ...], Kind], ...] = (
    (("build",), "build"),
    (("test", "tests"), "tests"),
    (("typecheck", "type-check"), "types"),
    (("lint",), "lint"),
    (("check",), "tests"),
)
_KINDS: dict[Kind, re.Pattern[str]] = {
    "types": re.compile(r"\b(?:type-?check|mypy|pyright|tsc|cargo check)\b"),
    "lint": re.compile(
        r"lint\b|\b(?:vet|clippy|ruff|flake8|\w*fmt|format|black|isort|prettier|(?:static|shell)check)\b"
    ),
}
# It only makes a file of the target's name.
_COMPILES = re.compile(r" -o (?:\./)?(?:tests?|check)(?: |$)")


def _finder(program: str) -> Callable[[Path], list[Check]]:
    def find(root: Path) -> list[Check]:
        rules = shell.rules_of(program, root)
        found: list[Check] = []
        for names, kind in _TARGETS:
            for name in [name for name in names if name in rules.targets][:1]:
                found += _checks(program, name, kind, rules, root)
        found = [_vetted(check, root) for check in found if _works(check, program, root)]
        return [check for check in found if not check.withheld or _is_suite(check, root)]

    return find


def _checks(program: str, target: str, kind: Kind, rules: Rules, root: Path) -> list[Check]:
    """A linter that fails would keep the tests after it from running, so it becomes a check of its own."""
    rule = rules.targets[target]

    def command(name: str, without: Sequence[str] = ()) -> str:
        if program == "just":
            return f"just --no-deps {name}" if without else f"just {name}"
        words = " ".join([*(f"-o {need}" for need in without), name])
        # Make takes a file or folder of a target's name for its finished work.
        hidden = [one for one in rules.reached(name, set(without)) if _is_hidden(one, rules, root)]
        if hidden:
            return f"echo .PHONY: {' '.join(hidden)} | make -f {shell.rules_file('make', root)} -f - {words}"
        return f"make {words}"

    def checks(name: str, run: str, kind: Kind) -> list[Check]:
        return [Check(f"{program} {name}", run, kind)]

    if not rule.unattended:
        withheld = unfit.withholding("it needs an argument or a confirmation")
        return [Check(f"{program} {target}", command(target), kind, withheld=withheld)]
    if kind != "tests":
        return checks(target, command(target), kind)
    read = shell.reader()
    kinds = {need: _kind(f"{program} {need}", root, read) for need in rule.needs if need in rules.targets}
    linters = {need: found for need, found in kinds.items() if found and found != "tests"}
    rest = [need for need in rule.needs if need not in linters]
    apart = [check for need, found in linters.items() for check in checks(need, command(need), found)]
    if not rule.lines and not rule.after and len(rest) <= 1:
        if linters:
            return apart + [
                check for need in rest if need in kinds for check in _checks(program, need, kind, rules, root)
            ]
    elif rules.plain and not rest and not rule.after:
        lines = [
            (line, found) for line in rule.lines if (found := _kind(line, root, read)) and not re.search(r"\$|{{", line)
        ]
        if len(lines) == len(rule.lines) > 1 and [found for _, found in lines].count("tests") == 1:
            return apart + [Check(f"{program} {target} ({n})", *line) for n, line in enumerate(lines, 1)]
    if program == "just" and linters and (rest or rule.after):
        # It can leave out all the other recipes, but not some of them.
        run = " && ".join([*map(command, rest), command(target, rule.needs), *map(command, rule.after)])
    else:
        run = command(target, list(linters))
    return apart + checks(target, run, (target == "check" and _kind(run, root)) or kind)


def _is_hidden(target: str, rules: Rules, root: Path) -> bool:
    ours = any(target in names for names, _ in _TARGETS) or unfit.TESTING.fullmatch(target)
    return bool(ours) and target in rules.targets and target not in rules.phony and (root / target).exists()


def _kind(command: str, root: Path, read: shell.Reader | None = None) -> Kind | None:
    """What a command is for, by its own words and those of its steps. None if any step is for something unknown."""
    steps = [step for step in shell.steps(command, root, read=read) if step[0] not in ("cd", "echo")]
    # `test` is also the shell's comparison, and a linter's arguments often name the folder of the tests.
    kinds = [word_kind(" ".join(step[step[0] == "test" :])) for step in steps]
    named = word_kind(command) if re.fullmatch(r"(?:make|just) [\w-]+", command) else None
    if "tests" in kinds and named in (None, "tests"):
        return "tests"
    return named or (kinds[0] if kinds and all(kinds) else None)


def word_kind(step: str) -> Kind | None:
    words = re.sub(r" -\S+", "", f" {step}")
    patterns: dict[Kind, re.Pattern[str]] = {**_KINDS, "tests": unfit.TESTING}
    found = [(match.start(), kind) for kind, pattern in patterns.items() if (match := pattern.search(words))]
    return min(found)[1] if found else None


def _works(check: Check, program: str, root: Path) -> bool:
    steps = shell.steps(check.run, root)
    idle = ("echo", "mkdir", "true", ":", "exit", "false")
    works = any(step[0] not in idle and step not in shell.split(check.run) for step in steps)
    is_line = program not in check.run.split()
    return (works or is_line) and not any(_COMPILES.search(" ".join(step)) for step in steps)


def _vetted(check: Check, root: Path) -> Check:
    steps = shell.deep_steps(check.run, root)
    withheld = check.withheld or unfit.objection(steps)
    if local_environment(root):
        # Or a `uv run`, however deep in the target, would install into it.
        return replace(check, run=f"export UV_NO_SYNC=1 && {check.run}", withheld=withheld)
    if not withheld and ["uv", "run"] in (step[:2] for step in shell.steps(check.run, root)):
        withheld = unfit.withholding("`uv run` would make an environment")
    return replace(check, withheld=withheld)


def _is_suite(check: Check, root: Path) -> bool:
    """A target named `check` is taken for tests while it can be run, but need not be missed as such."""
    return check.kind == "tests" and (check.name.split()[1] != "check" or _kind(check.run, root) == "tests")


MAKE = Tool(
    find=_finder("make"),
    command=r"(?:^| )make\b",
    definitions=dict.fromkeys((*shell.RULE_FILES["make"], "*.mk"), makefiles.in_use),
)
JUST = Tool(
    find=_finder("just"),
    command=r"(?:^| )just\b",
    definitions=dict.fromkeys((*shell.RULE_FILES["just"], "*.just"), makefiles.in_use),
)
TOOLS = (MAKE, JUST)
