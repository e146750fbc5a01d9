"""Read the rules of a Makefile or a justfile, as far as that can be done without running anything. Pure."""

import re
from collections import ChainMap, defaultdict
from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache

from msgspec import Struct

Given = tuple[tuple[str, str], ...]
"""The variables that a command line sets."""

DEFAULT_GOAL = ""
"""Among the words that lead to rules, it stands for the first rule."""

_DEPTH = 8
_OWN_VARIABLE = re.compile(r"(?!export )(?:define +([\w-]+)|(\w[\w.-]*)\s*[:?+]*=)")
# Make reads these variables itself, hands them on because the environment has them, or acts as it sets them.
_ACTS_UNNAMED = re.compile(
    r"^(?:define +)?(?:SHELL|\w*PATH|\w*FLAGS|MAKE\w*|CC|CXX|CI|HOME|(?:PYTEST|PYTHON|NODE|GO|CARGO|RUST)\w+)\b"
    r"|\$[({]eval |:=.*\$[({]shell "
)
_MAKE_VARIABLE = re.compile(r"(?:(?:export|override) +)*([\w.-]+)\s*([:?+]*)=\s*(.*)")
_MAKE_RULE = re.compile(r"([^\s:=#][^:=#]*)::?([^=;#]*)(?:;(.*)|#.*)?")
_NOT_PLAIN_MAKE = re.compile(
    r"(?m)\bexport\b|^[ \t]*(?:ifn?(?:eq|def)|\.ONESHELL|SHELL|PATH|\.SHELLFLAGS)\b"
    r"|^[^\s:=#][^:=#\n]*:[^=;#\n]*\w *[:?+]*="  # A variable of one target's.
)
_JUST_VARIABLE = re.compile(r"""(?m)^(?:export +)?([\w-]+)\s*:=\s*(["'])(.*)\2\s*$""")
_JUST_PARAMETER = re.compile(r"""([*+]?)\$?([\w-]+)(?:=("[^"]*"|'[^']*'|\([^)]*\)|[^\s:]+))?""")
_JUST_RULE = re.compile(r"""@?([\w-]++)((?:"[^"]*"|'[^']*'|[^:"'])*):(?!=)([^#]*).*""")


class Rule(Struct):
    needs: list[str] = []
    lines: list[str] = []
    after: list[str] = []
    """The rules that just runs once this one has passed."""
    unattended: bool = True
    """False if it wants an argument or a confirmation."""


class Rules(Struct, frozen=True):
    targets: Mapping[str, Rule]
    phony: Collection[str]
    plain: bool
    """Whether a line does the same when it is given to a shell by itself."""

    def reached(self, target: str, seen: set[str]) -> Iterator[str]:
        """The names that are made, with a rule or without, in their order. `seen` holds those that are done."""
        todo = [(target, False)]
        while todo:
            name, is_ready = todo.pop()
            if is_ready:
                yield name
            elif name not in seen:
                seen.add(name)
                rule = self.targets.get(name, Rule())
                todo += reversed([*((n, False) for n in rule.needs), (name, True), *((n, False) for n in rule.after)])


@lru_cache(maxsize=16)
def of_make(text: str, given: Given) -> Rules:
    """Both branches of a conditional count, and a function's call stays as it is written."""
    text = re.sub(r"(?ms)^define .*?(?:^ *endef|\Z)", "", re.sub(r"\\\n\s*", " ", text))
    variables = {"MAKE": "make"}
    known = ChainMap(dict(given), variables)

    def expand(text: str, target: str = "") -> str:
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
    return Rules(targets, targets.get(".PHONY", Rule()).needs, not _NOT_PLAIN_MAKE.search(text))


