"""Move a shell command to another directory, in the forms that the client's permission check takes best."""

import os
import re
import shlex
from pathlib import Path

_WORD = r"""(?:'[^']*'|"[^"$`\\]*"|\\ |[\w./@%+=:,~-])+"""
_LEADING_CD = re.compile(rf"\s*cd[ ]+({_WORD})[ ]*(?:&&|;|\n)\s*")
_STARTS = r"(?:^|[;&|(\n])\s*"

PLAIN_WORD = r"""(?:'[^']*'|"[^"$`\\!]*"|[\w./@%+=:,^-]|(?<=\w)~)+"""
PLAIN_JOINT = r"&&|[|;\n]"
_READER = re.compile(
    r"git (?:(?:status|diff|log|show|blame|grep|ls-files|ls-tree|rev-parse|rev-list|merge-base|shortlog)(?: |$)"
    r"|branch(?: --show-current| --list| -[avr]+)*$)"
)
# These write a file or start a program. Git takes any unambiguous start of an option.
_UNSAFE_OPTION = re.compile(r"^(?:--(?:ou|op|ext|textc|show-sig)|-\w*O)")
_OUTSIDE_PATH = re.compile(r"(?:^(?:-\w+)?|=)(?:/|\.\.(?:/|$))|/\.\.(?:/|$)")
_FILTER = re.compile(
    r"(?:head|tail)(?: -n)?(?: -?\d+)?|(?:wc|sort|uniq|ls)(?: -[a-nr-z]+)?|cat|pwd|echo(?: .*)?"
    rf"|grep(?: -[EFcinovw]+| -[ABC] ?\d+)* (?!['\"]?-){PLAIN_WORD}"
)


def located(path: str, directory: Path) -> Path:
    return Path(os.path.normpath(Path.home() / path[2:] if f"{path}/".startswith("~/") else directory / path))


def split_cd(command: str, directory: Path) -> tuple[Path, str]:
    """Where a command that starts in `directory` goes first, and what it does there."""
    while found := _LEADING_CD.match(command):
        directory = located(shlex.split(found[1])[0], directory)
        command = command[found.end() :]
    return directory, command


def run_in(directory: Path, command: str) -> str:
    """The client follows only `cd DIR &&`. But it cannot parse a heredoc after that, and `&` would detach the `cd`."""
    needs_own_line = re.search(r"<<|^\s*#|(?<![&>|])&(?![&>])", command)
    return f"cd {shlex.quote(str(directory))}" + ("\n" if needs_own_line else " && ") + command


def simple_commands(command: str, word: str, joint: str) -> list[str]:
    """Its commands, less any `2>&1` or `2>/dev/null`. Empty unless all its words and joints fit these patterns."""
    simple = re.compile(rf"[ ]*({word}(?:[ ]+{word})*)(?:[ ]+2>(?:&1|/dev/null))?[ ]*(?:{joint}|$)")
    parts, position, command = [], 0, command.strip()
    while position < len(command):
        if not (found := simple.match(command, position)):
            return []
        parts.append(found[1])
        position = found.end()
    return parts


def only_reads_git(command: str, tree: Path) -> bool:
    """Whether it is made of nothing but git commands that read this tree, and filters for their output."""
    parts = simple_commands(command, PLAIN_WORD, PLAIN_JOINT)
    others = [part for part in parts if not _reads_git(shlex.split(part), tree)]
    return len(others) < len(parts) and all(map(_FILTER.fullmatch, others))


def _reads_git(words: list[str], tree: Path) -> bool:
    if words[1:3] == ["-C", str(tree)]:
        del words[1:3]
    words = [word.removeprefix(f"{tree}/") for word in words if word != "--no-pager"]
    is_risky = any(_UNSAFE_OPTION.search(word) or _OUTSIDE_PATH.search(word) for word in words)
    return bool(_READER.match(" ".join(words))) and not is_risky


def rewording(command: str) -> str | None:
    """How to put a command that needs approval after a `cd`, and might not without one."""
    if re.search(rf"{_STARTS}git\s", command):
        return "git can only read (status, diff, log, show, blame, grep), in a call of its own."
    if re.search(rf"{_STARTS}cd\s", command):
        return "a command can `cd` only at its very start."
    if re.search(r"^\s*(?:cat|tee)\b[^\n]*<<", command):
        return "make files with the Write tool, not with a heredoc."
    return None
