"""What a finding says, reduced to the terms worth comparing."""

import re
from collections.abc import Set
from functools import lru_cache
from typing import NamedTuple

from msgspec import Struct

from podium.model.work import Finding

MINOR = 0.5
"""The weight of a part of an identifier, a word of the quoted code, and a word outside the title."""
LONGEST = 1000
"""Characters read from each field. What follows is usually a pasted log."""

_GRAMMAR = """
    a about above after again against all already also although always an and another any are aren as at be because
    been before being below between both but by can cannot could did didn do does doesn doing don down during e each eg
    either else etc even ever every for from further g had has have having he hence here how however i ie if in
    instead into is isn it its itself just may me might more most much must my neither never no nor not now of off on
    once only onto or other otherwise our out over own per rather s same shall she should since so some still such t
    than that the their them then there therefore these they this those though through thus to too under unless until
    up upon us very via was wasn we were what when whenever where whereas whether which while who whose why will with
    within without won would yet you your
    au auf bei con da dans das de del dem den der des die du ein eine el em en est et für ist la las le les los mit
    nicht não para pas por pour que se sur um un una und une von wird zu в для и из к на не по при
"""
_BOILERPLATE = """
    actual actually add added behavior behaviour bug bugs cause caused causes causing code consider correct correctly
    critical currently defect ensure fix flaw function incorrect incorrectly issue issues lead leading leads likely
    line lines make makes making means method minor need needs possible possibly potential potentially problem proper
    properly result resulting results risk unexpected use used uses using vulnerability vulnerable wrong
"""
_VAGUE = "absent allow bad call check error fail failure handle lack missing return value"

# Kinds of fault, each with its usual remedies: that a query is "parameterised" answers "SQL injection".
_CONCERNS = {
    "sql": """sql sqli parameterised parameterized parametrised parametrized prepared placeholder placeholders
        concatenated concatenates concatenation interpolated interpolates interpolation fstring""",
    "markup": "xss escape escapes escaped escaping unescaped autoescape autoescaping innerhtml",
    "shell": "shell shlex subprocess argv",
    "traversal": "traversal confined symlink symlinks realpath",
    "forgery": "csrf xsrf samesite",
    "request": "ssrf allowlist allowlisted",
    "decoding": "deserialization deserialisation pickle unpickle eval",
    "secret": "secret secrets credential credentials password passwords apikey redacted",
    "crypto": "md5 sha1 sha256 bcrypt argon2 scrypt salt salted unsalted encrypted unencrypted plaintext",
    "timing": "timing compare_digest",
    "access": """auth authentication authenticated unauthenticated authorization authorisation authorized authorised
        unauthorized unauthorised permission permissions privilege ownership idor""",
    "validation": "validate validates validated validation unvalidated",
    "null": "null nil none undefined nullable nonetype npe dereference dereferenced dereferences",
    "bounds": "bounds boundary indexerror overflow underflow offbyone",
    "division": "division divide divides divisor denominator zerodivisionerror",
    "race": "race races racy lock locks locked mutex atomic atomically concurrent concurrently threadsafe toctou",
    "resource": "leak leaks leaked close closes closed unclosed released",
    "exception": "except catch catches caught uncaught unhandled swallow swallows swallowed reraised",
    "waiting": "timeout timeouts deadline hang hangs",
    "volume": "unbounded pagination paginated throttled ratelimit slow quadratic performance",
    "async": "await awaits awaited unawaited",
    "unused": "unused unreachable dead",
    "spelling": "typo misspelled misspelt spelling spelled spelt",
    "documentation": "docstring docstrings documentation documented undocumented",
    "coverage": "untested tested coverage",
}

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_MARKS = "\u0300-\u036f\u0900-\u0963\u0970-\u0dff"
_TOKEN = re.compile(rf"[a-zA-Z0-9_]+(?![^\W{_UNSPACED}]|[{_MARKS}])|[{_UNSPACED}]+|(?:[^\W{_UNSPACED}]|[{_MARKS}])+")
_ASCII_TOKEN = re.compile(r"\w+", re.ASCII)
_IDEOGRAPH = re.compile(f"[{_UNSPACED}]")
_PART = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_SUFFIX = re.compile(r"(?<=...)(?:at(?:ions?|ing|e[sd]?)|ions?|ing|ie[sd]|e[sd]?|ly|y|(?<!s)s)$")
_CODE = re.compile(r"""`[^`\s]+`|(?<!\w)['"][\w.-]+['"]|\b\w+(?:(?:\.\w\w+)+|\()""")
_DOT = re.compile(r"(?<=\w)\.(?=\w)")
_SCENE = re.compile(r"\bin (?:the )?(\w+(?: \w+)?)\W*$")
_PHRASE = re.compile(r"off[ -]by[ -]one|thread[ -]safe|rate[ -]limit|f-string|api key")


def _stem(word: str) -> str:
    return _SUFFIX.sub("", word)[:6]


_FILLER = frozenset((_GRAMMAR + _BOILERPLATE).split())
_VAGUE_STEMS = frozenset(map(_stem, _VAGUE.split()))
_CONCERN_OF = {word: f"#{concern}" for concern, words in _CONCERNS.items() for word in words.split()}


