"""Find the commands that run a project's tests."""

import os
import re
import shlex
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import chain
from pathlib import Path

from msgspec import Struct

from podium.gates.shell import Step, text_of
from podium.gates.tools.files import Layout, is_own, relative
from podium.gates.tools.python import declared, interpreter, tox
from podium.gates.tools.python.homes import MANIFESTS, is_under, named_paths, test_paths
from podium.gates.tools.python.runners import PYTEST_SETTINGS
from podium.gates.tools.tool import Tool
from podium.model.checks import Check

_TEST_FILE = re.compile(r"test_.*\.py|tests\.py|.*_test\.py|conftest\.py")
_NOT_THE_PROJECTS = {"node_modules", "site-packages", "vendor", "third_party", "build", "dist", "target", "venv"}
_DEPTH = 4
_ONLY_FOR_PYTEST = re.compile(
    r"(?m)^(?:async )?def test|^class Test\w*(?:\((?:object)?\))?:|^\s*(?:lazy )?(?:import|from) pytest"
)
_TOX_TESTS = re.compile(r"|py[\d.]*|tests?|unit(?:tests?)?")
# The project's own environment need not have the packages that measure coverage.
_COVERAGE = re.compile(
    r"^(?:python[\d.]*\0-m\0)?coverage\0run(?:\0--(?:source|include|omit|rcfile)\0[^\0]*|\0-(?!m\0)[^\0]*)*"
)
_PYTEST_COV = re.compile(r"\0--cov(?:-report|-config|-fail-under|-context)?\0(?!-)[^\0]*|\0--cov[^\0]*")


class _Suite(Struct, frozen=True):
    name: str
    words: Step
    """What follows the interpreter."""
    variables: Mapping[str, str] = {}
    folder: str = "."


def _find(root: Path) -> list[Check]:
    commands = {_command(root, suite): suite.name for suite in _suites(root)}
    return [Check(f"{name}-{n}" if n > 1 else name, run) for n, (run, name) in enumerate(commands.items(), 1)]


def _suites(root: Path) -> list[_Suite]:
    return next(filter(None, (_from_tox(file, text_of(root / file)) for file in tox.FILES)), None) or _usual(root)


def _homes(layout: Layout) -> list[Path]:
    """The projects that have tests, less those whose tests the run of a project above them collects."""
    root, nested = layout.root, layout.nested(*MANIFESTS)
    if not nested:
        return [root]
    tests = [root / path for path in layout.files if path.endswith(".py") and _TEST_FILE.fullmatch(Path(path).name)]
    tests = [file for file in tests if is_own(str(file.relative_to(root)))]
    owners = {next((folder for folder in file.parents if folder in nested), root) for file in tests}
    has_settings = any(part(text_of(root / file)) for file, part in PYTEST_SETTINGS.items())
    found = [root] if root in owners or has_settings or not owners else []
    for folder in (folder for folder in nested if folder in owners):
        if not any(_collects(above, folder) for above in found if above in folder.parents):
            found.append(folder)
    return found


def _collects(above: Path, folder: Path) -> bool:
    place = relative(folder, above)
    for suite in _suites(above):
        reach = named_paths(above, suite.words[2:]) or test_paths(above)
        is_near = is_under(place, reach) or any(is_under(path, [place]) for path in reach)
        if suite.name == "pytest" and suite.folder == "." and is_near:
            return True
    return False


def _usual(root: Path) -> list[_Suite]:
    pytest = [_Suite("pytest", ["-m", "pytest"])]
    if (root / "pytest.ini").is_file() or any(part(text_of(root / file)) for file, part in PYTEST_SETTINGS.items()):
        return pytest
    if interpreter.is_required(root, r"pytest(?:-[\w-]+)?"):
        return pytest
    calls = declared.calls(root, "unittest")[:1]
    files = [] if calls else list(_test_files(root))
    if files and not _suit_unittest(files):
        return pytest
    starts = sorted({_start(root, file.parent) for file in files})
    calls = calls or [["discover", *([] if start == "." else ["-s", start])] for start in starts]
    return [_Suite("unittest", ["-m", "unittest", *words]) for words in calls]


