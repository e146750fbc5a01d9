"""Secrets that show only in the name that they are given: `password = "..."`, in code or in configuration."""

import re
from collections.abc import Iterator
from enum import Enum, auto

from podium.findings.secret_values import Span, is_made_up, is_placeholder, is_random, is_weak
from podium.git.names import is_secret_like


class _Kind(Enum):
    CODE = auto()
    CONFIG = auto()
    SECRETS = auto()
    UNKNOWN = auto()


_CONFIG = re.compile(
    r"(?:\.(?:ya?ml|ini|cfg|conf|cnf|properties|sh|bash|zsh|service)|(?:^|/)(?:\.env|Dockerfile)[^/]*)\Z"
)
_CODE = re.compile(r"\.(?:pyi?|[cm]?[jt]sx?|go|rs|rb|php|java|kts?|scala|swift|cs|[ch](?:pp)?|cc|dart|exs?|lua|tf)\Z")

_LONG = 128
"""So much of a bare value is judged, which bounds the work for each name on a very long line."""

_KEYWORD = r"(?:pass|pwd|secret|token|key|auth|credential)"
_QUOTED = r"""(?P<quote>\"\"\"|'''|\\"|["'`])(?P<quoted>(?>(?:(?!(?P=quote))(?:[^\\\n]|\\.)){1,4096}))(?P=quote)"""
_LITERAL = rf"(?:[bru@]{{0,2}}{_QUOTED}|(?P<bare>[^\s\"'`]{{1,{_LONG}}}+))"
_ASSIGNED = re.compile(
    rf"""{_KEYWORD}[a-z0-9_]{{0,24}}+(?P<sign>
        (?:\\?["'])?[\])]{{0,2}}[ \t]{{0,40}}+
        (?: :[ ]?[a-z&][\w\[\]<>|&'. ]{{1,30}}=(?=[ ]?[bru]?["']) | [ ]string[ ]= | (?<=[ ])string[ ]=
          | [=!]==? | => | := | \|\|=? | \?\?=? | \?= | :-(?=\S) | [:=] | (?<=[ ])or(?=[ ]) )
      | ["'],(?:\s{{0,40}}+default[ ]?[=:])? | \.equals\( | > | [ ](?=["'])
    )(?=(?P<gap>[ \t]{{0,40}}+(?:\(?\r?\n[-+]?[ \t]{{0,80}}+(?=["']))?))""",
    re.VERBOSE,
)
_VALUE = re.compile(_LITERAL)
_REST = re.compile(r"[^\s\"'`&;,<)}\\]*+")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_SUFFIX = r"(?:_(?:value|str|string|plain|raw|base|hex|b|v|prod|production|dev|staging|test|live|default|old|new))*\Z"
_SURE = re.compile(
    rf"""(?: pass_?(?:word|wd|phrase) | secret
           | (?:db|database|admin|root|user|smtp|mail|ftp|mysql|pg|redis|auth|store|key)_?(?:pass|pwd)
           | (?:api|secret|private|access|signing|encryption|master|license|account|auth|hmac|jwt|aes)_?key
           | (?:api|auth|access|refresh|bearer|bot|secret|private|admin|deploy|github|gh|gitlab|slack|npm)_?token
        ){_SUFFIX}""",
    re.VERBOSE,
)
_MAYBE = re.compile(rf"(?:token|(?:^|_)(?:pass|pwd|auth|credentials?)|(?:app|client|service|session)_key){_SUFFIX}")
_NOT_A_HOLDER = re.compile(
    r"(?:^|_)(?:is|has|use|show|hide|no|ask|need|needs|require|requires|allow|invalid|missing|wrong|forgot|reset"
    r"|change|confirm|enter|err|error|label|msg|field|header|param|env|type|attr|prompt|public|existing)_"
)
_ABOUT_SECRETS = re.compile(r"pass(?:word|wd|phrase)|secret|token|credential|key|auth", re.IGNORECASE)
_NAME = re.compile(r"[-_:@]{0,2}[A-Za-z]+(?>(?:[-_.:/]?[A-Za-z]++)*):?")
_PLACE = re.compile(r"(?:~|\.{0,2})/[\w.-]+(?:/[\w.-]+)*/?\Z|[a-z+]+://|arn:|-----|[\w./-]+\.(?:pem|key|json|txt|js)\Z")
_LOOKUP = re.compile(r"(?i:env|get|fetch|config|setting|default|set|put)[\w:]{0,20}\(\s*[\"']\Z")
_LINE_START = re.compile(r"""(?:\A|\n)[-+ \t#\d]*+(?:(?:export|ENV|ARG|set|local|readonly) )?["']?[\w.]*\Z""")
_LINE_END = re.compile(r"[ \t]*+(?:\r?\n|\Z|\\\r?\n)|[ \t]++#")
_BARE_END = re.compile(r"[&;,<)}\\]|\.\Z")
_EXPRESSION = re.compile(r"[$!&*|>{\[(%=~-]|[\w.]++[(\[<]|[A-Za-z_]\w*+(?:\??\.[A-Za-z_]\w*+)+[,;)]*\Z")
_REFERENCE = re.compile(r"[*&!]+[A-Za-z_-]+\Z|[|>][-+\d]*\Z|[{\[(]")
_VARIABLE = re.compile(r"(?i:u?int|float|bytes)\d+[A-Za-z]*|(?:password|token|secret|key)_?\d")
_USUAL = {"admin", "root", "postgres", "mysql", "guest", "changeme", "changeit", "letmein", "qwerty", "hunter2"}

