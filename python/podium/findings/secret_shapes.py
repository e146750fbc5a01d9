"""Secrets that show in their own shape: vendors' tokens, private keys, passwords in URLs and HTTP credentials."""

import re
from base64 import b64decode
from collections.abc import Iterator

from podium.findings.secret_values import Span, is_made_up, is_placeholder

# The public prefix, and the rest. Each starts with a literal, which `re` finds far faster than a choice.
_VENDORS = (
    (r"A(?:KIA|SIA|BIA|CCA)", r"[A-Z0-9]{16}\b"),
    (r"AIza", r"[\w-]{30,}"),
    (r"AGE-SECRET-KEY-", r"[A-Z0-9]{50,}"),
    (r"ATATT", r"[\w=-]{40,}"),
    (r"GOCSPX-", r"[\w-]{20,}"),
    (r"SG\.", r"[\w-]{16,64}\.[\w-]{16,}"),
    (r"do[opr]_v1_", r"[a-f0-9]{40,}"),
    (r"dckr_pat_", r"[\w-]{20,}"),
    (r"gh[pousr]_", r"[A-Za-z0-9]{20,}"),
    (r"github_pat_", r"\w{30,}"),
    (r"gl(?:pat|dt|rt|ptt|cbt|soat)-", r"[\w-]{20,}(?:\.\w{2}\.\w{9})?"),
    (r"gsk_", r"[A-Za-z0-9]{40,}"),
    (r"hf_", r"[A-Za-z0-9]{30,}"),
    (r"hv[sb]\.", r"[\w-]{24,}"),
    (r"https://hooks\.slack\.com/(?:services|workflows|triggers)/", r"[\w/]{20,}"),
    (r"https://discord(?:app)?\.com/api/webhooks/", r"\d+/[\w-]{20,}"),
    (r"https://[\w-]{1,63}\.webhook\.office\.com/webhookb2/", r"[\w@/-]{40,}"),
    (r"https://api\.telegram\.org/bot", r"\d+:[\w-]{30,}"),
    (r"lin_api_", r"[A-Za-z0-9]{30,}"),
    (r"npm_", r"[A-Za-z0-9]{30,}"),
    (r"pypi-", r"AgE[\w-]{30,}"),
    (r"rk_(?:live|test)_", r"[A-Za-z0-9]{10,}"),
    (r"sk_(?:live|test)_", r"[A-Za-z0-9]{10,}"),
    (r"sk-(?:ant|proj|svcacct|admin|or)-", r"[\w-]{20,}"),
    (r"sk-", r"[A-Za-z0-9]{32,}"),
    (r"shp(?:at|ca|pa|ss)_", r"[a-f0-9]{32}"),
    (r"whsec_", r"[A-Za-z0-9+/]{20,}=*"),
    (r"x(?:ox[abeprs]|app)-", r"\d[A-Za-z0-9-]{10,}"),
    (r"ya29\.", r"[\w.-]{30,}"),
)
_JWT = r"eyJ(?<![\w-]eyJ)[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*+"
_STARTS_WORD = r"(?:(?<![A-Za-z0-9].)|(?<=\\[nrt].)|(?<=%[0-9A-F]{2}.))"
_TOKEN = re.compile(
    "|".join([*(f"{start[0]}{_STARTS_WORD}{start[1:]}{rest}" for start, rest in _VENDORS), _JWT]), re.ASCII
)
_PREFIX = re.compile("|".join(f"{start}(?={rest})" for start, rest in _VENDORS), re.ASCII)
_SAMPLE = re.compile(r"EXAMPLE|[xX]{8}|(?i:your[-_])")

