"""Pull requests, fetched from a configured remote into refs of Podium's own."""

import os
import re
import time
from collections.abc import Iterable

from msgspec import Struct

from podium.git.repo import GitError, Repo, git
from podium.git.survey import split
from podium.git.worktree import DEEPEN, common_commit, is_shallow
from podium.model.errors import UserError
from podium.model.squad import Span
from podium.model.text import line, some

SECONDS = 120.0

_REFS = "refs/podium/pulls"
_CONNECTION = ("GIT_SSH", "GIT_ASKPASS", "GIT_SSL_", "GIT_PROXY_", "GIT_HTTP_", "GIT_ALLOW_PROTOCOL")
_NO_QUESTIONS = {"GIT_TERMINAL_PROMPT": "0", "GCM_INTERACTIVE": "never"}
_NOTHING_ELSE = (
    "--no-tags",
    "--no-prune",
    "--no-write-fetch-head",
    "--no-recurse-submodules",
    "--no-auto-gc",
    "--no-write-commit-graph",
    "--refmap=",
)
_ADDRESS = re.compile(r"(?:[a-z+]+://)?(?:[^/]*@)?(?:www\.|ssh\.|altssh\.)?([^/:]+)(?::\d+/|[:/])(.+)")
_SECRETS = re.compile(r"(?<=://)\S*@|(?<![^\s'\"])[^\s'\"/:]+:[^\s/]+@|\?[^\s'\"]+")
"""What a URL can hold before its host and after its path. Ssh repeats the first without the scheme."""


class Pull(Struct, frozen=True):
    number: int
    project: str | None = None
    """The address of its repository, if the user gave one. It only chooses among the remotes."""


def pull_span(repo: Repo, pull: Pull) -> Span:
    remote = _remote(repo, pull)
    try:
        head, target, kind = _fetch(repo, remote, pull.number)
    except GitError as error:
        raise UserError(
            f"Could not fetch pull request {pull.number} from {line(remote)}. Check that `git fetch {line(remote)}` "
            f"works without asking anything, then retry. {line(_SECRETS.sub('', str(error)), 400)}"
        ) from None
    name = f"{kind}{pull.number} of {line(remote)}"
    old = common_commit(repo, target, head) if target else None
    if target and old == head:
        old = _base_before_merge(repo, head, target)
    if not old:
        advice = f"{DEEPEN}, then retry" if is_shallow(repo) else f"Name its commits as a range: BASE..{head[:12]}"
        raise UserError(f"Git cannot tell where {name} begins. {advice}.")
    return Span(f"{name} ({old[:7]}..{head[:7]})", old, head)


def drop_pulls(repo: Repo, needed: Iterable[str]) -> int:
    """Delete the refs of the pull requests that hold none of the `needed` commits. Gives how many those were."""

    def refs(*conditions: str) -> dict[str, str]:
        listed = repo.git("for-each-ref", "--format=%(refname)", *conditions, _REFS).splitlines()
        return {ref: ref.rpartition("/")[0] for ref in listed}

    if not (fetched := refs()):
        return 0
    kept = {pull for commit in filter(repo.resolve, needed) for pull in refs("--contains", commit).values()}
    dropped = {ref: pull for ref, pull in fetched.items() if pull not in kept}
    repo.git("update-ref", "--no-deref", "--stdin", stdin=os.fsencode("".join(f"delete {ref}\n" for ref in dropped)))
    return len(set(dropped.values()))


def _remote(repo: Repo, pull: Pull) -> str:
    names = sorted(repo.git("remote").splitlines(), key=lambda name: (name != "upstream", name != "origin"))
    if not names:
        raise UserError(f"This repository has no remote to fetch pull request {pull.number} from. Add one, then retry.")
    if pull.project:
        wanted = _place(pull.project)
        for name in names:
            if wanted in map(_place, _addresses(repo, name)):
                return name
        raise UserError(
            f"{line(wanted)} is not a remote of this repository, which has {some(names)}. "
            "Add it with `git remote add`, or give only the pull request's number."
        )
    if len(names) > 1 and names[0] not in ("upstream", "origin"):
        raise UserError(f"Pull request {pull.number} could belong to any of the remotes {some(names)}. Give its URL.")
    return names[0]


def _addresses(repo: Repo, remote: str) -> list[str]:
    """A remote's URL as it is written, and as `insteadOf` rewrites it."""
    written = split(git(repo.root, "config", "-z", "--get-all", f"remote.{remote}.url", fine=(1,)))
    return [*written[:1], repo.git("ls-remote", "--get-url", "--", remote).strip()]


def _place(address: str) -> str:
    """Host and path, which a repository's web, HTTPS and SSH addresses have in common."""
    found = _ADDRESS.fullmatch(address.lower())
    return f"{found[1]}/{found[2].strip('/').removesuffix('.git')}" if found else address


def _fetch(repo: Repo, remote: str, number: int) -> tuple[str, str | None, str]:
    """The pull request's last commit, that of the branch it is meant for, and what its host calls it."""
    deadline = time.monotonic() + SECONDS
    own = {name: value for name, value in os.environ.items() if name.startswith((*_CONNECTION, "SSH_ASKPASS"))}
    # Without a terminal, ssh would otherwise ask in a window.
    env = {"SSH_ASKPASS_REQUIRE": "never", **own, **_NO_QUESTIONS}

    def call(*arguments: str) -> str:
        return git(repo.root, *arguments, env=env, seconds=deadline - time.monotonic())

    kinds = {f"refs/pull/{number}": "pull request #", f"refs/merge-requests/{number}": "merge request !"}
    # Asked first, because one missing ref fails a whole fetch.
    offered = call("ls-remote", "--", remote, "HEAD", *(f"{folder}/*" for folder in kinds)).split()
    theirs = next((folder for folder in kinds if f"{folder}/head" in offered), None)
    if not theirs:
        raise UserError(f"The remote {line(remote)} has no pull request {number}. Check the number, or give its URL.")
    ours = f"{_REFS}/{remote}/{number}"
    sources = {"head": f"{theirs}/head", "merge": f"{theirs}/merge", "default": "HEAD"}
    wanted = {name: ref for name, ref in sources.items() if ref in offered}
    call("fetch", "--quiet", *_NOTHING_ELSE, "--", remote, *(f"+{ref}:{ours}/{name}" for name, ref in wanted.items()))
    head = repo.resolve(f"{ours}/head")
    if not head:
        raise GitError("Git fetched no commit.")
    target = "merge^1" if "merge" in wanted else "default" if "default" in wanted else None
    return head, repo.resolve(f"{ours}/{target}") if target else None, kinds[theirs]


def _base_before_merge(repo: Repo, head: str, target: str) -> str | None:
    """Where `head` left the branch that has since merged it. A fast-forward leaves no record of that."""
    listed = repo.git("rev-list", "--ancestry-path", "--topo-order", "--parents", f"{head}..{target}", "--")
    parents = {commit: rest for commit, *rest in map(str.split, listed.splitlines())}
    mainline = []
    while target in parents:
        mainline.append(target)
        target = parents[target][0]
    if target == head:
        return None
    # Other branches may have merged it too, so the target's own merge comes first.
    merge = next((commit for commit in (*mainline, *reversed(parents)) if head in parents[commit][1:]), None)
    base = common_commit(repo, parents[merge][0], head) if merge else None
    return None if base == head else base
