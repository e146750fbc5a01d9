"""What a squad reads, as text: a change's diff or whole files, with line numbers and with secrets masked."""

import re
from collections.abc import Iterable, Iterator, Sequence

from podium.findings.secrets import mask, secrets_in
from podium.git import diff
from podium.git.names import is_generated, language, readable
from podium.git.repo import Repo
from podium.git.survey import split
from podium.model.text import line, visible

BYTES_A_TOKEN = 3
"""On the safe side, for numbered code."""
LARGEST_FILE = 1_000_000
CONTEXT = 10
_WIDTH = 1_000
_HEADING_ROOM = 400
_BATCH = 200
_HUNK = re.compile(r"@@ -\d+(?:,\d+)? \+(\d+)")
_MEDIA = re.compile(r"(?i)\.(?:png|jpe?g|gif|webp|ico|pdf|zip|gz|jar|woff2?|[ot]tf|eot|mp[34]|wav|so|dll|exe|wasm)\Z")
Row = tuple[str, str]
"""A margin and a line."""


class Material:
    def __init__(self, repo: Repo, old: str | None, new: str, paths: Sequence[str], tokens: int) -> None:
        self.repo, self.old, self.new, self.room = repo, old, new, tokens * BYTES_A_TOKEN
        self.sizes: dict[str, int] = {}
        """Of every file in scope, in bytes."""
        self.skipped: dict[str, str] = {}
        """Why a file is not fit for reading. One that only its content shows to be binary is added when loaded."""
        self._changes: dict[str, tuple[diff.Change, str]] = {}
        self._pieces: dict[str, list[str]] = {}
        if old:
            patches = diff.patches(repo, old, new, paths or None, CONTEXT)
            self._changes = {change.path: (change, patch) for change, patch in patches.items()}
            self.sizes = {change.path: len(patch) * (change.status != "deleted") for change, patch in patches.items()}
        else:
            for entry in split(repo.git("--literal-pathspecs", "ls-tree", "-r", "-l", "-z", new, "--", *paths)):
                details, _, path = entry.partition("\t")
                size = details.split()[3]
                self.sizes[path] = int(size) if size.isdecimal() else 0
                self.skipped |= {} if size.isdecimal() else {path: "submodule"}
        self.skipped |= {path: "over 1 MB" for path, size in self.sizes.items() if size > LARGEST_FILE}
        self.skipped |= dict.fromkeys(filter(_MEDIA.search, self.sizes), "binary")
        # An edit to vendored or built code is as much a part of a change as any other.
        self.generated = {path for path in self.sizes if is_generated(path) and not (old and language(path))}

    def pieces(self, paths: Sequence[str]) -> Iterator[tuple[str, list[str]]]:
        """Each file in as many pieces as it takes for one to fit a brief. Files are loaded as they are asked for."""
        for start in range(0, len(paths), _BATCH):
            batch = [path for path in paths[start : start + _BATCH] if path not in self.skipped]
            fresh = [path for path in batch if path not in self._pieces]
            now = diff.read(self.repo, self.new, fresh)
            before = diff.read(self.repo, self.old, fresh) if self.old else {}
            for path in batch:
                if path not in self._pieces:
                    self._pieces[path] = self._load(path, now.get(path, ""), before.get(path, ""))
                yield path, self._pieces[path]

    def _load(self, path: str, text: str, before: str) -> list[str]:
        name = line(readable(path), _HEADING_ROOM // 4)
        if "\0" in text:
            self.skipped[path] = "binary"
            return []
        if not self.old:
            return self._cut(name, _of_file(mask(text, path=path)))
        change, patch = self._changes[path]
        head, hunk, rest = patch.partition("\n@@ ")
        name += f" ({change.status}{f' from {line(readable(change.old_path), 80)}' if change.old_path else ''})"
        name += "".join(f", {mode}" for mode in re.findall(r"(?m)^new mode \d+", head))
        if change.status == "deleted":
            return self._cut(name, ())
        if "\nBinary files " in head:  # an attribute can make git say so of any file
            return self._cut(f"{name}, shown whole", _of_file(mask(text, path=path)))
        # A hunk can start inside a key, where nothing around shows that it is one.
        known = secrets_in(text, path) | secrets_in(before, path)
        return self._cut(name, _of_diff(mask(hunk + rest, known, path)))

    def _cut(self, name: str, rows: Iterable[Row]) -> list[str]:
        chunks: list[list[str]] = [[]]
        used = 0
        for row in (f"{margin}|{part}" for margin, text in rows for part in _folded(text)):
            size = len(row.encode()) + 1
            if used and used + size > self.room - _HEADING_ROOM:
                chunks.append([])
                used = 0
            chunks[-1].append(row)
            used += size
        headings = [f"{name}, piece {n} of {len(chunks)}" if chunks[1:] else name for n in range(1, len(chunks) + 1)]
        return ["\n".join([f"### {heading}", *rows, ""]) for heading, rows in zip(headings, chunks, strict=True)]


def _folded(text: str) -> list[str]:
    """A long line goes on in further rows, since its end is where something would be hidden."""
    if len(text) <= _WIDTH:
        return [text]
    text = re.sub(r"\s{200,}", " [white space] ", text)
    return [text[start : start + _WIDTH] for start in range(0, len(text), _WIDTH)]


def _of_file(text: str) -> Iterator[Row]:
    lines = visible(text).removesuffix("\n").split("\n") if text else []
    return ((f"{number} ", row) for number, row in enumerate(lines, 1))


def _of_diff(patch: str) -> Iterator[Row]:
    """Numbers are those of the new file, so a removed line has none."""
    number = 0
    for row in visible(patch).split("\n"):
        if hunk := _HUNK.match(row):
            number = int(hunk[1])
            # Git names the enclosing function, cut short. A lone word there may be the start of a key.
            context = row.split("@@", 2)[2].strip()
            if number > 1:
                yield "…", context if " " in context else ""
        elif row.startswith("-"):
            yield "-", row[1:]
        elif row.startswith(("+", " ")):
            yield f"{number}{row[0]}", row[1:]
            number += 1