_KEY_HEADER = re.compile(r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----")
# Between two lines of a key there can be diff markers, line numbers, comment signs, quotes and escapes.
_KEY_LINE = re.compile(
    r"""(?>(?: (?:\n|\\n)[ \t]*+(?:\d{1,7}[\t:|→]|[+]|//|[bru](?=["'])) | \\++[nr]? | [\s"'`,.;\#>|()-] | \+(?![\w+/])
          | \*++ | @@.* | (?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]*+ )*)
        (?!END\ |BEGIN\ )((?>(?:[A-Za-z0-9+/=]|\\/)+))""",
    re.VERBOSE,
)
_KEY_END = re.compile(r"""(?>(?:\\++[nr]?|[\s"'`,+\#>*/]|=[\w+/]{4}|\d{1,7}[\t:|→]){0,200})-{5,6}END |\s*+\Z""")
_KEY_FOOTER = re.compile(r"-----END [A-Z0-9 ]{0,30}PRIVATE KEY-----")
_BARE_KEY_LINE = re.compile(r"[-+ ]?[ \t]*+([A-Za-z0-9+/]{4,76}+={0,2})\r?")

_URL_PASSWORD = re.compile(r"""://([^\s/:@"'`<>]{0,200}+):([^\s/"'`<>]{1,300})@(?=[\w\[${%])""")
_URL_STAND_INS = {"pass", "password", "passwd", "pwd", "pw", "token", "x-oauth-basic"}
_HTTP_VALUE = r"([\w.~+/-]{4,}+=*+)(?![(\[{*])"
_BEARER = re.compile(rf"bearer {_HTTP_VALUE}")
_BASIC = re.compile(rf"basic {_HTTP_VALUE}")
_HEADER = re.compile(rf"""authorization["'\]]{{0,2}} ?[:=,] ?["'`]?(?:[a-z]{{3,10}} )?{_HTTP_VALUE}""")
_CURL_USER = re.compile(r"""curl [^\n]{0,200}?(?:-u|--user)[ =]["']?[\w.@-]{1,80}:([^\s"'`]{1,200})""")


def find(text: str, lower: str) -> Iterator[Span]:
    yield from (found.span() for found in _TOKEN.finditer(text) if not _SAMPLE.search(found[0]))
    if "PRIVATE KEY" in text:
        yield from _key_bodies(text)
        yield from _key_tails(text)
    for found in _URL_PASSWORD.finditer(text):
        if not (is_placeholder(found[2]) or (found[2].lower() in _URL_STAND_INS and "user" in found[1].lower())):
            yield found.span(2)
    for pattern, is_secret in _HTTP:
        yield from (found.span(1) for found in pattern.finditer(lower) if is_secret(text[slice(*found.span(1))]))


def public_prefix(value: str) -> str:
    found = _PREFIX.match(value)
    return found[0] if found else ""


def _key_bodies(text: str) -> Iterator[Span]:
    position = 0
    while header := _KEY_HEADER.search(text, position):
        position = header.end()
        while (line := _KEY_LINE.match(text, position)) and _is_key_line(line, position == header.end()):
            yield line.span(1)
            position = line.end()


def _is_key_line(line: re.Match[str], is_first: bool) -> bool:
    """Only the last line is short. Code that mentions a header has neither long lines nor a footer after it."""
    if len(line[1]) >= 16 and is_made_up(line[1].replace("\\", "")):
        return True
    return len(line[1]) >= 40 or (not is_first and bool(_KEY_END.match(line.string, line.end())))


def _key_tails(text: str) -> Iterator[Span]:
    """A hunk or a quote can start in the middle of a key."""
    for footer in _KEY_FOOTER.finditer(text):
        end = text.rfind("\n", max(0, footer.start() - 40), footer.start())
        is_last = True
        while end > 0:
            start = text.rfind("\n", max(0, end - 200), end) + 1
            line = _BARE_KEY_LINE.fullmatch(text, start, end)
            if not line or (len(line[1]) < 40 and not (is_last and (line[1][-1] == "=" or is_made_up(line[1])))):
                break
            yield line.span(1)
            end, is_last = start - 1, False


def _is_token(value: str) -> bool:
    return is_made_up(value) and not is_placeholder(value)


def _is_login(value: str) -> bool:
    try:
        login = b64decode(value, validate=True).decode("ascii")
    except ValueError:
        return False
    return ":" in login and login.isprintable()


_HTTP = (
    (_BEARER, _is_token),
    (_HEADER, _is_token),
    (_BASIC, _is_login),
    (_CURL_USER, lambda value: not is_placeholder(value) and value not in _URL_STAND_INS),
)
