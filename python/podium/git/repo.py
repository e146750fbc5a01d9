"""The one way in which Podium calls git."""

import os
import signal
import subprocess
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from podium.model.errors import UserError
from podium.model.places import INBOX

# Hooks and the file system monitor are project code, which only a Bash call may run.
_SAFE = ("-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false", "-c", "core.quotePath=false")


class GitError(UserError):
    """Git refused. The message ends in git's own words."""


def git(
    directory: Path,
    *arguments: str,
    stdin: bytes = b"",
    env: Mapping[str, str] | None = None,
    fine: Collection[int] = (),
    seconds: float | None = None,
) -> str:
    """`fine` lists the exit codes other than 0 that are no failure.

    With `seconds`, git has that long, and no terminal to ask questions on.
    """
    # Inside a git hook, GIT_DIR and GIT_INDEX_FILE would point every call at the user's own index.
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("GIT_") or k.startswith("GIT_CONFIG_")}
    command = ["git", *_SAFE, "-C", str(directory), *arguments]
    whole = {**inherited, "GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C", **(env or {})}
    try:
        if seconds is None:
            done = subprocess.run(command, input=stdin, env=whole, capture_output=True)
        else:
            done = _run_detached(command, stdin, whole, seconds)
    except subprocess.TimeoutExpired:
        raise GitError(f"git {arguments[0]} did not finish in time.") from None
    except FileNotFoundError:
        raise UserError("Podium needs git, and it is not on PATH. Install git, then retry.") from None
    if done.returncode and done.returncode not in fine:
        raise GitError(f"git {arguments[0]} failed: {os.fsdecode(done.stderr).strip()}")
    return os.fsdecode(done.stdout)


def _run_detached(
    command: list[str], stdin: bytes, env: Mapping[str, str], seconds: float
) -> subprocess.CompletedProcess[bytes]:
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, env=env, start_new_session=True) as process:
        try:
            out, errors = process.communicate(stdin, seconds)
        except BaseException:
            # The whole group, for the sake of ssh; and gently first, so that git removes its locks.
            for number in (signal.SIGTERM, signal.SIGKILL):
                with suppress(OSError, subprocess.TimeoutExpired):
                    os.killpg(process.pid, number)
                    process.wait(2)
            raise
    return subprocess.CompletedProcess(command, process.returncode, out, errors)


class Repo(Struct, frozen=True):
    """One checkout: the main one or a linked worktree."""

    root: Path
    common: Path

    @classmethod
    def find(cls, directory: Path) -> Repo:
        try:
            found = git(directory, "rev-parse", "--path-format=absolute", "--show-toplevel", "--git-common-dir")
        except GitError as error:
            if "not a git repository" not in str(error):
                raise
            advice = "Go to the project's folder, or run `git init` if this is it."
            raise UserError(f"{directory} is not a git repository. {advice}") from None
        root, common = found.splitlines()
        return cls(Path(root), Path(common))

    @classmethod
    def around(cls, directory: Path, *, create: bool = False) -> Repo:
        """As `find`, but a folder without git will do if it has runs, or with `create` is to have them."""
        places = (directory.resolve(), *directory.resolve().parents)
        if not any((place / ".git").exists() for place in places):
            roots = places[:1] if create else [one for one in places if (one / INBOX / "podium/journal.db").exists()]
            if roots:
                return cls(roots[0], roots[0] / INBOX)
        return cls.find(directory)

    @property
    def home(self) -> Path:
        """Podium's own folder, which all worktrees share and `git clean` cannot reach."""
        return self.common / "podium"

    def run_folder(self, run: str) -> Path:
        return self.home / "runs" / run

    def git(self, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> str:
        return git(self.root, *arguments, stdin=stdin, env=env)

    def update_ref(self, ref: str, *values: str, env: Mapping[str, str] | None = None) -> None:
        """For a run's own refs, under the run's lock. A lock on one is then what a killed process left."""
        (self.common / f"{ref}.lock").unlink(missing_ok=True)
        self.git("update-ref", "--no-deref", "--", ref, *values, env=env)

    def resolve(self, revision: str) -> str | None:
        """The commit that `revision` names, if any."""
        try:
            return self.git("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}").strip()
        except GitError:
            return None