_ANY_SETTING = re.compile(rf"(?<![\w.-])([\w.-]{{1,80}}+)[\"']?[ \t]{{0,40}}+[:=][ \t]{{0,40}}+(?!//){_LITERAL}")
_WHOLE_LINE = re.compile(r"^[-+ ]?([^\s\"'=:#]{8,}+=*+)\r?$", re.MULTILINE)
_LOGIN_FILES = {
    ".netrc": re.compile(r"\bpassword[ \t]+(\S+)"),
    ".pgpass": re.compile(r"^(?:[^:\n]*+:){4}(\S+)", re.MULTILINE),
    ".htpasswd": re.compile(r"^[^:\n]*+:(\S+)", re.MULTILINE),
}


def find(text: str, lower: str, path: str) -> Iterator[Span]:
    kind, position = _kind(path), 0
    for found in _ASSIGNED.finditer(lower):
        if found.start() >= position and (span := _assigned(text, found, kind)):
            start, position = _whole(text, span)
            yield start, position
    if kind is _Kind.SECRETS:
        yield from _in_secret_file(text, path)


def _whole(text: str, span: Span) -> Span:
    start, end = span
    rest = _REST.match(text, end) if end - start == _LONG else None
    return start, rest.end() if rest else end


def _kind(path: str) -> _Kind:
    if is_secret_like(path):
        return _Kind.SECRETS
    return _Kind.CODE if _CODE.search(path) else _Kind.CONFIG if _CONFIG.search(path) else _Kind.UNKNOWN


def _assigned(text: str, found: re.Match[str], kind: _Kind) -> Span | None:
    head = text[max(0, found.start() - 100) : found.start("sign")]
    before = head.rstrip("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-")
    name, sign = head[len(before) :], found["sign"]
    words = "_".join(_WORD.findall(name)).lower()
    is_sure = bool(_SURE.search(words))
    if not (is_sure or _MAYBE.search(words)) or not (value := _VALUE.match(found.string, found.end("gap"))):
        return None
    if not _gives_value(before, name, sign, bool(value["quote"])):
        return None
    is_variable = name.isupper() and (kind in (_Kind.CONFIG, _Kind.SECRETS) or "env" in before[-16:].lower())
    is_sure = (is_sure or (is_variable and "TOKEN" in name)) and not _NOT_A_HOLDER.search(words)
    span = value.span("quoted") if value["quote"] else _bare(text, value.span(), before, name, found, kind)
    return span if span and _is_secret(text[slice(*span)], name, is_sure) else None


