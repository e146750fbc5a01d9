"""See what a shell command would run, by reading alone."""

import json
import os
import re
import shlex
from collections.abc import Callable
from functools import cache
from pathlib import Path

from podium.gates import makefiles

Step = list[str]
Reader = Callable[[str, Path, str | None, makefiles.Given], makefiles.Rules]

_NPM = re.compile(
    r"(?:npm|pnpm|yarn|bun(?= run ))(?: -s| --silent)? "
    # Without `run`, a manager's own command wins over a script of its name.
    r"(?:run |run-script |(?!(?:install|i|(?<!yarn )ci|add|update|publish)(?: |$)))"
    r"([\w:.-]+)(?: -s| --silent)?(?: -- .*)?"
)
_RECIPES = re.compile(
    # With other options, such as -k, a failure no longer shows that the steps before it passed.
    r"(?:\w+=\S* )*(make|just)((?: (?:-s|--silent|--no-print-directory|--no-deps|-[Cof] \S+|\w+=\S*|\w[\w./-]*))+)"
)
_INCLUDE = re.compile(r"""(?m)^(?:-?include|import\??) +["']?([^"'\n]*).*""")
_PROGRAM = re.compile(r"(?:\w+=\S* )*(?:(?:\S*/)?(?:(?:ba)?sh(?: -\w*o \w+| -\w+)*|(python[\d.]*|node)) )?(\S+)")
RULE_FILES = {"make": ("GNUmakefile", "makefile", "Makefile"), "just": ("justfile", "Justfile", ".justfile")}
_DEPTH = 5
# Stands for whatever a pattern rule or a function may run, so that the step before it is not taken for the last.
_UNSEEN = "echo"


def text_of(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError, ValueError:
        return ""


def npm_scripts(package: str) -> dict[str, str]:
    try:
        return {name: script for name, script in json.loads(package)["scripts"].items() if isinstance(script, str)}
    except ValueError, LookupError, TypeError, AttributeError, RecursionError:
        return {}


def script_names(text: str) -> set[str]:
    """The words of a command that may name scripts. `npm:` is concurrently's prefix, and `/^a:/` pnpm's pattern."""
    plain = re.sub(r"/\^?([\w:-]+:)[.*+]*\$?/", r"\1*", re.sub(r"\b(?:npm|pnpm|yarn|bun):", " ", text))
    return set(re.findall(r"[\w:.*-]+", plain))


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


def steps(
    command: str, root: Path, depth: int = _DEPTH, *, callers: bool = False, read: Reader | None = None
) -> list[Step]:
    """Like `split`, with npm scripts and the targets of Make and just replaced by what they run.

    With `callers`, they stay in front of it. Calls that share a `reader()` read each file of rules once.
    """
    read = read or reader()
    found: list[Step] = []
    for step in split(re.sub(r"\d?>&\d", "", command)):
        if step[0] == "cd" and len(step) == 2:
            root = root / step[1]
        folder, inner = _definition(" ".join(step), root, read) if depth else (root, [])
        parts = [part for line in inner for part in steps(line, folder, depth - 1, callers=callers, read=read)]
        found += [step, *parts] if callers or not parts else parts
    return found


def deep_steps(command: str, root: Path, *, callers: bool = False) -> list[Step]:
    """Like `steps`, with the lines of the project's shell scripts too. These may or may not run."""
    found = steps(command, root, callers=callers)
    scripts = [root / path for path in programs(found, interpreted=False)]
    texts = [text_of(path) for path in scripts if path.is_file() and path.stat().st_size < 100_000]
    texts = [text for text in texts if not re.match(r"#!(?!.*sh\b)", text) and "\0" not in text]
    lines = [line for text in texts for line in re.sub(r"(?m)^\s*#.*|\\\n", " ", text).splitlines()]
    return found + [step for line in lines for step in steps(line.strip().removeprefix("exec "), root, callers=callers)]


def programs(found: list[Step], *, interpreted: bool = True) -> list[str]:
    """Where the programs that the steps start may lie. Steps do not show how long a `cd` lasts, so each one counts.

    With `interpreted`, the scripts of Python and Node count too.
    """
    folders, paths = ["."], []
    for step in found:
        if step[0] == "cd" and len(step) == 2:
            folders += [step[1], f"{folders[-1]}/{step[1]}"]
        elif (match := _PROGRAM.match(" ".join(step))) and (interpreted or not match[1]):
            paths += [os.path.normpath(f"{folder}/{match[2]}") for folder in folders]
    return list(dict.fromkeys(paths))


def start_folder(command: str) -> str:
    first = (split(command) or [[]])[0]
    return os.path.normpath(first[1]) if len(first) == 2 and first[0] == "cd" else "."


def rules_file(program: str, root: Path) -> str | None:
    return next((name for name in RULE_FILES[program] if (root / name).is_file()), None)


def rule_files(program: str, root: Path) -> list[str]:
    """The main file, and those that it includes."""
    file = rules_file(program, root)
    return [file, *" ".join(_INCLUDE.findall(text_of(root / file))).split()] if file else []


def rules_of(program: str, root: Path, file: str | None = None, given: makefiles.Given = ()) -> makefiles.Rules:
    file = file or rules_file(program, root)
    text = text_of(root / file) if file else ""
    text = _INCLUDE.sub(lambda match: "\n".join(text_of(root / name) for name in match[1].split()), text)
    return (makefiles.of_make if program == "make" else makefiles.of_just)(text, given)


def reader() -> Reader:
    """It does not notice edits, so it must not be kept."""
    return cache(rules_of)


def _recipes(program: str, arguments: str, root: Path, read: Reader) -> tuple[Path, list[str]]:
    options = re.findall(r" -([Cof]) (\S+)", arguments)
    words = re.sub(r" -[Cof] \S+| -\S+", "", arguments).split()
    root = root.joinpath(*(value for name, value in options if name == "C"))
    file = next((value for name, value in options if name == "f"), None)
    found = read(program, root, file, tuple(re.findall(r" (\w+)=(\S*)", arguments)))
    targets, seen = [word for word in words if "=" not in word], {value for name, value in options if name == "o"}
    if not all(target in found.targets for target in targets):
        return root, []
    if "--no-deps" not in arguments:
        targets = [name for target in targets for name in found.reached(target, seen)]
    lines: list[str] = []
    for name in targets:
        if name in found.targets:
            lines += found.targets[name].lines
        elif lines and not (root / name).exists():
            lines.append(_UNSEEN)
    return root, lines


def called_script(step: Step) -> str | None:
    """The name of the package's script that a step starts without arguments."""
    match = _NPM.fullmatch(" ".join(step))
    return match[1] if match and "--" not in step else None


def _definition(step: str, root: Path, read: Reader) -> tuple[Path, list[str]]:
    """The commands that a step stands for, and where they run."""
    if match := _NPM.fullmatch(step):
        scripts = npm_scripts(text_of(root / "package.json"))
        return root, [scripts[name] for name in (f"pre{match[1]}", match[1], f"post{match[1]}") if name in scripts]
    if match := _RECIPES.fullmatch(step):
        return _recipes(match[1], match[2], root, read)
    return root, []
