"""See what a shell command would run, by reading alone."""

from __future__ import annotations

import json
import re
import shlex
from pathlib import Path

Step = list[str]

_NPM = re.compile(r"(?:npm|pnpm|yarn|bun(?= run ))(?: -s| --silent)? (?:run |run-script )?([\w:.-]+)(?: -s| --silent)?(?: -- .*)?")
_MAKE = re.compile(r"make(?: -s)? ([\w.-]+)")
_DEPTH = 5


def text_of(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError:
        return ""


def npm_scripts(package: str) -> dict[str, str]:
    try:
        return {name: script for name, script in json.loads(package)["scripts"].items() if isinstance(script, str)}
    except (ValueError, LookupError, TypeError, AttributeError):
        return {}


def split(command: str) -> list[Step]:
    """The simple commands in `command`, each as its words."""
    lexer = shlex.shlex(command.replace("\\\n", " "), posix=True, punctuation_chars=";&|\n")
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t", True, ""
    found: list[Step] = [[]]
    try:
        for word in lexer:
            if word and not word.strip(";&|\n"):
                found.append([])
            else:
                found[-1].append(word)
    except ValueError:
        return [[command]]
    return [step for step in found if step]


def steps(command: str, root: Path, depth: int = _DEPTH) -> list[Step]:
    """Like `split`, with npm scripts and plain Make targets replaced by what they run."""
    found: list[Step] = []
    for step in split(re.sub(r"\d?>&\d", "", command)):
        if step[0] == "cd" and len(step) == 2:
            root = root / step[1]
        inner = _definition(" ".join(step), root) if depth else []
        found += [part for line in inner for part in steps(line, root, depth - 1)] or [step]
    return found


def _definition(step: str, root: Path) -> list[str]:
    if match := _NPM.fullmatch(step):
        scripts = npm_scripts(text_of(root / "package.json"))
        return [scripts[name] for name in (f"pre{match[1]}", match[1], f"post{match[1]}") if name in scripts]
    if match := _MAKE.fullmatch(step):
        makefile = text_of(root / "Makefile").replace("\\\n", " ")
        if rule := re.search(rf"(?m)^{re.escape(match[1])}:([^=\n]*)\n?((?:\t.*\n?|#.*\n|\n)*)", makefile):
            needs = [f"make {target}" for target in rule[1].partition("#")[0].split()]
            return needs + [line.lstrip("\t@+") for line in rule[2].splitlines() if line.startswith("\t")]
    return []
