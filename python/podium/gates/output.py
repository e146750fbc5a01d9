"""Make a check's output fit to store, show and compare."""

import hashlib
import re
import tempfile
from collections.abc import Mapping

from podium.model.text import uncoloured

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_SECRET_NAME = re.compile(r"(?i)TOKEN|SECRET|PASSW|CREDENTIAL|APIKEY|(?:^|_)(?:KEY|PASS|AUTH|PAT|DSN)(?:_|$)")
_URL_PASSWORD = re.compile(r"://[^/:@\s]*:([^/@\s]+)@")
_SHORTEST_SECRET = 8
_VOLATILE = re.compile(
    r"""0x[0-9a-f]{6,} | \.\.\.[0-9a-fx]{6,}> | \bid='\d+'
    | [0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}
    | \d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d[.\d]*
    | \bline\ \d+ | (?<=[a-z]):\d+:\d+
    | \.(?:py|[cm]?[jt]sx?|go|rs|rb|java|kt|swift|cs|php|c|cc|cpp|h|exs?|sh):\d+(?::\d+)?
    | pytest-\d+ | \bgw\d+""",
    re.VERBOSE,
)
_NUMBER = re.compile(r"\d+(?:\.\d+)?(?:e[+-]?\d+)?")
_MOST_NUMBERS = 100


def plain(text: str) -> str:
    return _CONTROLS.sub("", uncoloured(text))


def secrets_in(environment: Mapping[str, str]) -> list[str]:
    """The values to hide, longest first, since one may hold another."""
    values = [value for name, value in environment.items() if _SECRET_NAME.search(name)]
    values += [line for value in values for line in value.splitlines()]
    values += [password for value in environment.values() for password in _URL_PASSWORD.findall(value)]
    return sorted({value for value in values if len(value) >= _SHORTEST_SECRET}, key=len, reverse=True)


def redact(text: str, secrets: list[str]) -> str:
    for secret in secrets:
        text = text.replace(secret, "[redacted]")
    return text


def ending(text: str, lines: int) -> str:
    kept = [line for line in text[-20_000:].splitlines() if line.strip()][-lines:]
    return "\n".join(line if len(line) <= 200 else f"{line[:200]}…" for line in kept)


def signature(failure: str, root: str = "") -> str:
    return digest(_steady(failure, root))


def figures(failure: str, root: str) -> tuple[str, ...]:
    """A digest of the words, and then each number."""
    text = _steady(failure, root)
    numbers = _NUMBER.findall(text)
    return (digest(_NUMBER.split(text)), *numbers) if 0 < len(numbers) <= _MOST_NUMBERS else ()


def _steady(failure: str, root: str) -> str:
    text = failure.replace(root, "")
    return _VOLATILE.sub("", re.sub(rf"{re.escape(tempfile.gettempdir())}/[^\s'\"]*", "", text))


def digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:20]
