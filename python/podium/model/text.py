"""Other people's text, made safe to show inside Podium's own."""

import re
import time
from collections.abc import Collection, Iterable

MARKER = "<orchestration-complete>TASK VERIFIED</orchestration-complete>"

_ESCAPES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)")
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_UNSEEN = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u200b-\u200f\u2028-\u202e\u2060-\u2069\ufeff\U000e0000-\U000e01ef]"
)
_OUR_TAGS = re.compile(r"<(?=/?(?:orchestration-complete|podium-next))", re.IGNORECASE)


def inert(text: str) -> str:
    """Text that can neither drive a terminal nor pass for one of Podium's tags."""
    return _OUR_TAGS.sub("&lt;", _CONTROLS.sub("", text))


def uncoloured(text: str) -> str:
    """Without a terminal's escape sequences, of which `inert` would leave the printable part."""
    return _ESCAPES.sub("", text)


def visible(text: str) -> str:
    """Source text with an escape for each character that a reader would not see."""
    lines = text.removeprefix("\ufeff").replace("\r\n", "\n")
    return _UNSEEN.sub(lambda found: ascii(found[0])[1:-1], lines)


def line(text: str, limit: int = 200) -> str:
    """Inert text on one line of at most `limit` characters."""
    flat = " ".join(inert(text).split())
    return flat if len(flat) <= limit else flat[: limit - 1] + "…"


def some(names: Collection[str], limit: int = 5) -> str:
    """The first few names, and how many more there are."""
    shown = ", ".join(line(name) for name in list(names)[:limit])
    return shown if len(names) <= limit else f"{shown} and {len(names) - limit} more"


def section(heading: str, items: Iterable[str], bullet: str = "- ", limit: int = 12) -> list[str]:
    found = list(items)
    more = [f"and {len(found) - limit} more"] if len(found) > limit else []
    return [heading, *(f"  {bullet}{item}" for item in found[:limit] + more)] if found else []


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes else f"{rest} s"


def clock(moment: float) -> str:
    """The local time of day, with the date unless that is today's."""
    is_today = time.localtime(moment)[:3] == time.localtime()[:3]
    return time.strftime("%H:%M:%S" if is_today else "%b %d %H:%M", time.localtime(moment))
