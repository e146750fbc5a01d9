"""Which shell commands only read. The guard imports this for a squad's specialists alone."""

import re
import shlex
from collections.abc import Callable
from itertools import pairwise

from podium.hosts.claude.shell_text import simple_commands

_WORD = r"""(?!\#)(?>(?:'[^']*'|"(?>(?:[^"$`\\]|\\[\s\S]|\$(?![\w({\[@*]))*)"|\\.|[^\s'"\\$`;&|<>()])+)"""
_JOINT = r"(?:&&|\|\|?|[;\n]|(?=\#))(?>(?:\s|\#.*)*)"
_LEADING_COMMENTS = re.compile(r"\A(?>(?:\s|#.*)*)")
_CONTINUATION = re.compile(r"^([^#\n]* )\\\n", re.MULTILINE)
_SETTING = re.compile(r"(?:LC_\w+|LANG|TZ|NO_COLOR)=.*|(?:GIT_)?PAGER=(?:cat)?")

_HARMLESS = """[ basename cat cd cmp column comm cut diff dirname du echo egrep expand false fgrep fold grep head
    hexdump jq ls md5sum nl od paste printf pwd readlink realpath rev seq sha1sum sha256sum shasum stat strings tac
    tail test tr true type uname wc which"""
# The options that write a file or start a program. GNU tools take any unambiguous start of a long one.
_UNSAFE_OPTIONS = {
    "file": r"-[a-zA-Z]*C|--co",
    "find": r"-(?:delete|exec(?!utable)|ok|fprint|fls)",
    "rg": r"--(?:pre|hostname-bin)(?:=|$)",
    "sort": r"-[a-zA-Z]*o|--(?:o|co)",
    "tree": r"-[a-zA-Z]*[oR]",
}

_GIT_READERS = """annotate blame cat-file check-attr check-ignore cherry count-objects describe diff diff-files
    diff-index diff-tree for-each-ref grep log ls-files ls-tree merge-base name-rev range-diff rev-list rev-parse
    shortlog show show-branch show-ref status version whatchanged --version"""
_GIT_GLOBALS = re.compile(
    r"(?:(?:-C\0[^\0]*|-c\0(?:(?i:color\.\w+|core\.quotepath)=\w+|core\.pager=(?:cat)?)"
    r"|-P|--no-pager|--no-optional-locks|--literal-pathspecs|--(?:git-dir|work-tree)=[^\0]*)\0)*"
)
_GIT_UNSAFE = re.compile(r"--(?:ou(?!tput-indicator)|op|ext(?!ended)|textc|filters|show-sig)|-[a-zA-Z]*O")
_GIT_TAKES_TEXT = ("-S", "-G", "-L", "-e")
_GIT_LOOKS = {
    "config": r"(?:--(?:local|global|show-\w+) )*(?:(?:--get[\w-]*|--list|-l|get|list)(?: .*)?|\w+\.\S+)",
    "notes": r"(?:list|show)(?: .*)?",
    "reflog": r"(?!.*\b(?:expire|delete|drop|write)\b).*",
    "remote": r"(?:-v|--verbose|get-url .*)?",
    "stash": r"(?:list|show)(?: .*)?",
    "submodule": r"(?:status(?: .*)?)?",
    "symbolic-ref": r"(?:(?:--short|--quiet|-q) )*[^-\s]\S*(?: --short)?",
    "worktree": r"list(?: .*)?",
}
_LISTS = re.compile(r"-[arv]*l[arv]*|-n\d*|--list|--(?:no-)?(?:contains|merged)(?:=.*)?|--points-at(?:=.*)?")
_SHAPES_LIST = re.compile(
    r"-[ariv]+|--(?:all|remotes|verbose|show-current|ignore-case|(?:no-)?(?:color|column)|sort|format)(?:=.*)?"
)