def _test_files(root: Path) -> Iterator[Path]:
    for folder, folders, files in os.walk(root):
        yield from (Path(folder, name) for name in files if _TEST_FILE.fullmatch(name))
        descend = "pyvenv.cfg" not in files and len(Path(folder).relative_to(root).parts) < _DEPTH
        folders[:] = [name for name in folders if descend and name[0] != "." and name not in _NOT_THE_PROJECTS]


def _suit_unittest(files: list[Path]) -> bool:
    """Whether unittest would leave out none of the tests in these files."""
    has_cases = False
    for file in files:
        text = text_of(file)
        if not file.name.startswith("test") or _ONLY_FOR_PYTEST.search(text):
            return False
        has_cases |= "TestCase" in text
    return has_cases


def _start(root: Path, folder: Path) -> str:
    """Discovery only descends into packages, so it has to start in the nearest folder that is none."""
    top = next(path for path in chain([folder], folder.parents) if path == root or not (path / "__init__.py").exists())
    return str(top.relative_to(root))


def _from_tox(file: str, text: str) -> list[_Suite]:
    for environment in tox.environments(file, text):
        found = [_translated(step) for step in environment.commands] if _TOX_TESTS.fullmatch(environment.name) else []
        variables = {k: v for k, v in environment.variables.items() if k.isidentifier() and tox.is_resolved(v)}
        if suites := [_Suite(*call, variables, environment.folder) for call in found if call]:
            return suites
    return []


def _translated(step: Step) -> tuple[str, Step] | None:
    """A name, and the interpreter's arguments, if `step` runs tests."""
    kept: Step = []
    for word in _PYTEST_COV.sub("", _COVERAGE.sub("python", "\0".join(step))).split("\0"):
        if tox.is_resolved(word):
            kept.append(word)
        elif word[0] != "-" and kept and re.fullmatch(r"--(?:basetemp|junit-?xml|pyargs|ignore)|-[a-z]", kept[-1]):
            kept.pop()
    if kept and re.fullmatch(r"python[\d.]*", kept[0]):
        first = next((word for word in kept[1:] if re.fullmatch(r"py\.?test|unittest|.*\.py", word)), "")
        if first.endswith(".py"):
            return ("tests", kept[1:]) if "test" in first or ("test" in kept and first != "setup.py") else None
        # Isolation would hide the tree, which tox installs and Podium does not.
        words = [word for word in kept[1:] if word != "-I"]
        return (first, ["-m" if word == "-Im" else word for word in words]) if first else None
    arguments = declared.arguments(kept, r"py\.?test")
    return None if arguments is None else ("pytest", ["-m", "pytest", *arguments])


def _command(root: Path, suite: _Suite) -> str:
    moved = suite.folder != "."

    def quoted(word: str) -> str:
        return ('"$OLDPWD"' if moved else '"$PWD"').join(part and shlex.quote(part) for part in word.split(tox.ROOT))

    words, variables = suite.words, dict(suite.variables)
    python = interpreter.in_environment(root, "python", suite.folder)
    python = python or interpreter.python_on_path("pytest" if words[:2] == ["-m", "pytest"] else None)
    # Without these on the path, the tests would import an installed copy and not the tree.
    paths = ["src"] if interpreter.has_src_layout(root) else []
    paths += ["."] if moved or python is None or "-m" not in words else []
    paths = [f"{tox.ROOT}/{path}" if moved else path for path in paths]
    paths = [*filter(None, [variables.pop("PYTHONPATH", "")]), *paths]
    parts = [f"cd {shlex.quote(suite.folder)} &&"] if moved else []
    parts += [f"{name}={quoted(value)}" for name, value in variables.items()]
    parts += [f"PYTHONPATH={quoted(':'.join(paths))}${{PYTHONPATH:+:$PYTHONPATH}}"] if paths else []
    if python is None and words[:2] == ["-m", "pytest"]:
        python, words = "pytest", words[2:]
    return " ".join([*parts, python or "python3", *map(quoted, words)])


SUITES = Tool(find=_find, homes=_homes, configuration={file: partial(_from_tox, file) for file in tox.FILES})
