"""Keep Python's bytecode from one check of a worktree to the next. Compiling can be most of a short suite's time."""

from __future__ import annotations

import os
from contextlib import suppress

from podium.gates import made
from podium.gates.store import Store


def drop_stale(store: Store) -> None:
    """Python goes by a source's size and whole second, so it would miss a quick edit that keeps the size."""
    for entry in made.caches(store):
        path = store.repo.root / entry
        folder, files = (path, list(path.glob("*.pyc"))) if entry.endswith("/") else (path.parent, [path])
        if folder.name != "__pycache__":
            continue
        for file in files:
            source = folder.with_name(file.name.partition(".")[0] + ".py")
            with suppress(FileNotFoundError):
                if not source.exists() or source.stat().st_ctime_ns >= file.stat().st_mtime_ns:
                    file.unlink()
        # The folder of a deleted package would still import.
        with suppress(OSError):
            os.removedirs(folder)
