"""What a value looks like by itself: a stand-in for a secret, an ordinary word, or something made up to be a secret."""

import re

Span = tuple[int, int]

MASK = "****"
SHORTEST = 6
"""A shorter value turns up by chance, so it is hidden only where it is assigned."""

_PLACEHOLDER = re.compile(
    r"""\*\*\* | \.\.\. | … | xxxx | \$[{(] | \{\{ | \#\{ | %\( | <% | \{[\w.\[\]'"()!:]{0,80}\}
      | \A(?: [\W_]* | x+ | \\[nrt0] | <.*> | \[.*\] | %\w+%? | __\w+__ | @\w+@ | (?-i:\$[A-Za-z_]+\d?|\$[A-Z_\d]+)
            | none | null | nil | undefined | true | false | yes | no | on | off | todo | tbd | n/a | string
            | function | object | number | boolean | required | optional | hidden | masked | inherit | read | write )\Z
      | (?<![a-z])(?: your | (?:insert|replace|enter)[-_ ] | [-_ ]here\Z | dummy | fake | sample )
      | placeholder | redacted | example | [-_ ]here\Z""",
    re.VERBOSE | re.IGNORECASE,
)
_WORD = re.compile(r"[A-Za-z][a-z_]{,14}|[A-Z_]{,15}|[A-Za-z .-]{,10}")
_COMMON = re.compile(r"\d{0,8}|(.)\1*+|localhost|127\.0\.0\.1|sha\d+|base64|oauth2", re.DOTALL)
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|\d+")
_LETTER = re.compile(r"[A-Za-z]")
_DIGIT = re.compile(r"\d")
_OPAQUE = re.compile(r"[\w+/=.~:!@#$%^&*-]{8,}", re.ASCII)


def is_placeholder(value: str) -> bool:
    return bool(_PLACEHOLDER.search(value))


def is_weak(value: str) -> bool:
    """Whether it could as well be a word or a name in the text around it."""
    return len(value) < SHORTEST or bool(_COMMON.fullmatch(value) or _WORD.fullmatch(value))


def is_made_up(value: str) -> bool:
    """Whether it is unlike any word: it mixes letters with digits, or changes case at random."""
    if not (_OPAQUE.fullmatch(value) and _LETTER.search(value)):
        return False
    return bool(_DIGIT.search(value)) or is_random(value)


def is_random(value: str) -> bool:
    return len(value) >= 16 and bool(_OPAQUE.fullmatch(value)) and len(_PIECE.findall(value)) * 3.2 > len(value)