def _gives_value(before: str, name: str, sign: str, is_quoted: bool) -> bool:
    """Whether what follows is the name's value, and not the next item of a list or the end of a prompt."""
    if sign == ">":
        return before.endswith("<") and not is_quoted
    if sign == " ":
        return before.endswith(("define ", "ENV ")) or name.startswith("--")
    if sign.startswith(("',", '",')):
        return is_quoted and bool(_LOOKUP.search(before[-60:])) and (name.isupper() or "set" in before[-20:].lower())
    if sign.endswith((":", "=")) and is_quoted and not sign.lstrip("\\").startswith(("'", '"')):
        line = before.rpartition("\n")[2]
        return not line.endswith("? ")
    if sign in ('" :', "' :") and before[:-1].rstrip().endswith("?"):
        return False
    return is_quoted or sign.strip("\"' \t") in (":", "=", ":-", "?=", ":=")


def _bare(text: str, span: Span, before: str, name: str, found: re.Match[str], kind: _Kind) -> Span | None:
    """A value without quotes, unless it is a variable, a type or the next word of a sentence."""
    (start, end), sign = span, found["sign"]
    if sign == ">":
        end = text.find("</", start, end)
        return (start, end) if end > start else None
    is_tight = sign in ("=", ":-") and not found["gap"]
    is_line = bool(_LINE_START.search(before) and _LINE_END.match(text, end))
    if is_line and kind in (_Kind.CONFIG, _Kind.SECRETS):
        return None if _REFERENCE.match(text[start:end]) else span
    if _EXPRESSION.match(text[start:end]) and not is_random(text[start:end]):
        return None
    if cut := _BARE_END.search(text, start, end):
        end, is_line = cut.start(), False
    value = text[start:end]
    if kind is _Kind.CODE:
        line = before.rpartition("\n")[2]
        is_in_text = (is_tight and (line.count('"') % 2 or line.count("'") % 2)) or "# " in line or "// " in line
        is_value = is_random(value) or (is_in_text and is_made_up(value))
    else:
        is_variable = is_tight and name.isupper() and (sign != "=" or not cut)
        is_number = is_line and len(value) > 3 and value.isdigit()
        is_value = is_variable or is_number or value in _USUAL or (is_made_up(value) and not _VARIABLE.fullmatch(value))
    return (start, end) if is_value else None


def _is_secret(value: str, name: str, is_sure: bool) -> bool:
    if is_placeholder(value) or (_PLACE.match(value) and not is_random(value)):
        return False
    if not is_sure:
        return is_made_up(value)
    # The quote that ends a prompt such as "Password: " looks like the start of a value.
    if value[0] in " ),;+" or value[-1] in " (":
        return False
    if " " in value:
        is_phrase = (value.replace(" ", "").isalnum() and value.islower()) or is_made_up(value.replace(" ", ""))
        return is_phrase and not _ABOUT_SECRETS.search(value)
    return not _names_something(value, name) and len(value) > 2 and (value.isascii() or not value.isalpha())


def _names_something(value: str, name: str) -> bool:
    """As in `ACCESS_TOKEN = "access_token"`, `api_key = "X-Api-Key"` and the label `password: "Password"`."""
    if value in ("password", "secret") or not (_NAME.fullmatch(value) and _ABOUT_SECRETS.search(value)):
        return False
    own, its = ("".join(_WORD.findall(text)).lower() for text in (name, value))
    return its in own or value.isupper() or value.startswith(("X-", "x-", "-", "_")) or ":" in value


def _in_secret_file(text: str, path: str) -> Iterator[Span]:
    position = 0
    while found := _ANY_SETTING.search(text, position):
        group = "quoted" if found["quote"] else "bare"
        value, (start, position) = found[group], _whole(text, found.span(group))
        is_named = found[1].lower().endswith(("key", "salt", "pass", "pw", "pin")) and not is_weak(value)
        is_opaque = is_random(value) or (is_made_up(value) and value.isalnum())
        if (is_named or is_opaque) and not (is_placeholder(value) or _PLACE.match(value)):
            yield start, position
    yield from (found.span(1) for found in _WHOLE_LINE.finditer(text) if _is_secret(found[1], "", is_sure=False))
    if pattern := _LOGIN_FILES.get(path.rpartition("/")[2]):
        yield from (found.span(1) for found in pattern.finditer(text) if not is_placeholder(found[1]))
