"""Find the tests that bear on a change and that no check ran."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path, PurePosixPath

from msgspec import Struct
from msgspec.structs import replace

from podium.gates.names import tails
from podium.gates.receipt import Receipt
from podium.gates.shell import text_of
from podium.gates.tools.files import is_own, is_project
from podium.gates.tools.python.homes import MANIFESTS
from podium.gates.weakenings.languages import GO, JAVASCRIPT, PYTHON, RUST, language_of
from podium.git import diff
from podium.git.repo import Repo
from podium.git.survey import split
from podium.model.checks import Assessment, Problem
from podium.model.settings import SETTINGS_FILE

_MANIFESTS = (*MANIFESTS, "package.json", "go.mod", "Cargo.toml")
# For each language, the name of a file of tests and the start of a test in it.
_TESTS = {
    PYTHON: (
        r"(?:^|/)(?:test_[^/]*|[^/]*_test|tests)\.py$",
        r"(?m)^(?:async )?def test|^class (?:Test|.*TestCase\))(?s:.*)def test",
    ),
    JAVASCRIPT: (r"[._-](?:test|spec)\.\w+$|(?:^|/)(?:tests?|__tests__)/", r"""\b(?:it|test)\(\s*["'`]"""),
    GO: (r"_test\.go$", r"(?m)^func Test(?!Main\()"),
    RUST: (r"(?:^|/)tests/[^/]*\.rs$", r"#\[(?:\w+::)*test\b"),
}
_COMPILED = re.compile(r"(?:^|/)\.?(?:dist|build|lib|out|tmp)[^/]*/")
_ADVICE = f"Have the project's test command include them, or name the commands under `checks` in {SETTINGS_FILE}."
_LISTED = 10


class _Ran(Struct, frozen=True, dict=True):
    root: Path
    receipt: Receipt

    @cached_property
    def paths(self) -> set[str]:
        return {case.path for case in self.receipt.cases}

    @cached_property
    def _compiled(self) -> set[str]:
        return {PurePosixPath(path).stem for path in self.paths if _COMPILED.search(path)}

    def has(self, path: str) -> bool:
        """A runner that starts in a subfolder names files from there."""
        if any(tail in self.paths and (tail == path or not (self.root / tail).exists()) for tail in tails(path)):
            return True
        return language_of(path) is JAVASCRIPT and PurePosixPath(path).stem in self._compiled

    def may_have(self, path: str) -> bool:
        """Whether a check that names no files may have run it."""
        results = (result for result in self.receipt.results if result.check.kind == "tests")
        blind = [one.check.run for one in results if not any(language_of(case.path) for case in one.cases)]
        is_seen = bool(blind) and language_of(path) in set(map(language_of, self.paths))
        return self.has(path) or any(not is_seen or f"{path.partition('/')[0]} " in f"{run} " for run in blind)


def doubted(found: Assessment, repo: Repo, old: str, receipt: Receipt, base: Receipt | None) -> Assessment:
    """A pass is none while a changed test, or every test of a changed project, has not run."""
    if found.verdict != "passed":
        return found
    changed = [change.path for change in diff.changed(repo, old, receipt.tree) if is_own(change.path)]
    ran, before = _Ran(repo.root, receipt), _Ran(repo.root, base or replace(receipt, results=()))
    # What ran on the base and no longer does is a weakening, which a reviewer may accept.
    doubts = [
        Problem(f"not-run:{path}", f"No check ran the tests in this changed file. {_ADVICE}")
        for path in changed
        if _holds_tests(repo.root, path) and not ran.may_have(path) and not before.has(path)
    ]
    for folder in _projects(repo.root, changed):
        if not any(path.startswith(f"{folder}/") for path in ran.paths):
            files = split(repo.git("--literal-pathspecs", "ls-tree", "-rz", "--name-only", receipt.tree, "--", folder))
            tests = [path for path in files if is_own(path) and _holds_tests(repo.root, path)]
            if tests and not any(ran.may_have(path) or before.has(path) for path in tests):
                doubts.append(Problem(f"not-run:{folder}", f"It changed, and no check ran its tests. {_ADVICE}"))
    return replace(found, verdict="unverified", doubts=tuple(doubts[:_LISTED])) if doubts else found


def _holds_tests(root: Path, path: str) -> bool:
    language = language_of(path)
    if not language:
        return False
    name, test = _TESTS[language]
    return bool(re.search(name, path) and re.search(test, text_of(root / path)))


def _projects(root: Path, paths: Sequence[str]) -> Iterator[str]:
    folders = {str(folder) for path in paths if not path.endswith(".md") for folder in PurePosixPath(path).parents}
    for folder in sorted(folders - {"."}):
        if is_project(f"{folder}/") and any((root / folder / name).is_file() for name in _MANIFESTS):
            yield folder
