"""Keep what files held before a check rewrote them.

Nothing is put back, since an edit that somebody made while the check ran looks the same.
"""

import os
import re
import shlex
from collections.abc import Sequence

from podium.git.names import readable
from podium.git.repo import Repo
from podium.git.snapshot import keep
from podium.git.survey import split
from podium.model.checks import Rewrite
from podium.model.snapshot import Snapshot

_LISTED = 20


def rescue(repo: Repo, before: Snapshot, after: Snapshot, earlier: Sequence[Rewrite]) -> list[Rewrite]:
    """`earlier`, and the further files of `before` that `after` has changed or lost."""
    changed = split(repo.git("diff-tree", "-r", "-z", "--name-only", "--diff-filter=a", before.tree, after.tree, "--"))
    known = {path for rewrite in earlier for path in rewrite.paths}
    paths = [path for path in changed if readable(path) not in known]
    if not paths:
        return list(earlier)
    name = f"rewritten/{before.tree[:10]}"
    keep(repo, before, f"refs/podium/{name}")
    arguments = ["--", *paths]
    if paths[_LISTED:] or not all(map(str.isprintable, paths)):
        listing = repo.home / f"{name}-{after.tree[:10]}"
        listing.parent.mkdir(parents=True, exist_ok=True)
        listing.write_bytes(os.fsencode("\0".join(paths)))
        arguments = ["--pathspec-file-nul", f"--pathspec-from-file={listing}"]
    literal = ["--literal-pathspecs"] if any(re.search(r"[*?\[\\]|^:", path) for path in paths) else []
    command = ["git", "-C", str(repo.root), *literal, "restore", f"--source=refs/podium/{name}", *arguments]
    return [*earlier, Rewrite(tuple(map(readable, paths)), shlex.join(command))]
