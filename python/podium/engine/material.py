"""What a squad reads, as text: a change's diff or whole files, with line numbers and with secrets masked."""

import re
from collections.abc import Iterator, Sequence

from podium.findings.secrets import mask
from podium.git import diff
from podium.git.names import is_generated, readable
from podium.git.repo import Repo
from podium.git.survey import split
from podium.model.text import line, visible

BYTES_A_TOKEN = 3
"""On the safe side, for numbered code."""
LARGEST_FILE = 1_000_000
LONGEST_LINE = 2_000
CONTEXT = 10
_HEADING_ROOM = 400
_HUNK = re.compile(r"@@ -\d+(?:,\d+)? \+(\d+)")


class Material:
    def __init__(self, repo: Repo, old: str | None, new: str, paths: Sequence[str], tokens: int) -> None:
        self.repo, self.new, self.room = repo, new, tokens * BYTES_A_TOKEN
        self.sizes: dict[str, int] = {}
        """Of every file in scope, in bytes."""
        self.skipped: dict[str, str] = {}
        """Why a file is not worth, or not fit for, reading."""
        self._changes: dict[str, tuple[diff.Change, str]] = {}
        self._pieces: dict[str, list[str]] = {}
        if old:
            patches = diff.patches(repo, old, new, paths or None, CONTEXT)
            self._changes = {change.path: (change, patch) for change, patch in patches.items()}
            self.sizes = {path: len(patch) for path, (_, patch) in self._changes.items()}
        else:
            for entry in split(repo.git("--literal-pathspecs", "ls-tree", "-r", "-l", "-z", new, "--", *paths)):
                details, _, path = entry.partition("\t")
                size = details.split()[3]
                self.sizes[path] = int(size) if size.isdecimal() else 0
                self.skipped |= {} if size.isdecimal() else {path: "submodule"}
        self.is_change = bool(old)
        self.skipped |= {path: "over 1 MB" for path, size in self.sizes.items() if size > LARGEST_FILE}
        self.generated = set(filter(is_generated, self.sizes))

    def pieces(self, paths: Sequence[str]) -> Iterator[tuple[str, list[str]]]:
        """Each file in as many pieces as it takes for one to fit a brief. Files are loaded as they are asked for."""
        for start in range(0, len(paths), 200):
            batch = [path for path in paths[start : start + 200] if path not in self.skipped]
            texts = {} if self.is_change else diff.read(self.repo, self.new, set(batch) - self._pieces.keys())
            for path in batch:
                if path not in self._pieces:
                    self._pieces[path] = self._cut(path, texts.get(path, ""))
                yield path, self._pieces[path]

    def _cut(self, path: str, text: str) -> list[str]:
        name = line(readable(path), _HEADING_ROOM // 4)
        if self.is_change:
            change, text = self._changes[path]
            name += f" ({change.status}{f' from {line(readable(change.old_path), 80)}' if change.old_path else ''})"
            head, hunk, rest = text.partition("\n@@ ")
            name += "".join(f", {mode}" for mode in re.findall(r"(?m)^new mode \d+", head))
            text = "\0" if "\nBinary files " in head else (hunk + rest).lstrip("\n")
        if "\0" in text:
            self.skipped[path] = "binary"
            return []
        lines = visible(mask(text, path=path)).removesuffix("\n").split("\n") if text else []
        numbered = _of_diff(lines) if self.is_change else (f"{n} |{text}" for n, text in enumerate(lines, 1))
        chunks: list[list[str]] = [[]]
        used = 0
        for row in numbered:
            # White space is how a line hides its end, so that goes before anything else is cut.
            row = row if len(row) <= LONGEST_LINE else _shortened(re.sub(r"\s{20,}", " [white space] ", row))
            size = len(row.encode()) + 1
            if used and used + size > self.room - _HEADING_ROOM:
                chunks.append([])
                used = 0
            chunks[-1].append(row)
            used += size
        headings = [f"{name}, piece {n} of {len(chunks)}" if chunks[1:] else name for n in range(1, len(chunks) + 1)]
        return ["\n".join([f"### {heading}", *rows, ""]) for heading, rows in zip(headings, chunks, strict=True)]


def _shortened(row: str) -> str:
    start = row.encode()[:LONGEST_LINE].decode(errors="ignore")
    return row if start == row else f"{start} [and {len(row) - len(start):,} more characters]"


def _of_diff(lines: Sequence[str]) -> Iterator[str]:
    """Numbers are those of the new file, so a removed line has none."""
    number = 0
    for text in lines:
        if hunk := _HUNK.match(text):
            number = int(hunk[1])
            if number > 1:
                yield f"…{text.split('@@', 2)[2]}"
        elif text.startswith("-"):
            yield f"-|{text[1:]}"
        elif text.startswith(("+", " ")):
            yield f"{number}{text[0]}|{text[1:]}"
            number += 1
