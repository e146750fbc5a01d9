"""The words of a finding, reduced to the terms worth comparing."""

import re
from functools import lru_cache

_GRAMMAR = """
    a about above after again against all already also although always an and another any are aren as at be because
    been before being below between both but by can cannot could did didn do does doesn doing don down during e each eg
    either else etc even ever every for from further g had has have having he hence here how however i ie if in
    instead into is isn it its itself just may me might more most much must my neither never no nor not now of off on
    once only onto or other otherwise our out over own per rather s same shall she should since so some still such t
    than that the their them then there therefore these they this those though through thus to too under unless until
    up upon us very via was wasn we were what when whenever where whereas whether which while who whose why will with
    within without won would yet you your
"""
_BOILERPLATE = """
    actual actually add added behavior behaviour bug bugs cause caused causes causing code consider correct correctly
    critical currently defect ensure fix flaw function incorrect incorrectly issue issues lead leading leads likely
    line lines make makes making means method minor need needs possible possibly potential potentially problem proper
    properly result resulting results risk unexpected use used uses using vulnerability vulnerable wrong
"""
FILLER = frozenset((_GRAMMAR + _BOILERPLATE).split())

_TOKEN = re.compile(r"\w+")
_PART = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_SUFFIX = re.compile(r"(?<=...)(?:at(?:ions?|ing|e[sd]?)|ions?|ing|ie[sd]|e[sd]?|ly|y|(?<!s)s)$")


def tokens(text: str) -> list[str]:
    return _TOKEN.findall(text)


def stem(word: str) -> str:
    return _SUFFIX.sub("", word)[:6]


@lru_cache(maxsize=1 << 16)
def terms(token: str) -> tuple[str, ...]:
    """The stems of a token's parts, and a compound identifier as a whole too."""
    parts = [part.lower() for part in _PART.findall(token)] if token.isascii() else [token.casefold()]
    stems = tuple(stem(part) for part in parts if part not in FILLER)
    return (*stems, "=" + "".join(parts)) if len(parts) > 1 else stems
