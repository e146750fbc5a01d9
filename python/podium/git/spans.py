"""The changes that a repository's own history marks out: a branch, a release, a range."""

from podium.git.repo import Repo, git
from podium.git.worktree import DEEPEN, common_commit, is_shallow, known_commit, merge_base
from podium.model.errors import UserError
from podium.model.squad import Span
from podium.model.text import line

_USUAL = ("main", "master", "trunk", "develop")
_VERSIONS = ("--match=v[0-9]*", "--match=*[0-9].[0-9]*", "--match=release*")


def branch_span(repo: Repo, base: str | None = None) -> Span | None:
    """The checkout against its merge base with `base`, or else with the default branch. None before any commit."""
    head = repo.resolve("HEAD")
    if not head:
        return None
    current = git(repo.root, "symbolic-ref", "--quiet", "HEAD", fine=(1,)).strip()
    name, old = (base, merge_base(repo, base)) if base is not None else _nearest(repo, current, head)
    if old == head:
        return Span("uncommitted changes", head)
    subject = f"branch {_short(current)}" if current else "HEAD"
    return Span(f"{line(subject)} against {line(name)} ({old[:7]})", old)


def release_span(repo: Repo) -> Span | None:
    """The checkout since the latest version's tag before HEAD, if there is one."""
    if not repo.resolve("HEAD"):
        return None
    own = [f"--exclude={tag}" for tag in repo.git("tag", "--no-column", "--points-at", "HEAD").splitlines()]
    # With --always, git answers with a hash where it would otherwise fail for lack of a tag.
    tag = repo.git("describe", "--tags", "--abbrev=0", "--always", *_VERSIONS, *own, "HEAD").strip()
    old = repo.resolve(f"refs/tags/{tag}")
    return Span(f"changes since {line(tag)} ({old[:7]})", old) if old else None


def range_span(repo: Repo, start: str, end: str) -> Span:
    """What `end` has gained since it left `start`."""
    old, new = merge_base(repo, start, end), known_commit(repo, end)
    return Span(f"{line(end)} ({new[:7]}) against {line(start)} ({old[:7]})", old, new)


def _nearest(repo: Repo, current: str, head: str) -> tuple[str, str]:
    """The copy of the default branch that HEAD left last, and where."""
    defaults = _default_branches(repo)
    others = {ref: commit for ref, commit in defaults.items() if ref != current}
    bases = [(_short(ref), base) for ref, commit in others.items() if (base := common_commit(repo, commit, head))]
    if bases:
        return min(bases, key=lambda found: int(repo.git("rev-list", "--count", f"{found[1]}..{head}", "--")))
    if is_shallow(repo) and (others or not defaults):
        raise UserError(
            f"Git cannot tell where this branch left the default branch. {DEEPEN} and fetch that branch, "
            "or name a commit with --base."
        )
    return "HEAD", head


def _default_branches(repo: Repo) -> dict[str, str]:
    """Each copy of the default branch and its commit, the local ones first."""
    listed = repo.git("for-each-ref", "--format=%(refname) %(objectname) %(symref)", "refs/heads", "refs/remotes")
    rows = [row.split(" ") for row in listed.split("\n") if row]
    commits = {ref: commit for ref, commit, _ in rows}
    wanted = set()
    for ref, _, target in rows:
        if target and ref.startswith("refs/remotes/") and ref.endswith("/HEAD"):
            wanted |= {target, f"refs/heads/{target.removeprefix(ref.removesuffix('HEAD'))}"}
    for name in _USUAL:
        wanted = wanted or {ref for ref in commits if _branch_name(ref) == name}
    return {ref: commit for ref, commit in commits.items() if ref in wanted}


def _branch_name(ref: str) -> str:
    return _short(ref).partition("/")[2] if ref.startswith("refs/remotes/") else _short(ref)


def _short(ref: str) -> str:
    return ref.split("/", 2)[-1]
