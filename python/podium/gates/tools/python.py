"""pytest."""

from __future__ import annotations

import ast
import os
import re
import shlex
import shutil
import tomllib
from pathlib import Path

from podium.gates.receipt import Case, Outcome
from podium.gates.shell import text_of
from podium.gates.tools.tool import Launch, Report, Runner, Tool, adding
from podium.model.checks import Check

VIRTUAL_ENVIRONMENTS = (".venv", "venv")
_DECLARING = ("pyproject.toml", "setup.cfg", "setup.py", "tox.ini", "requirements*.txt")
_OWN_FILES = ("pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml")
_TEST_FILE = re.compile(r"test_.*\.py|.*_test\.py|conftest\.py")
_NOT_THE_PROJECTS = {"node_modules", "site-packages", "vendor", "third_party", "build", "dist", "target", "venv"}
_DEPTH = 4


def _find(root: Path) -> list[Check]:
    declared = any((root / name).is_file() for name in _OWN_FILES) or any(
        re.search(r"\bpytest\b", text_of(path)) for pattern in _DECLARING for path in root.glob(pattern)
    )
    return [Check("pytest", _command(root))] if declared or _has_tests(root) else []


def _has_tests(root: Path) -> bool:
    for folder, folders, files in os.walk(root):
        if any(map(_TEST_FILE.fullmatch, files)):
            return True
        descend = "pyvenv.cfg" not in files and len(Path(folder).relative_to(root).parts) < _DEPTH
        folders[:] = [name for name in folders if descend and name[0] != "." and name not in _NOT_THE_PROJECTS]
    return False


def _command(root: Path) -> str:
    # Without src on the path, the tests would import an installed copy and not the tree.
    source = root / "src"
    in_src = not (source / "__init__.py").exists() and any([*source.glob("*.py"), *source.glob("*/*.py")])
    paths = ["src"] if in_src else []
    python = _python(root)
    if python is None:
        paths.append(".")
    prefix = f"PYTHONPATH={':'.join(paths)}${{PYTHONPATH:+:$PYTHONPATH}} " if paths else ""
    return prefix + (f"{python} -m pytest" if python else "pytest")


def _python(root: Path) -> str | None:
    """None when pytest is on PATH apart from any interpreter, as pipx leaves it."""
    # `uv run` and `poetry run` would both create an environment where there is none.
    managed = os.environ.get("UV_PROJECT_ENVIRONMENT") if (root / "uv.lock").exists() else None
    for folder in filter(None, (managed, *VIRTUAL_ENVIRONMENTS)):
        if (root / folder / "bin/python").exists():
            return shlex.quote(f"{folder}/bin/python")
    if (root / "poetry.lock").exists() and shutil.which("poetry"):
        return '"$(poetry env info --executable)"'
    pytest = shutil.which("pytest")
    for name in ("python", "python3"):
        python = shutil.which(name)
        if python and (pytest is None or Path(python).parent == Path(pytest).parent):
            return name
    return None


def _options(launch: Launch) -> str:
    # Only the xunit1 format names each test's file.
    report = [f"--junitxml={launch.reports / 'pytest.xml'}", "-o", "junit_family=xunit1"]
    return shlex.join([*report, "--maxfail=0", "--continue-on-collection-errors"])


def _read(launch: Launch) -> Report | None:
    from xml.etree.ElementTree import ParseError

    from junitparser import JUnitXml, Skipped

    try:
        suites = JUnitXml.fromfile(str(launch.reports / "pytest.xml"))
    except (OSError, ParseError):
        return None
    cases, complete = [], True
    for suite in suites:
        for test in suite:
            if not test.name:
                # The test during which pytest was stopped.
                complete = False
                continue
            results = test.result
            failures = [result for result in results if not isinstance(result, Skipped)]
            outcome: Outcome = "failed" if failures else "skipped" if results else "passed"
            name = _node_id(launch.root, test._elem.get("file", ""), test.classname or "", test.name)
            details = [_explain(result.message or "", result.text or "") for result in failures or results]
            cases.append(Case(name, outcome, "\n".join(map("\n".join, details)), "\n".join(d[0] for d in details)))
    return Report(cases, complete)


def _explain(message: str, traceback: str) -> tuple[str, ...]:
    """What went wrong, and then where."""
    errors = "\n".join(re.findall(r"(?m)^E {3}(.*)", traceback))
    places = re.findall(r"(?m)^([^\s:]+:\d+): ", traceback)
    return (errors.strip() or message, *(f"at {place}" for place in places[-1:]))


def _node_id(root: Path, file: str, dotted: str, name: str) -> str:
    """Undo JUnit's dots. `file` is where the function is defined, which for an inherited test is another file."""
    if not dotted:
        return file or name
    module = file.removesuffix(".py").replace("/", ".")
    if f"{dotted}.".startswith(f"{module}."):
        return "::".join([file, *dotted[len(module) :].split(".")[1:], name])
    parts = dotted.split(".")
    for length in range(len(parts), 0, -1):
        path = "/".join(parts[:length]) + ".py"
        if (root / path).is_file():
            return "::".join([path, *parts[length:], name])
    return f"{dotted}::{name}"


def _toml_table(text: str) -> object:
    try:
        tools = tomllib.loads(text).get("tool", {})
    except tomllib.TOMLDecodeError:
        return text
    return tools.get("pytest"), tools.get("coverage")


def _ini_section(text: str) -> object:
    return [section.strip() for section in re.findall(r"(?ms)^\[(?:tool:)?pytest\].*?(?=^\[|\Z)", text)]


def _hooks(text: str) -> object:
    """What in a conftest can choose tests or change outcomes. Ordinary fixtures cannot."""
    try:
        statements = [ast.unparse(statement) for statement in ast.parse(text).body]
    except (SyntaxError, ValueError):
        return text
    return [s for s in statements if re.search(r"\bpytest_(?!asyncio)\w+|collect_ignore|autouse|\b_pytest\b", s)]


PYTEST = Tool(
    find=_find,
    runner=Runner(
        command=r"^(?:\w+=\S* )*(?:\S*/)?(?:(?:uv|poetry|pdm|pipenv) run (?:\S+ )*?)?py\.?test(?: |$)| -m pytest\b",
        read=_read,
        variables=adding("PYTEST_ADDOPTS", _options),
        arguments=_options,
        started=r"(?m)^=+ test session starts =+$",
        stopped=r"(?m)^!+ (?:stopping after|\w*Interrupt|xdist|_pytest\.outcomes\.Exit)|^INTERNALERROR",
        absent=r"No module named '?pytest'?$",
    ),
    configuration={
        **dict.fromkeys(_OWN_FILES, str.strip),
        "pyproject.toml": _toml_table,
        "setup.cfg": _ini_section,
        "tox.ini": _ini_section,
        "conftest.py": _hooks,
    },
)
TOOLS = (PYTEST,)
