"""The user's words, parted into what a squad is to read and what it is to look for."""

import os
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import islice
from pathlib import Path

from msgspec import Struct

from podium.git.pulls import Pull, pull_span
from podium.git.repo import Repo
from podium.git.spans import branch_span, range_span
from podium.git.survey import split
from podium.model.errors import UserError
from podium.model.squad import Span, Target
from podium.model.text import line

_LONGEST = 1024
"""No longer word is scope. This also bounds the search for a closing quote."""
_WORD = re.compile(rf"""@?(["'`])((?:(?!\1).){{1,{_LONGEST}}})\1(?::\d+)?[,:]?(?!\S)|\S+""")
_LINES = re.compile(r"(?::\d+(?:[-:]\d+)?|#L\d+(?:-L?\d+)?)\Z")
_EXTENSION = re.compile(r"(?<!\.)\.[A-Za-z*][\w*]*\Z")
_NUMBER = r"([1-9][0-9]{0,8})"
_PULL = re.compile(
    rf"(?:[#!]|(?:pr|mr|(?:pull|merge)[ -]request)(?:/|[ \t]*[#!]?)){_NUMBER}[,:.]?(?!\S)", re.IGNORECASE
)
_PULL_URL = re.compile(rf"(https?://[^?#]+?)/(?:pull|(?:-/)?merge_requests)/{_NUMBER}(?:[/?#].*)?", re.IGNORECASE)
_REVISION = re.compile(r"[\w@][\w./@{}~^+-]*(?<![./])")
_PLAINLY_REVISION = re.compile(r"HEAD(?:[~^@].*)?|(?=.*[a-f])[0-9a-f]{7,64}|v\d+\.\d.*|(?:origin|upstream)/.+")


class _Word(Struct, frozen=True):
    text: str
    """Without quotes, `@`, line numbers and closing punctuation."""
    start: int
    end: int
    marked: bool
    """Whether it is set apart from a sentence by quotes, `@` or a colon."""
    last: bool


class _Change(Struct, frozen=True):
    """A pull request or the two sides of a range, and where the words name it."""

    named: Pull | tuple[str, str]
    start: int
    end: int


def target_of(repo: Repo, directory: Path, words: str, base: str | None = None) -> Target:
    """Only leading words are scope. `directory` is where the user is, and `base` is their `--base`."""
    words = words.strip()
    places = _Places(repo, directory, None if base is None else branch_span(repo, base))
    change = _leading_change(places, words)
    if change:
        if base is not None:
            raise UserError(f"--base and '{line(words[change.start : change.end])}' both name a change. Leave one out.")
        span = pull_span(repo, change.named) if isinstance(change.named, Pull) else range_span(repo, *change.named)
        paths, end = _scope(_Places(repo, directory, span), words, change)
        # A word before it may have only looked like a path, and then it is part of the goal.
        if end >= change.end:
            return Target(span, paths, words[end:].lstrip())
    paths, end = _scope(places, words, None)
    return Target(places.span, paths, words[end:].lstrip())


def _words(words: str) -> Iterator[_Word]:
    for found in _WORD.finditer(words):
        typed = found[0]
        if len(typed) > _LONGEST or "\0" in typed:
            return
        text = found[2] or re.sub(r"(?:[,:]|(?<=\w)\.)\Z", "", typed)
        marked = bool(found[2]) or typed.startswith("@") or typed.endswith(":")
        yield _Word(_LINES.sub("", text), found.start(), found.end(), marked, found.end() == len(words))


def _leading_change(places: _Places, words: str) -> _Change | None:
    """Found before the paths are, because a path may exist only in its commits."""
    for word in _words(words):
        if change := _change_at(places, words, word):
            return change
        if not (places.find(word.text) or _has_form_of_path(word.text) or places.has_parent(word.text)):
            break
    return None


def _change_at(places: _Places, words: str, word: _Word) -> _Change | None:
    if word.start == 0 and word.last and re.fullmatch(_NUMBER, words):
        return _Change(Pull(int(words)), 0, word.end)
    if found := _PULL.match(words, word.start):
        return _Change(Pull(int(found[1])), word.start, found.end())
    if found := _PULL_URL.fullmatch(word.text):
        return _Change(Pull(int(found[2]), found[1]), word.start, word.end)
    start, dots, end = word.text.partition("..." if "..." in word.text else "..")
    sides = [start, end] if end else [start]
    if not dots or not all(_REVISION.fullmatch(side) and ".." not in side for side in sides) or places.find(word.text):
        return None
    alone = word.last and dots == ".." and bool(end)
    if alone or any(_PLAINLY_REVISION.fullmatch(side) or places.repo.resolve(side) for side in sides):
        return _Change((start, end or "HEAD"), word.start, word.end)
    return None


