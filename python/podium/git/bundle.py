"""Git bundles, by which files travel to another machine."""

import tempfile
import uuid
from collections.abc import Sequence
from pathlib import Path

from podium.git.repo import Repo, git
from podium.git.snapshot import FIXED_IDENTITY
from podium.model.locks import locked


def of_history(repo: Repo, commit: str, *known: str) -> bytes:
    """The commit and its ancestors, less those that are `known`."""
    ref = f"refs/podium/bundles/{uuid.uuid4().hex}"
    repo.update_ref(ref, commit, env=FIXED_IDENTITY)
    try:
        with tempfile.TemporaryDirectory(prefix="podium-") as scratch:
            repo.git("bundle", "create", "--quiet", f"{scratch}/bundle", ref, "--not", *known)
            return Path(scratch, "bundle").read_bytes()
    finally:
        repo.git("update-ref", "-d", ref)


def of_trees(repo: Repo, trees: Sequence[str], head: str, known: str) -> bytes:
    for tree in trees:
        head = repo.git("commit-tree", "--no-gpg-sign", "-p", head, "-m", "Podium", tree, env=FIXED_IDENTITY).strip()
    return of_history(repo, head, known)


def take_in(repo: Repo, bundle: bytes) -> None:
    """Store its objects, and move no ref."""
    with tempfile.TemporaryDirectory(prefix="podium-") as scratch:
        Path(scratch, "bundle").write_bytes(bundle)
        repo.git("bundle", "unbundle", f"{scratch}/bundle")


def as_clone(history: bytes, commit: str, root: Path) -> Repo:
    """A checkout of the commit, made only once."""
    repo = Repo(root, root / ".git")
    with locked(root.with_suffix(".lock")):
        if not (repo.common.is_dir() and repo.resolve("HEAD") == commit):
            root.mkdir(exist_ok=True)
            git(root, "init", "--quiet", "--template=", f"--object-format={'sha1' if len(commit) == 40 else 'sha256'}")
            take_in(repo, history)
            repo.git("checkout", "--quiet", "--force", "--detach", commit)
    return repo
