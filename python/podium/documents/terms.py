"""Text and queries, in the form that FTS5 is given them."""

import re
import unicodedata
from itertools import accumulate, pairwise

from podium.model.errors import UserError

# Chinese and Japanese have no spaces, and Korean joins endings to its words, so each character is indexed as a word.
_UNSPACED = re.compile(
    "([\u3005-\u3007\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3\uf900-\ufaff\uff66-\uff9f\U00020000-\U000323af]+)"
)
_GAP = "\x01"
MARK = "\x02"
_QUOTED = re.compile('["“”„]([^"“”„]*)["“”]')
# In a small folder these can be rare enough to outrank the words that a question is about.
_FILLER = re.compile(
    "a|about|an|and|are|as|at|be|by|can|could|did|do|does|for|from|has|have|how|i|if|in|is|it|its|me|my|of|on|or|our"
    "|s|should|t|that|the|their|there|these|they|this|to|was|we|were|what|when|where|which|who|why|with|would|you|your",
    re.IGNORECASE,
)


def indexed(text: str) -> str:
    plain = text.replace(_GAP, " ").replace(MARK, " ")
    return plain if plain.isascii() else _UNSPACED.sub(lambda run: _GAP + _GAP.join(run[0]) + _GAP, plain)


def restored(marked: str) -> tuple[str, list[int]]:
    """The text that was indexed, and the offset of each MARK that a search put in it."""
    pieces = marked.replace(_GAP, "").split(MARK)
    return "".join(pieces), list(accumulate(len(piece) for piece in pieces[:-1]))


def expression(query: str) -> str:
    """Matches any word or quoted phrase. Only letters and digits get in, and in quotes, so nothing is syntax."""
    parts = _QUOTED.split(query)
    phrases = [" ".join(words) for part in parts[1::2] if (words := _words(part))]
    loose = [term for part in parts[::2] for word in _words(part) for term in _terms(word)]
    terms = phrases + [term for term in loose if not _FILLER.fullmatch(term)] or loose
    if not terms:
        raise UserError("The query has no words. Give a few words, a question or a quoted phrase.")
    return " OR ".join(f'"{indexed(term)}"' for term in dict.fromkeys(terms))


def _words(text: str) -> list[str]:
    # Not \w, which would cut a word at each combining accent or vowel sign.
    kept = "".join(char if unicodedata.category(char)[0] in "LMN" else " " for char in text)
    return [word for word in kept.split() if any(map(str.isalnum, word))]


def _terms(word: str) -> list[str]:
    """The word itself, except that a run of unspaced characters gives each neighbouring pair."""
    terms = []
    for run in filter(None, _UNSPACED.split(word)):
        terms += [a + b for a, b in pairwise(run)] if len(run) > 1 and _UNSPACED.match(run) else [run]
    return terms
