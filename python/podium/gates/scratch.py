"""Check the base in a throw-away checkout, outside the project."""

import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from podium.gates.provision import provision
from podium.gates.receipt import Result
from podium.git.repo import GitError, Repo
from podium.git.worktree import borrow
from podium.model.checks import Check, Progress
from podium.model.places import data_home
from podium.model.settings import SETTINGS_FILE, Settings
from podium.model.snapshot import Snapshot

# The second try is for read-only folders, and for checks that are still being killed.
_REMOVE = 'read -r _; rm -rf "$0" || { sleep 1; chmod -R u+rwx "$0"; rm -rf "$0"; }'


class SetupError(Exception):
    """The checkout cannot be made ready."""


@contextmanager
def checkout(repo: Repo, snapshot: Snapshot, settings: Settings, progress: Progress) -> Iterator[Path]:
    """A provisioned repository of its own. It goes afterwards, even if Podium is killed."""
    parent = Path(tempfile.gettempdir()).resolve()
    if parent.is_relative_to(repo.root):
        parent = data_home()
        parent.mkdir(parents=True, exist_ok=True)
    scratch = tempfile.mkdtemp(prefix="podium-base-", dir=parent)
    # Its input closes when Podium dies, even by a signal that cannot be caught.
    remover, quiet = ["/bin/sh", "-c", _REMOVE, scratch], subprocess.DEVNULL
    with subprocess.Popen(remover, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, start_new_session=True):
        root = Path(scratch, repo.root.name).resolve()
        try:
            borrow(repo, root, snapshot.tree, snapshot.head)
        except GitError as error:
            raise SetupError(f"Its files cannot be checked out: {error}") from None
        if problem := provision(root, repo.root, settings, progress):
            raise SetupError(problem)
        yield root


def base_results(
    repo: Repo,
    base: Snapshot,
    checks: Sequence[Check],
    settings: Settings,
    execute: Callable[[Path], Sequence[Result]],
    progress: Progress,
) -> list[Result]:
    """A result that may be the checkout's fault is `unprepared`, so that nothing is concluded from it."""
    try:
        with checkout(repo, base, settings, progress) as root:
            return [_vetted(result) for result in execute(root)]
    except SetupError as error:
        return [Result(check, "unprepared", "could not be checked", tail=str(error)) for check in checks]


def _vetted(result: Result) -> Result:
    has_findings = result.diagnostics or any(case.id != case.path for case in result.cases)
    if result.state == "green" or has_findings or result.check.withheld:
        return result
    is_idle = result.state == "empty" and not any(case.outcome == "failed" for case in result.cases)
    if is_idle or (result.check.kind != "tests" and result.state == "red"):
        return result
    advice = f"If it needs ignored files or a set-up step, name them under `copy` or `setup` in {SETTINGS_FILE}."
    end = "\n".join(result.tail.splitlines()[-8:])
    detail = f"gave no results in a checkout of its own ({result.detail})"
    return replace(result, state="unprepared", detail=detail, cases=(), tail=f"{advice}\n{end}\nlog: {result.log}")
