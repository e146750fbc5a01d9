"""Git bundles, by which files travel to another machine. Several threads may use these on one repository."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from podium.git.repo import Repo, git
from podium.git.snapshot import FIXED_IDENTITY


def of_history(repo: Repo, commit: str, *known: str) -> bytes:
    """The commit and its ancestors, less those that are `known`."""
    # A bundle needs a ref, which is kept out of the user's repository.
    with tempfile.TemporaryDirectory(prefix="podium-") as scratch:
        lender, env = _create(Path(scratch), commit), {"GIT_OBJECT_DIRECTORY": str(repo.common / "objects")}
        lender.git("update-ref", "refs/heads/sent", commit, env=env | FIXED_IDENTITY)
        lender.git("bundle", "create", "--quiet", "bundle", "refs/heads/sent", "--not", *known, env=env)
        return Path(scratch, "bundle").read_bytes()


def of_trees(repo: Repo, trees: Sequence[str], head: str, known: str) -> bytes:
    for tree in trees:
        head = repo.git("commit-tree", "--no-gpg-sign", "-p", head, "-m", "Podium", tree, env=FIXED_IDENTITY).strip()
    return of_history(repo, head, known)


def take_in(repo: Repo, bundle: bytes) -> None:
    """Store its objects. `git bundle unbundle` would trip over a worktree that is just being added."""
    repo.git("unpack-objects", "-q", stdin=_pack(bundle))


def as_clone(history: bytes, commit: str, root: Path) -> Repo:
    """A checkout of the commit, unless there is one already. The caller holds a lock."""
    repo = Repo(root, root / ".git")
    if not (repo.common.is_dir() and repo.resolve("HEAD") == commit):
        _create(root, commit).git("index-pack", "--stdin", stdin=_pack(history))
        repo.git("checkout", "--quiet", "--force", "--detach", commit)
    return repo


def _create(root: Path, commit: str) -> Repo:
    root.mkdir(exist_ok=True)
    git(root, "init", "--quiet", "--template=", f"--object-format={'sha1' if len(commit) == 40 else 'sha256'}")
    return Repo(root, root / ".git")


def _pack(bundle: bytes) -> bytes:
    """An empty line ends a bundle's header."""
    return bundle.partition(b"\n\n")[2]
