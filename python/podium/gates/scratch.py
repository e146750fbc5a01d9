"""A throw-away checkout of a tree, outside the project."""

from __future__ import annotations

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from podium.git.repo import Repo
from podium.model.settings import Settings


@contextmanager
def checkout(repo: Repo, tree: str, settings: Settings, progress: Callable[[str], None]) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="podium-base-") as scratch:
        root, env = Path(scratch, repo.root.name), {"GIT_INDEX_FILE": f"{scratch}/index"}
        repo.git("read-tree", tree, env=env)
        repo.git("checkout-index", "--all", f"--prefix={root}/", env=env)
        yield root
