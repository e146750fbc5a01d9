"""Read the rules of a Makefile or a justfile, as far as that can be done without running anything. Pure."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache

Given = tuple[tuple[str, str], ...]
"""The variables that a command line sets."""

_DEPTH = 8
_MAKE_VARIABLE = re.compile(r"(?:(?:export|override) +)*([\w.-]+)\s*([:?+]*)=\s*(.*)")
_MAKE_RULE = re.compile(r"([^\s:=#][^:=#]*)::?([^=;#]*)(?:;(.*)|#.*)?")
_JUST_VARIABLE = re.compile(r"""(?m)^(?:export +)?([\w-]+)\s*:=\s*(["'])(.*)\2\s*$""")
_JUST_PARAMETER = re.compile(r"""([*+]?)\$?([\w-]+)(?:=("[^"]*"|'[^']*'|\([^)]*\)|[^\s:]+))?""")
_JUST_RULE = re.compile(r"""@?([\w-]+)((?:"[^"]*"|'[^']*'|[^:"'])*):(?!=)([^#]*).*""")


@dataclass
class Rule:
    needs: list[str] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    after: list[str] = field(default_factory=list)
    """The rules that just runs once this one has passed."""
    unattended: bool = True
    """False if it wants an argument or a confirmation."""


@dataclass(frozen=True)
class Rules:
    targets: Mapping[str, Rule]
    phony: Collection[str]
    plain: bool
    """Whether a line does the same when it is given to a shell by itself."""

    def reached(self, target: str, seen: set[str]) -> Iterator[str]:
        """The targets that run, in their order. None in `seen` does, and each that does is added to it."""
        if target not in seen and (rule := self.targets.get(target)):
            seen.add(target)
            yield from (name for need in rule.needs for name in self.reached(need, seen))
            yield target
            yield from (name for need in rule.after for name in self.reached(need, seen))


@lru_cache(maxsize=16)
def of_make(text: str, given: Given) -> Rules:
    """Both branches of a conditional count, and a function's call stays as it is written."""
    text = re.sub(r"(?ms)^define .*?^endef", "", re.sub(r"\\\n\s*", " ", text))
    variables = {"MAKE": "make"}

    def expand(text: str, target: str = "") -> str:
        known = variables | dict(given)
        for _ in range(_DEPTH):
            text = re.sub(r"\$\$|\$[({]([\w.-]+)[)}]", lambda found: known.get(found[1], found[0]), text[:10_000])
        return re.sub(r"\$[$@]", lambda found: "$" if found[0] == "$$" else target, text)

    targets: dict[str, Rule] = {}
    current: list[Rule] = []
    for line in text.splitlines():
        if line.startswith("\t") and current:
            for rule in current:
                rule.lines.append(line)
        elif found := _MAKE_VARIABLE.fullmatch(line.partition("#")[0].strip()):
            name, how, value = found.groups()
            earlier = variables.get(name)
            variables[name] = f"{earlier or ''} {value}" if how == "+" else earlier if how == "?" and earlier else value
        elif found := _MAKE_RULE.fullmatch(line):
            current = [targets.setdefault(name, Rule()) for name in expand(found[1]).split()]
            for rule in current:
                rule.needs += expand(found[2]).replace("|", " ").split()
                rule.lines += filter(None, [found[3]])
    for name, rule in targets.items():
        rule.lines = _commands([expand(line, name) for line in rule.lines])
    special = re.search(r"(?m)\bexport\b|^\s*(?:ifn?(?:eq|def)|\.ONESHELL|SHELL|PATH|\.SHELLFLAGS)\b", text)
    return Rules(targets, targets.get(".PHONY", Rule()).needs, not special)


@lru_cache(maxsize=16)
def of_just(text: str, given: Given) -> Rules:
    text = re.sub(r"\\\n\s*", " ", text)
    variables = {name: value for name, _, value in _JUST_VARIABLE.findall(text)} | dict(given)
    targets: dict[str, Rule] = {}
    for attributes, head, body in re.findall(r"(?m)^((?:\[.*\n)*)([@\w].*)\n?((?:[ \t].*\n?|\n)*)", text):
        if (found := _JUST_RULE.fullmatch(head)) and not re.fullmatch(r"\[windows\]\s*", attributes):
            parameters = _JUST_PARAMETER.findall(found[2])
            known = variables | {name: value.strip("'\"") for many, name, value in parameters if value or many == "*"}
            for name, value in known.items():
                body = re.sub(rf"{{{{\s*{name}\s*}}}}", value.replace("\\", r"\\"), body)
            needs, _, after = re.sub(r"\(\s*([\w-]+)[^)]*\)", r"\1", found[3]).partition("&&")
            unattended = "confirm" not in attributes and all(value or many == "*" for many, _, value in parameters)
            targets[found[1]] = Rule(needs.split(), _commands(body.splitlines()), after.split(), unattended)
    for alias, name in re.findall(r"(?m)^alias +([\w-]+)\s*:=\s*([\w-]+)", text):
        targets[alias] = Rule([name])
    return Rules(targets, targets, not re.search(r"(?m)^(?:export |set |\[|\s+#!)|\$", text))


def _commands(lines: list[str]) -> list[str]:
    """Without comments and announcements, which cannot fail and would hide which step is the last."""
    commands = []
    for line in lines:
        command = line.lstrip(" \t@+-").rstrip()
        if command and not re.fullmatch(r"#.*|(?:echo|printf)(?: [^;&|>`]*)?", command):
            commands.append(f"{command} || true" if "-" in line[: line.index(command)] else command)
    return commands
