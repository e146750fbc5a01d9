"""How a work tree stands against its index, found without running the project's code."""

import os
import stat
from collections.abc import Iterable, Mapping
from pathlib import Path

from msgspec import Struct

from podium.git.names import is_bookkeeping
from podium.git.repo import git

_OVERRIDES = {
    "core.ignoreStat": "false",
    "core.safecrlf": "false",
    "core.sparseCheckout": "false",
    "core.splitIndex": "false",
    "core.untrackedCache": "false",
    "index.sparse": "false",
}


class Survey(Struct):
    env: dict[str, str]
    """For further git calls in this checkout: it turns the filters off."""
    stale: set[str] = set()
    """Tracked paths that differ from the index, or may do."""
    masked: set[str] = set()
    """Those of `stale` that git was told not to look at: assume-unchanged and skip-worktree."""
    untracked: set[str] = set()
    """A nested repository is one path, which ends in a slash."""
    submodules: set[str] = set()
    bookkeeping: set[str] = set()
    """Tracked paths that no snapshot holds."""


def survey(root: Path, env: Mapping[str, str]) -> Survey:
    config = _config(root)
    sparse = config.get("core.sparsecheckout", "false").lower() not in ("false", "no", "off", "0")
    found = Survey({**env, **_without_filters(config)})
    # Unlike `status` and `add`, this starts no git inside a submodule, where other filters may be defined.
    listing = git(root, "ls-files", "-z", "-v", "--stage", "-m", "--others", "--exclude-standard", env=found.env)
    for entry in split(listing):
        tag = entry[0]
        if tag == "?":
            if not is_bookkeeping(entry[2:]):
                found.untracked.add(entry[2:])
            continue
        path = entry.partition("\t")[2]
        if is_bookkeeping(path):
            found.bookkeeping.add(path)
            continue
        if entry.startswith("160000", 2):
            found.submodules.add(path)
        if tag == "H" or (sparse and tag in "Ss" and not os.path.lexists(f"{root}/{path}")):
            continue
        found.stale.add(path)
        if tag in "hSs":
            found.masked.add(path)
    return found


def split(output: str) -> list[str]:
    """The fields of git's `-z` output."""
    return output.split("\0")[:-1]


def joined(fields: Iterable[str]) -> bytes:
    """Git's `-z` input."""
    return os.fsencode("".join(f"{one}\0" for one in fields))


def ignored_entries(root: Path) -> list[str]:
    """What git ignores. A folder that is ignored as a whole is one entry, which ends in a slash."""
    return split(git(root, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"))


def lstat(root: Path, path: str) -> os.stat_result | None:
    """None where git sees nothing, which includes anything beyond a symbolic link."""
    try:
        for part in path.split("/")[:-1]:
            root /= part
            if root.is_symlink():
                return None
        return (root / path.rpartition("/")[2]).lstat()
    except FileNotFoundError, NotADirectoryError:
        return None


def is_blob(root: Path, path: str) -> bool:
    found = lstat(root, path)
    return found is not None and (stat.S_ISREG(found.st_mode) or stat.S_ISLNK(found.st_mode))


def inert_env(root: Path) -> dict[str, str]:
    """The variables under which git runs no filter or merge driver there."""
    return _without_filters(_config(root))


def _config(root: Path) -> dict[str, str]:
    return dict(entry.partition("\n")[::2] for entry in split(git(root, "config", "--list", "-z")))


def _without_filters(config: Mapping[str, str]) -> dict[str, str]:
    overrides = dict(_OVERRIDES)
    for driver in {key.rpartition(".")[0] for key in config if key.startswith("filter.")}:
        overrides |= {f"{driver}.{name}": "" for name in ("clean", "smudge", "process")}
        overrides[f"{driver}.required"] = "false"
    for key in config:
        if key.startswith("merge.") and key.endswith(".driver"):
            overrides[key] = "git merge-file %A %O %B"
    return config_env(overrides)


def config_env(overrides: Mapping[str, str]) -> dict[str, str]:
    """The variables that make git use these settings."""
    # Not `-c`, which cannot spell a driver whose name holds "=". The user's own entries come first, and stay.
    first = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
    env = {"GIT_CONFIG_COUNT": str(first + len(overrides))}
    for number, (key, value) in enumerate(overrides.items(), first):
        env |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return env