@lru_cache(maxsize=16)
def of_just(text: str, given: Given) -> Rules:
    text = re.sub(r"\\\n\s*", " ", text)
    variables = {name: value for name, _, value in _JUST_VARIABLE.findall(text)} | dict(given)

    def expand(text: str, defaults: dict[str, str]) -> str:
        known = ChainMap(defaults, variables)
        return re.sub(r"{{\s*([\w-]+)\s*}}", lambda found: known.get(found[1], found[0]), text)

    targets: dict[str, Rule] = {}
    for attributes, head, body in re.findall(r"(?m)^((?:\[.*\n)*)([@\w].*)\n?((?:[ \t].*\n?|\n)*)", text):
        if (found := _JUST_RULE.fullmatch(head)) and not re.fullmatch(r"\[windows\]\s*", attributes):
            parameters = _JUST_PARAMETER.findall(found[2])
            defaults = {name: value.strip("'\"") for many, name, value in parameters if value or many == "*"}
            lines = _commands(expand(body, defaults).splitlines())
            needs, _, after = re.sub(r"\(\s*([\w-]+)[^)]*\)", r"\1", found[3]).partition("&&")
            unattended = "confirm" not in attributes and all(value or many == "*" for many, _, value in parameters)
            targets[found[1]] = Rule(needs.split(), lines, after.split(), unattended)
    for alias, name in re.findall(r"(?m)^alias +([\w-]+)\s*:=\s*([\w-]+)", text):
        targets[alias] = Rule([name])
    return Rules(targets, targets, not re.search(r"(?m)^(?:export |set |\[|[ \t]+#!)|\$", text))


def in_use(words: set[str], text: str) -> list[str]:
    """The lines of either kind of file, less the rules and variables to which `words` do not lead.

    Any mention counts, and so does the start of a name, from which a function could build it.
    """
    blocks = _blocks(re.sub(r"\\\n\s*", " ", text))
    exports_all = re.search(r"(?m)^(?:export\s*$|set export|\.EXPORT_ALL_VARIABLES)", text)
    waiting = {block for block in blocks if block.names and (block.is_rule or not exports_all)}
    if DEFAULT_GOAL in words:
        waiting -= {next((block for block in blocks if block.is_rule), None)}
    led_to = defaultdict(list)
    for block in waiting:
        for name in block.names:
            for word in (name, *(name[: joint.end()] for joint in re.finditer(r"(?<=.)[-_.]", name))):
                led_to[word].append(block)
    todo = [*words, *(word for block in blocks if block not in waiting for word in block.mentions)]
    while todo:
        for block in waiting.intersection(led_to.pop(todo.pop(), ())):
            waiting.remove(block)
            todo += block.mentions
    kept = [block for block in blocks if block not in waiting]
    phony = {word for block in kept if block.is_list for word in words_in(block.lines[0])}
    defined = {name for block in kept for name in block.names}
    return [*(line for block in kept if not block.is_list for line in block.lines), *sorted(phony & defined)]


def words_in(text: str) -> set[str]:
    return set(re.findall(r"[\w.-]+", text))


class _Block(Struct, eq=False):
    names: list[str]
    """What it defines. Without any, it always counts."""
    lines: list[str]
    is_rule: bool = False

    @property
    def is_list(self) -> bool:
        return self.lines[0].startswith(".PHONY")

    @property
    def mentions(self) -> set[str]:
        return set() if self.is_list else words_in(" ".join(self.lines))


def _blocks(text: str) -> list[_Block]:
    blocks: list[_Block] = []
    for whole in re.findall(r"(?m)^(?:\[.*\n)*(?:define (?s:.*?)^endef|.+)", text):
        head, line = whole.rpartition("\n")[2] if whole[0] == "[" else whole, whole.rstrip()
        if not line.strip() or line.startswith("#"):
            continue
        variable, rule = _OWN_VARIABLE.match(head), _MAKE_RULE.fullmatch(head) or _JUST_RULE.fullmatch(head)
        if line[0] in " \t" and blocks and blocks[-1].is_rule and not _MAKE_VARIABLE.match(line.lstrip(" ")):
            blocks[-1].lines.append(line)
        elif variable:
            blocks.append(_Block([] if _ACTS_UNNAMED.search(line) else [variable[1] or variable[2]], [line]))
        elif rule and not _MAKE_VARIABLE.match(head) and not re.match(r"(?:if|else|-?include|import|set|mod) ", head):
            names = rule[1].lstrip("@").split()
            blocks.append(_Block([] if re.search(r"[%$/]|^\.", rule[1]) else names, [line], is_rule=head[0] != "."))
        else:
            blocks.append(_Block([], [line]))
    return blocks


def _commands(lines: list[str]) -> list[str]:
    """Without comments and announcements, which cannot fail and would hide which step is the last."""
    commands = []
    for line in lines:
        command = line.lstrip(" \t@+-").rstrip()
        if command and not re.fullmatch(r"#.*|(?:echo|printf)(?: [^;&|>`]*)?", command):
            commands.append(f"{command} || true" if "-" in line[: line.index(command)] else command)
    return commands
