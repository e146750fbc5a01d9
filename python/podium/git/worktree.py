"""Checkouts that borrow a repository's objects and leave no trace in it."""

import os
import shutil
from pathlib import Path

from podium.git.repo import Repo, git
from podium.git.survey import config_env, split
from podium.model.errors import UserError
from podium.model.text import line

DEEPEN = "This clone is shallow: run `git fetch --unshallow` (in GitHub Actions, set `fetch-depth: 0`)"

_WHOLE = {"core.sparseCheckout": "false", "core.splitIndex": "false", "index.sparse": "false"}
_CARRIED = ("user.", "filter.", "remote.", "core.autocrlf", "core.eol")


def borrow(repo: Repo, root: Path, tree: str, head: str | None) -> None:
    """Make `root` a repository of its own, with the files of `tree`, HEAD at `head`, and the refs of `repo`.

    This runs the repository's filters, such as Git LFS's, so no hook may call it.
    """
    root.mkdir(parents=True, exist_ok=True)
    own = root / ".git"
    git(root, "init", "-q", "--template=", f"--object-format={repo.git('rev-parse', '--show-object-format').strip()}")
    (own / "objects/info/alternates").write_bytes(os.fsencode(repo.common / "objects") + b"\n")
    (own / "info").mkdir(exist_ok=True)
    for name in ("shallow", "info/exclude", "info/attributes"):
        if (repo.common / name).is_file():
            shutil.copyfile(repo.common / name, own / name)
    for entry in split(repo.git("config", "--local", "--list", "-z")):
        if entry.startswith(_CARRIED):
            git(root, "config", "--add", "--", *entry.partition("\n")[::2])
    refs = repo.git(
        "for-each-ref", "--format=create %(refname) %(objectname)", "refs/heads", "refs/tags", "refs/remotes"
    )
    if head:
        git(root, "update-ref", "--no-deref", "HEAD", head)
    git(root, "update-ref", "--stdin", stdin=os.fsencode(refs))
    # Through the lender, because that is where filters keep their keys and their large files.
    places = {"GIT_DIR": repo.git("rev-parse", "--absolute-git-dir").rstrip("\n"), "GIT_WORK_TREE": str(root)}
    env = {**places, "GIT_INDEX_FILE": str(own / "index"), **config_env(_WHOLE)}
    git(root, "read-tree", "--reset", "-u", "--no-recurse-submodules", tree, env=env)


def borrow_submodules(root: Path, source: Path) -> None:
    """Fill each submodule of `root` that `source` has initialised, at the commit that `root` records."""
    if not (root / ".gitmodules").exists():
        return
    for entry in split(git(root, "ls-files", "-z", "--stage")):
        details, _, path = entry.partition("\t")
        if details.startswith("160000") and (source / path / ".git").exists() and not (root / path / ".git").exists():
            lender, commit = Repo.find(source / path), details.split()[1]
            if not lender.resolve(commit):
                raise UserError(f"The submodule {line(path)} lacks commit {commit[:12]}. Fetch it there, then retry.")
            borrow(lender, root / path, commit, commit)
            borrow_submodules(root / path, source / path)


def is_shallow(repo: Repo) -> bool:
    return (repo.common / "shallow").exists()


def known_commit(repo: Repo, revision: str) -> str:
    commit = repo.resolve(revision)
    if not commit:
        advice = f"{DEEPEN} and fetch that branch" if is_shallow(repo) else "Check the spelling, or fetch it"
        raise UserError(f"Git knows no commit named '{line(revision)}'. {advice}, then retry.")
    return commit


def common_commit(repo: Repo, one: str, other: str) -> str | None:
    """The merge base of two commits, if they have one."""
    return git(repo.root, "merge-base", one, other, fine=(1,)).strip() or None


def merge_base(repo: Repo, revision: str, tip: str = "HEAD") -> str:
    """The commit at which `tip` left `revision`."""
    if tip == "HEAD" and not repo.resolve(tip):
        raise UserError("This branch has no commit yet, so it has no base. Leave out --base.")
    base = common_commit(repo, known_commit(repo, revision), known_commit(repo, tip))
    if not base:
        advice = f"{DEEPEN}, then retry" if is_shallow(repo) else "Name a branch that this one started from"
        raise UserError(f"{line(tip)} and '{line(revision)}' have no commit in common. {advice}.")
    return base
