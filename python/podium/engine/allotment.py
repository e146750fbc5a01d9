"""Who reads what. Everyone reads everything if the budget allows; otherwise each lens narrows to its own field."""

import fnmatch
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from podium.engine.material import Material
from podium.git.names import is_generated, is_test, language
from podium.git.repo import git
from podium.model.squad import Lens

_CODE_WORD = re.compile(r"\b(?:\w+_\w+|[A-Za-z][a-z]+[A-Z]\w+|\w{3,}(?=\(\)))")
_MOST_CODE_WORDS = 20
_MISSES = 50


class Piece(NamedTuple):
    path: str
    number: int
    of: int
    text: str


Parts = list[list[Piece]]


def allot(
    material: Material, lenses: Mapping[str, Lens], most_parts: int, goal: str, thorough: bool
) -> dict[str, Parts]:
    """Unless `thorough`, only a lens's own field is worth a further part."""
    ordinary = sorted(material.sizes.keys() - material.generated - material.skipped.keys(), key=_usual_order)
    ordinary = ordinary or sorted(material.generated)
    shared, fits = _pack(material, ordinary, most_parts)
    asked = {} if fits else _asked_about(material, ordinary, goal)
    allotted = {}
    for name, lens in lenses.items():
        parts = shared if fits else _narrowed(material, ordinary, lens, most_parts, asked, thorough)
        # Lock files and the like are long, so they go only to those who ask, and only where there is room left.
        extras = _matching(sorted(material.generated.difference(ordinary)), lens.files)
        allotted[name] = _pack(material, extras, len(parts), parts)[0]
    return allotted


def _usual_order(path: str) -> tuple[bool, bool, bool, int, str]:
    return is_generated(path), not language(path), is_test(path), path.count("/"), path


def _narrowed(
    material: Material, paths: Sequence[str], lens: Lens, most_parts: int, asked: Mapping[str, int], thorough: bool
) -> Parts:
    named, hits = set(_matching(paths, lens.files)), _hits(material, lens.words)

    def rank(path: str) -> tuple[int, bool, int, int]:
        is_aside = is_generated(path) or (path not in named and (is_test(path) or not language(path)))
        return -asked.get(path, 0), is_aside, -(path in named) - (path in hits), -hits.get(path, 0)

    ranked = sorted(paths, key=rank)
    if thorough or not (lens.files or lens.words):
        return _pack(material, ranked, most_parts)[0]
    field = named | hits.keys() | asked.keys()
    parts, _ = _pack(material, [path for path in ranked if path in field], most_parts)
    source = [path for path in ranked if path not in field and language(path) and not is_test(path)]
    return _pack(material, source if any(parts) or source else ranked, len(parts), parts)[0]


def _asked_about(material: Material, paths: Sequence[str], goal: str) -> dict[str, int]:
    """Files that the user's words name, and after them the source files that hold a name from those words."""
    words = {word.rstrip(".").removeprefix("./") for word in re.findall(r"[\w./-]+", goal)}
    words |= {word.rpartition("/")[2] for word in words}
    holding = _hits(material, list(dict.fromkeys(_CODE_WORD.findall(goal)))[:_MOST_CODE_WORDS])
    found = {path: 1 for path in paths if path in holding and language(path) and not is_test(path)}
    return found | {path: 2 for path in paths if "." in (name := path.rpartition("/")[2]) and name in words}


def _matching(paths: Iterable[str], globs: Sequence[str]) -> list[str]:
    pattern = re.compile("|".join(map(fnmatch.translate, globs)) or "(?!)", re.IGNORECASE)
    return list(filter(pattern.match, paths))


def _hits(material: Material, words: Sequence[str]) -> dict[str, int]:
    """For each file that holds any of the words, on how many lines."""
    if not words:
        return {}
    patterns = [argument for word in words for argument in ("-e", word)]
    options = ("-I", "-c", "-z", "-i", "-F", "--no-color", "--no-textconv", "--no-recurse-submodules")
    found = git(material.repo.root, "grep", *options, *patterns, material.new, "--", fine=(1,))
    return {path: int(lines) for path, lines in re.findall(rf"{material.new}:([^\0]*)\0(\d+)\n", found)}


def _pack(material: Material, paths: Sequence[str], most_parts: int, start: Parts | None = None) -> tuple[Parts, bool]:
    """Each piece goes into the first part with room for it. Also gives whether all of them found room."""
    parts = [list(part) for part in start or [[]]]
    free = [material.room - sum(len(piece.text.encode()) for piece in part) for part in parts]
    misses = 0
    for path, texts in material.pieces(paths):
        for number, text in enumerate(texts, 1):
            size = len(text.encode())
            if size > max(free) and len(parts) < most_parts:
                parts.append([])
                free.append(material.room)
            if (index := next((index for index, room in enumerate(free) if size <= room), None)) is None:
                misses += 1
                break
            parts[index].append(Piece(path, number, len(texts), text))
            free[index] -= size
        if misses > _MISSES:
            break
    return parts, not misses
