"""Where one run keeps the receipts and logs of one directory."""

import os
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import quote

import msgspec
from msgspec import Struct

from podium.gates.output import digest
from podium.gates.receipt import Receipt
from podium.git.repo import Repo


class Store(Struct, frozen=True):
    repo: Repo
    scope: str
    is_shared: bool = False

    @property
    def shared(self) -> Store:
        """What all the run's directories have in common."""
        return Store(self.repo, self.scope, is_shared=True)

    @property
    def lock(self) -> Path:
        """Shared by every run in the directory."""
        return self.repo.home / "checks" / f"{digest(str(self.repo.root))}.lock"

    @property
    def folder(self) -> Path:
        place = "shared" if self.is_shared else digest(str(self.repo.root))[:8]
        return self.repo.home / "checks" / quote(self.scope, safe="") / place

    def receipt(self, name: str) -> Receipt | None:
        return self.load(f"{name}/receipt", Receipt)

    def latest(self, key: str) -> Receipt | None:
        name = self.load(key, str)
        return self.receipt(name) if name else None

    def file(self, receipt: Receipt, *keys: str) -> None:
        self.save(f"{receipt.id}/receipt", receipt)
        for key in keys:
            self.save(key, receipt.id)

    def members(self, name: str) -> set[str]:
        return self.load(name, set[str]) or set()

    def add(self, name: str, members: Iterable[str]) -> None:
        self.save(name, sorted(self.members(name).union(members)))

    def load[T](self, name: str, kind: type[T]) -> T | None:
        try:
            return msgspec.json.decode((self.folder / f"{name}.json").read_bytes(), type=kind)
        except FileNotFoundError, msgspec.DecodeError, UnicodeError:
            return None

    def save(self, name: str, value: object) -> None:
        self.write(f"{name}.json", msgspec.json.encode(value))

    def write(self, name: str, content: bytes) -> None:
        # Hooks read without the lock.
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(f".{os.urandom(4).hex()}")
        draft.write_bytes(content)
        draft.replace(path)