class Word(NamedTuple):
    key: str
    """Equal for two forms of one word or identifier. Empty for filler, and for a run of text that has no spaces."""
    terms: tuple[tuple[str, float], ...] = ()
    name: bool = False
    """An identifier or a number, by its shape."""
    concern: str = ""


class Text(Struct, frozen=True):
    weights: dict[str, float]
    names: set[str]
    plain: set[str]
    """The terms that say what is wrong, as opposed to where."""
    concerns: set[str]


class Wording(Struct, frozen=True):
    title: Text
    whole: Text
    sequence: list[str]
    """The title's tokens, where a dotted name is one."""
    keys: set[str]
    """The title's words, less the filler and the vague."""
    quoted: set[str]


def wording(finding: Finding) -> Wording:
    heading = finding.title[:LONGEST]
    sequence = _tokens(heading)
    quoted = {word(token).key for token in _tokens((finding.quote or "")[:LONGEST])} - {""}
    title = whole = _text(heading, sequence, quoted)
    body = f"{(finding.detail or '')[:LONGEST]}\n{finding.fix[:LONGEST]}"
    if tokens := _tokens(body):
        rest = _text(body, tokens, quoted, MINOR)
        whole = Text(
            rest.weights | title.weights,
            rest.names | title.names,
            rest.plain | title.plain,
            rest.concerns | title.concerns,
        )
    keys = {word(token).key for token in sequence} - _VAGUE_STEMS - {""}
    return Wording(title, whole, _tokens(_DOT.sub("__", heading)), keys, quoted)


def contrast(a: Wording, b: Wording, together: bool) -> bool:
    """Whether the titles say one thing about different things, as "unused import os" and "unused import sys" do.

    A bare name looks like any other word, so titles that point at one place (`together`) need more to be set apart.
    """
    if len(a.sequence) == len(b.sequence):
        swaps = [(x, y) for x, y in zip(a.sequence, b.sequence, strict=True) if x != y and x.lower() != y.lower()]
        if 0 < len(swaps) <= min(2, len(a.sequence) // 2) and all(_differ(x, y, together) for x, y in swaps):
            return True
    left, right = a.keys.difference(b.title.weights), b.keys.difference(a.title.weights)
    if not (0 < len(left) <= 2 and 0 < len(right) <= 2):
        return False
    if together:
        return not (left - a.title.names - a.quoted or right - b.title.names - b.quoted)
    return len(left - a.title.names) <= 1 and len(right - b.title.names) <= 1


def _differ(first: str, second: str, together: bool) -> bool:
    x, y = word(first), word(second)
    if len(first) == 1 or len(second) == 1:
        # "a" and "i" are filler in a sentence, and names in code.
        return len(first) == len(second) or bool(x.key or y.key)
    if x.name or y.name:
        return x.key != y.key and not first.endswith(f"__{second}") and not second.endswith(f"__{first}")
    if not x.key or not y.key or x.key in _VAGUE_STEMS or y.key in _VAGUE_STEMS:
        return False
    # Stems are cut short, which would make "configparser" a form of "configobj".
    forms = {_SUFFIX.sub("", token.lower()) for token in (first, second)}
    return len(forms) > 1 and not (together and x.concern and x.concern == y.concern)


@lru_cache(maxsize=1 << 16)
def word(token: str) -> Word:
    lower = token.casefold()
    if lower in _FILLER:
        return Word("")
    if _IDEOGRAPH.match(token):
        return Word("", tuple((token[i : i + 2], MINOR) for i in range(max(1, len(token) - 1))))
    concern = _CONCERN_OF.get(lower, "")
    parts = _PART.findall(token) if token.isascii() else token.split("_")
    if len(parts) > 1 or token.isdigit():
        key = "=" + lower.replace("_", "")
        stems = [_stem(part) for part in map(str.casefold, parts) if part not in _FILLER and len(parts) > 1]
        return Word(key, ((key, 1.0), *((stem, MINOR) for stem in stems)), True, concern)
    key = _stem(lower.strip("_"))
    return Word(key, ((key, 1.0),) if key else (), False, concern)


def _tokens(text: str) -> list[str]:
    return (_ASCII_TOKEN if text.isascii() else _TOKEN).findall(text)


def _text(text: str, tokens: list[str], quoted: Set[str], scale: float = 1.0) -> Text:
    names = {word(token).key for token in _tokens(" ".join(_CODE.findall(text)))} - {""}
    scene = {word(token).key for token in _tokens(" ".join(_SCENE.findall(text[-60:])))} - {""}
    weights: dict[str, float] = {}
    plain = set()
    concerns = {_CONCERN_OF[re.sub("[ -]", "", phrase)] for phrase in _PHRASE.findall(text.lower())}
    for key, terms, name, concern in map(word, set(tokens)):
        factor = scale * MINOR if key in quoted else scale
        if name:
            names.add(key)
        if concern:
            concerns.add(concern)
        says = key not in names and key not in scene and key not in quoted and key not in _VAGUE_STEMS
        for term, weight in terms:
            if weight * factor > weights.get(term, 0):
                weights[term] = weight * factor
            if says:
                plain.add(term)
    return Text(weights, names, plain | concerns, concerns)