_ADDRESS = r"(?:\d+(?:~\d+)?|\$|\+\d+|/(?>(?:[^/\\]|\\.)*)/I?)"
_REPLACE = r"s(?P<edge>[/|#,:@!])(?:(?>(?:(?!(?P=edge))[^\\]|\\.)*)(?P=edge)){2}[gpiI\d]*+"
_SED_SCRIPT = re.compile(rf"(?>(?:[\s;{{}}]|(?:{_ADDRESS}(?:, ?{_ADDRESS})?)? ?!?(?:[pdqnN={{]|{_REPLACE}))*)")
_SED_OPTION = re.compile(r"-[nErsz]*e?|--(?:quiet|silent|regexp-extended)")
_AWK_STRING = re.compile(r'"(?>(?:[^"\\]|\\.)*)"')
_AWK_UNSAFE = re.compile(r"\bsystem\b|@|\|&|\| *getline|\bprintf?\b[^;}\n]*[>|]")
_XARGS_OPTIONS = re.compile(r"(?:(?:-[0rt]+|--null|--no-run-if-empty|-[nILPd]\0?[^\0]+)\0)*")


def only_reads(command: str) -> bool:
    """Whether it is made of nothing but commands known to change nothing and to run none of the project's code."""
    parts = simple_commands(_CONTINUATION.sub(r"\1", _LEADING_COMMENTS.sub("", command)), _WORD, _JOINT)
    return bool(parts) and all(_reads(shlex.split(part)) for part in parts)


def _reads(words: list[str]) -> bool:
    while words and _SETTING.fullmatch(words[0]):
        words = words[1:]
    if not words:
        return False
    program, arguments = words[0].removeprefix("/usr/bin/").removeprefix("/bin/"), words[1:]
    if program in _UNSAFE_OPTIONS:
        return not any(re.match(_UNSAFE_OPTIONS[program], word) for word in arguments)
    if program in _BY_ARGUMENTS:
        return _BY_ARGUMENTS[program](arguments)
    return program in _HARMLESS.split()


def _after(options: re.Pattern[str], arguments: list[str]) -> list[str]:
    """The arguments after the leading `options`, a pattern in which NUL ends each word."""
    return options.sub("", "\0".join(arguments), count=1).split("\0")


def _git(arguments: list[str]) -> bool:
    action, *rest = _after(_GIT_GLOBALS, arguments)
    if any(_GIT_UNSAFE.match(word) and not word.startswith(_GIT_TAKES_TEXT) for word in rest):
        return False
    if action in ("branch", "tag"):
        return _only_lists(rest)
    if action in _GIT_LOOKS:
        return bool(re.fullmatch(_GIT_LOOKS[action], " ".join(rest)))
    return action in _GIT_READERS.split()


def _only_lists(arguments: list[str]) -> bool:
    """A name after `git tag` or `git branch` makes one, unless an option asks for a list."""
    words = [word for last, word in pairwise(["", *arguments]) if last not in ("--sort", "--format")]
    others = [word for word in words if not (_LISTS.fullmatch(word) or _SHAPES_LIST.fullmatch(word))]
    return not others or (any(map(_LISTS.fullmatch, words)) and not any(word.startswith("-") for word in others))


def _sed(arguments: list[str]) -> bool:
    options = [word for word in arguments if word.startswith("-")]
    pairs = pairwise(arguments)
    scripts = [word for last, word in pairs if last in options and last.endswith("e")]
    scripts = scripts or [word for word in arguments if word not in options][:1]
    return all(map(_SED_OPTION.fullmatch, options)) and all(map(_SED_SCRIPT.fullmatch, scripts))


def _awk(arguments: list[str]) -> bool:
    has_unknown_option = any(word.startswith("-") and word[:2] not in ("-F", "-v") for word in arguments)
    return not has_unknown_option and not any(_AWK_UNSAFE.search(_AWK_STRING.sub("", word)) for word in arguments)


def _uniq(arguments: list[str]) -> bool:
    """Its second file is where it writes."""
    return sum(word == "-" or not (word.startswith("-") or word.isdigit()) for word in arguments) < 2


def _xargs(arguments: list[str]) -> bool:
    """It adds arguments that cannot be seen here, and a second file would be written by `uniq`."""
    words = _after(_XARGS_OPTIONS, arguments)
    return words[0] not in ("uniq", "xargs") and _reads([*words, "FILE"])


_BY_ARGUMENTS: dict[str, Callable[[list[str]], bool]] = {
    "awk": _awk,
    "command": lambda arguments: arguments[:1] == ["-v"],
    "git": _git,
    "sed": _sed,
    "uniq": _uniq,
    "xargs": _xargs,
}
