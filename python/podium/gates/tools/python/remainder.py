"""Find the tests that are left over when a target gives pytest only some paths."""

import os
import re
import shlex
from collections.abc import Sequence
from pathlib import PurePosixPath

from msgspec.structs import replace

from podium.gates import shell
from podium.gates.shell import text_of
from podium.gates.tools.files import Layout, is_own
from podium.gates.tools.python import declared
from podium.gates.tools.python.homes import is_under, named_paths, test_paths
from podium.model.checks import Check

_PYTEST = r"py\.?test"
_COLLECTED = re.compile(r"(?:^|/)(?:test_[^/]*|[^/]*_test)\.py$")
_SET_APART = re.compile(
    r"(?:^|[/_-])(?:integration|e2e|end.to.end|functional|acceptance|smoke|system|live|slow|perf|performance"
    r"|bench(?:marks?)?|manual|scripts|tools)(?:[/_.-]|$)"
)


def find(layout: Layout, displaced: Sequence[Check], kept: Sequence[Check]) -> list[Check]:
    """Tests stay out if their path, another call in the project, or `--ignore` shows that this is meant."""
    root = layout.root
    whole = next((check for check in displaced if check.name == "pytest" and check.run.endswith("pytest")), None)
    steps = [step for check in kept if whole for step in shell.deep_steps(check.run, root)]
    calls = [words for step in steps if (words := declared.arguments(step, _PYTEST)) is not None]
    given = [named_paths(root, words) for words in calls]
    if not whole or not calls or not all(given):
        return []
    calls += declared.calls(root, "pytest")
    excluded = re.findall(r"--(?:ignore|deselect)[= ]([^\s:]+)", " ".join(word for words in calls for word in words))
    taken = [*(path for words in calls for path in named_paths(root, words) if path != "."), *excluded]
    taken, reach = list(map(os.path.normpath, taken)), test_paths(root)
    files = [path for path in layout.files if _COLLECTED.search(path) and is_under(path, reach)]
    free = (path for path in files if is_own(path) and not _SET_APART.search(path) and not is_under(path, taken))
    rest = {path for path in free if "def test" in text_of(root / path)}
    if not rest or any("." in paths for paths in given):
        return []
    # Naming what stays out keeps the command good when a test is added or renamed.
    needed = {str(folder) for path in rest for folder in PurePosixPath(path).parents}
    ignored = {
        next(str(place) for place in (*reversed(PurePosixPath(path).parents), path) if str(place) not in needed)
        for path in files
        if path not in rest
    }
    markers = re.findall(r"\0(-m)\0([^\0]+)", "\0".join(["", *calls[0]]))[:1]
    words = [*(word for pair in markers for word in pair), *(f"--ignore={path}" for path in sorted(ignored))]
    return [replace(whole, run=f"{whole.run} {shlex.join(words)}".rstrip())]