def _scope(places: _Places, words: str, change: _Change | None) -> tuple[tuple[str, ...], int]:
    """The paths that the leading words name, and where the goal begins."""
    paths: dict[str, None] = {}
    certain = end = 0
    for word in _words(words):
        if change and change.start <= word.start < change.end:
            certain, end = len(paths), change.end
            continue
        if change and word.start >= change.end and _change_at(places, words, word):
            raise UserError("Name only one range or pull request. To mention another, put it later in the goal.")
        if paths and word.text == "and":
            continue
        found = places.find(word.text)
        if not found:
            _refuse_mistake(places, word)
            break
        paths.update(dict.fromkeys(found))
        # "tests" may open a sentence, so it counts only if scope follows it, or nothing does.
        if word.marked or word.last or not places.is_plain_word(word.text):
            certain, end = len(paths), word.end
    return tuple(islice(paths, certain)), end


def _refuse_mistake(places: _Places, word: _Word) -> None:
    """Raise if a word that names nothing in the project was still meant as a path."""
    text = word.text.removeprefix("@")
    if "://" in text or not text.strip("/"):
        return
    explicit = text == ".." or text.startswith(("./", "../", "~/"))
    if not places.names_for(text):
        # "/login" and "/home" are more often routes than files.
        real = "/" in text.strip("/") and os.path.lexists(Path(text).parent if _EXTENSION.search(text) else text)
        if explicit or real or word.last or not text.startswith("/"):
            raise UserError(f"{line(text)} is outside the project, {line(str(places.root))}. Name a path inside it.")
        return
    formed = _has_form_of_path(text)
    alone = word.last and (formed or ("/" in text and not text.isupper())) and " " not in text.partition("/")[0]
    mentioned = formed and word.text.startswith("@")
    if explicit or alone or mentioned or text.startswith("/") or places.has_parent(text):
        if _REVISION.fullmatch(text) and places.repo.resolve(text):
            return
        raise UserError(f"Found no file or folder '{line(text)}'. Check the spelling, or put it later in the goal.")


def _has_form_of_path(text: str) -> bool:
    return text.endswith("/") or bool(_EXTENSION.search(text))


class _Places:
    """The files and folders that a word can name: those on disk, and those in the span's commits."""

    def __init__(self, repo: Repo, directory: Path, span: Span | None) -> None:
        self.repo, self.span = repo, span
        self.root = Path(os.path.realpath(repo.root))
        self._starts = (directory, self.root)
        self._found: dict[str, tuple[str, ...]] = {".": ("",), "": ()}

    def find(self, text: str) -> tuple[str, ...]:
        if text not in self._found:
            # A name can begin with "@" itself.
            self._found[text] = self._search(text) or (self._search(text[1:]) if re.match("@.", text) else ())
        return self._found[text]

    def names_for(self, text: str) -> list[str]:
        """What `text` would be called from the root, seen from each starting point that keeps it inside."""
        path = Path(text).expanduser() if text.startswith("~/") else text
        reached = dict.fromkeys(Path(os.path.realpath(start / path)) for start in self._starts)
        return ["/".join(place.relative_to(self.root).parts) for place in reached if place.is_relative_to(self.root)]

    def has_parent(self, text: str) -> bool:
        parent = text.rstrip("/").rpartition("/")[0]
        return bool(parent) and any(map(self._exists, self.names_for(parent)))

    def is_plain_word(self, text: str) -> bool:
        """Whether prose could hold this name by chance, as it could "docs" or "configure" but not "Makefile"."""
        if not re.fullmatch(r"\w[\w-]*", text):
            return False
        return text.islower() or not (self.root / self.find(text)[0]).is_file()

    def _search(self, text: str) -> tuple[str, ...]:
        names = self.names_for(text)
        for name in names:
            if self._exists(name):
                return (name,)
        # Prose has stars and question marks too.
        if re.search(r"[*?\[]", text) and ("/" in text or _EXTENSION.search(text)):
            for name in names:
                pattern = name.split("/")
                if found := sorted(known for known in self._listed if _matches(known.split("/"), pattern)):
                    return tuple(found)
        return ()

    def _exists(self, name: str) -> bool:
        return os.path.lexists(self.root / name) or name in self._committed

    @cached_property
    def _committed(self) -> set[str]:
        """The old commit counts too, for the files that the change deletes."""
        commits = filter(None, (self.span.old, self.span.new)) if self.span else ()
        return {name for commit in commits for name in split(self.repo.git("ls-tree", "-rtz", "--name-only", commit))}

    @cached_property
    def _listed(self) -> set[str]:
        files = split(self.repo.git("ls-files", "-z", "--cached", "--others", "--exclude-standard"))
        folders = {name[: slash.start()] for name in files for slash in re.finditer("/", name)}
        return {name.rstrip("/") for name in files} | folders | self._committed


def _matches(parts: list[str], pattern: list[str]) -> bool:
    """As in a shell: `*` stays within one name, and `**` stands for any number of folders."""
    reached = {0}
    for piece in pattern:
        if piece == "**":
            reached = set(range(min(reached), len(parts) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(parts) and fnmatchcase(parts[at], piece)}
        if not reached:
            return False
    return len(parts) in reached
