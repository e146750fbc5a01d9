"""Find a project's own files, and the projects in its subfolders."""

import os
import re
import shlex
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from podium.git.repo import git
from podium.git.survey import split
from podium.model.checks import Check

_FOREIGN = {"node_modules", "vendor", "third_party", "testdata", "target", "build", "dist", "venv", "examples"}
_NOT_OWN = re.compile(
    rf"(?:^|/)(?:\.[^/]*|_(?!_tests__/)[^/]*|{'|'.join(sorted(_FOREIGN))}|vendored|third-party|site-packages"
    r"|(?:[^/]*[-_])?fixtures?|example|samples?|demos?|templates?|docs?|fuzz|[^/]*\{\{[^/]*)/"
)
_AMONG_TESTS = re.compile(r"(?:^|/)(?:tests?|__tests__|testing|spec)/")


class Layout(Struct, frozen=True, dict=True):
    root: Path

    @cached_property
    def files(self) -> list[str]:
        """Those that git does not ignore."""
        return split(git(self.root, "ls-files", "-z", "--cached", "--others", "--exclude-standard"))

    def nested(self, *manifests: str) -> list[Path]:
        """The subfolders that are projects by one of these files."""
        endings = tuple(f"/{name}" for name in manifests)
        found = (path for path in self.files if path.endswith(endings) and is_project(path))
        return sorted({(self.root / path).parent for path in found if (self.root / path).is_file()})


def is_own(path: str) -> bool:
    """False for a file in a fixture, an example or vendored code."""
    return not _NOT_OWN.search(path)


def is_project(manifest: str) -> bool:
    """A manifest among tests belongs to a fixture."""
    return is_own(manifest) and not _AMONG_TESTS.search(manifest)


def upwards(folder: Path) -> list[Path]:
    """The folder and those above it, as far as the repository's root."""
    chain = [folder, *folder.parents]
    return chain[: next((n for n, one in enumerate(chain) if (one / ".git").exists()), 0) + 1]


def sources(root: Path, ending: str = "", boundary: str = "") -> Iterator[Path]:
    """A subfolder that has a file named `boundary` is left out."""
    for folder, folders, files in os.walk(root):
        is_apart = boundary in files and folder != str(root)
        folders[:] = sorted(name for name in folders if not is_apart and name[0] not in "._" and name not in _FOREIGN)
        yield from (Path(folder, name) for name in files if not is_apart and name.endswith(ending))


def check_in(folder: Path, root: Path, check: Check) -> Check:
    """A check of `folder`, as it is run from the root."""
    where = relative(folder, root)
    if where == ".":
        return replace(check, paths=())
    run = f"cd {shlex.quote(f'./{where}')} && {check.run}"
    paths = (f"{where}/",) if check.paths or check.withheld else ()
    return replace(check, name=f"{check.name} ({where})", run=run, paths=paths)


def relative(path: Path, root: Path) -> str:
    return os.path.relpath(os.path.realpath(path), os.path.realpath(root))
