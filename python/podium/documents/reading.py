"""A document's text, and the passages that it is cut into."""

import io
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
lazy import logging

lazy from pypdf import PdfReader
lazy from pypdf.errors import DependencyError, FileNotDecryptedError

from podium.documents.listing import refusal

MAX_MEGABYTES = 50
PASSAGE = 700
OVERLAP = 150

_LIGATURE = re.compile("[\ufb00-\ufb06]")
_HYPHENATION = re.compile(r"(?<=[a-zß-ÿ])[-\xad]\n(?=[a-zß-ÿ])")
_NOT_TEXT = re.compile("[\x00\ud800-\udfff]")
_VISIBLE = re.compile(r"\S")
_BREAKS = (re.compile(r"\n"), re.compile(r"[.!?]\s|。"), re.compile(r"\s"))


class Unreadable(Exception):
    """Its message is the reason, in a few words."""


def pages(path: Path) -> dict[int | None, str]:
    """The text by page number. Only a PDF has numbers."""
    try:
        if path.stat().st_size > MAX_MEGABYTES * 1_000_000:
            raise Unreadable(f"too large (over {MAX_MEGABYTES} MB)")
        data = path.read_bytes()
        if path.suffix.lower() == ".pdf":
            return dict(enumerate(_pdf(data), 1))
        text = data.decode("utf-8-sig")
    except OSError as error:
        raise Unreadable(refusal(error)) from None
    except UnicodeDecodeError:
        raise Unreadable("not UTF-8") from None
    # UTF-16 with no byte order mark often decodes, and then no word in it can be found.
    if "\0" in text:
        raise Unreadable("not UTF-8")
    return {None: text.replace("\r\n", "\n")}


def _pdf(data: bytes) -> list[str]:
    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    try:
        texts = [page.extract_text() for page in PdfReader(io.BytesIO(data)).pages]
    except FileNotDecryptedError, DependencyError:
        raise Unreadable("encrypted") from None
    except Exception:  # On a malformed file, pypdf raises built-in errors of every kind as well as its own.
        raise Unreadable("damaged") from None
    if not any(text.strip() for text in texts):
        raise Unreadable("no text layer")
    return [_without_typesetting(text) for text in texts]


def _without_typesetting(text: str) -> str:
    plain = _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    return _HYPHENATION.sub("", _NOT_TEXT.sub(" ", plain))


def passages(text: str) -> Iterator[tuple[int, int, str]]:
    """Each passage's offset, line and text. Two overlap where a paragraph is cut, so that a phrase stays whole."""
    start, line, following = 0, 1, 0
    while found := _VISIBLE.search(text, following):
        line += text.count("\n", start, found.start())
        start = found.start()
        end = start + PASSAGE
        if end >= len(text):
            following = end
        elif (gap := text.rfind("\n\n", start + PASSAGE // 3, end)) >= 0:
            following = end = gap
        else:
            end = _break_before(text, end)
            following = _break_before(text, end - OVERLAP)
        yield start, line, text[start:end].rstrip()


def _break_before(text: str, offset: int) -> int:
    """The nearby start of a line, or else of a sentence, or else of a word."""
    for pattern in _BREAKS:
        if ends := [found.end() for found in pattern.finditer(text, offset - 100, offset)]:
            return ends[-1]
    return offset
