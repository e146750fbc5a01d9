"""Linters and type checkers: where a project declares each, and on which paths it runs."""

import re
import shlex
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

from msgspec import Struct

from podium.gates.shell import Step, text_of
from podium.gates.tools.files import Layout
from podium.gates.tools.python import declared, diagnostics, interpreter, precommit, ruff_relay
from podium.gates.tools.python.homes import MANIFESTS
from podium.gates.tools.python.interpreter import VIRTUAL_ENVIRONMENTS, starting
from podium.gates.tools.python.sections import Part, at, ini, sections, tables, toml
from podium.gates.tools.tool import Launch, Runner, Tool
from podium.model.checks import Check, Kind

# What rewrites, installs, or changes the form of the output.
_DROPPED = re.compile(
    r"--(?:fix|fix-only|unsafe-fixes|show-fixes|exit-non-zero-on-fix|diff|check|quiet|install-types|non-interactive)"
    r"|--(?:statistics|count|show-source|pretty|outputjson)|-q+|--(?:output-format|output-file|format|output)=.*"
)
_NO_CHECK = {"--exit-zero", "--version", "--help", "--watch", "--verifytypes", "--add-noqa", "--createstub"}
_NOT_SHIPPED = {"tests", "test", "docs", "examples"}


class _Linter(Struct, frozen=True):
    command: str
    kind: Kind
    settings: Mapping[str, Part]
    """For each file, the part that configures it."""
    hooks: Sequence[str] = ()
    """Its ids in pre-commit. A type checker has none, since there it runs without the project's packages."""
    options: Callable[[Path, Step], str] = lambda root, words: ""
    paths: Callable[[Path], Step] = lambda root: ["."]
    """For a project that has settings for it but no command."""
    is_check: Callable[[Step], bool] = lambda words: True
    declaring: Mapping[str, Part] | None = None
    """The settings that show that the project uses it, if not all do."""

    def tool(self, runner: Runner | None = None) -> Tool:
        parts: dict[str, list[Part]] = {file: [partial(self._calls_in, file)] for file in declared.AT_THE_TOP}
        parts[precommit.FILE] = [partial(precommit.hooks, self.hooks)]
        for file, part in self.settings.items():
            parts.setdefault(file, []).append(part)
        configuration = {file: partial(_each, each) for file, each in parts.items()}
        return Tool(self._find, runner, configuration, starting(self.command), self._homes)

    def _homes(self, layout: Layout) -> list[Path]:
        return [layout.root] if self._calls(layout.root) else layout.nested(*MANIFESTS)

    def _calls_in(self, file: str, text: str) -> list[Step]:
        return declared.calls_in(file, self.command, text)

    def _find(self, root: Path) -> list[Check]:
        name, *subcommand = self.command.split()
        calls = self._calls(root)
        program = interpreter.program(root, name) if calls else None
        if not program:
            return []
        commands = dict.fromkeys(
            " ".join(filter(None, [program, *subcommand, self.options(root, words), shlex.join(_kept(words))]))
            for words in calls
        )
        title = "-".join([name, *subcommand]).removesuffix("-check")
        return [Check(f"{title}-{n}" if n > 1 else title, run, self.kind) for n, run in enumerate(commands, 1)]

    def _calls(self, root: Path) -> list[Step]:
        if calls := declared.calls(root, self.command, lambda w: self.is_check(w) and _NO_CHECK.isdisjoint(w)):
            # A target that fixes usually stands beside the one that checks.
            return [words for words in calls if "--fix" not in words] or calls
        for hook in precommit.hooks(self.hooks, text_of(root / precommit.FILE)):
            if _NO_CHECK.isdisjoint(hook.arguments):
                left_out = hook.left_out(root)
                calls.append([*hook.arguments, *([f"--extend-exclude={','.join(left_out)}"] if left_out else []), "."])
        parts = (self.declaring or self.settings).items()
        return calls or ([self.paths(root)] if any(part(text_of(root / file)) for file, part in parts) else [])


def _each(parts: Sequence[Part], text: str) -> object:
    return [part(text) for part in parts]


def _kept(words: Step) -> Step:
    joined = re.sub(r"(--(?:output-format|output-file|format|output))\0", r"\1=", "\0".join(words))
    return [word for word in joined.split("\0") if word and not _DROPPED.fullmatch(word)]


def _flake8_options(root: Path, words: Step) -> str:
    """flake8 alone would read the installed packages. The option replaces the project's own, so it repeats that."""
    if any(word.startswith("--config") for word in words):
        return ""
    own = [at(ini(text_of(root / file)), "flake8") or {} for file in ("setup.cfg", "tox.ini", ".flake8")]
    listed = [section.get("extend-exclude") or section.get("extend_exclude", "") for section in own]
    patterns = [*re.findall(r"[^,\s]+", " ".join(listed)), *VIRTUAL_ENVIRONMENTS, "node_modules"]
    return shlex.quote(f"--extend-exclude={','.join(patterns)}")


def _mypy_paths(root: Path) -> Step:
    settings = [at(ini(text_of(root / file)), "mypy") for file in ("mypy.ini", ".mypy.ini", "setup.cfg")]
    settings.insert(2, at(toml(text_of(root / "pyproject.toml")), "tool", "mypy"))
    chosen = next((section for section in settings if section is not None), None)
    if any(at(chosen, key) for key in ("files", "packages", "modules")):
        return []
    if interpreter.has_src_layout(root):
        return ["src"]
    return sorted({path.parent.name for path in root.glob("*/__init__.py")} - _NOT_SHIPPED) or ["."]


def _with_packages(option: str, name: str) -> Callable[[Path, Step], str]:
    """Show a type checker the project's packages, unless it is installed among them in the project's folder."""

    def options(root: Path, words: Step) -> str:
        python, folder = interpreter.in_environment(root, "python"), interpreter.local_environment(root)
        at_home = folder in VIRTUAL_ENVIRONMENTS and (root / f"{folder}/bin/{name}").exists()
        return f"{option} {python}" if python and not at_home else ""

    return options


def _ruff_arguments(launch: Launch) -> str:
    """ruff refuses an option that is given twice."""
    words = launch.steps[-1]
    options = [] if "format" in words else ["--no-fix", "--no-fix-only", "--output-format=json-lines"]
    given = {word.partition("=")[0] for word in words}
    return " ".join(option for option in options if option.partition("=")[0] not in given)


def _mypy_arguments(launch: Launch) -> str:
    installed = launch.root.glob(f"{interpreter.local_environment(launch.root)}/lib/*/site-packages/mypy-*.dist-info")
    before_json = any(re.match(r"mypy-(?:0|1\.(?:\d|10))\.", path.name) for path in installed)
    return "--no-pretty --show-error-codes" if before_json else "--output=json"


_RUFF_SETTINGS: Mapping[str, Part] = {"pyproject.toml": tables("ruff"), "ruff.toml": toml, ".ruff.toml": toml}
RUFF = _Linter(
    "ruff check",
    "lint",
    _RUFF_SETTINGS,
    hooks=("ruff", "ruff-check"),
    options=lambda root, words: "--no-fix",
).tool(
    Runner(
        starting("ruff (?:check|format)"),
        diagnostics.ruff,
        "lint",
        variables=ruff_relay.variables,
        arguments=_ruff_arguments,
        absent=r"No module named '?ruff'?$",
    )
)
RUFF_FORMAT = _Linter(
    "ruff format",
    "lint",
    _RUFF_SETTINGS,
    hooks=("ruff-format",),
    options=lambda root, words: "--check",
    is_check=lambda words: "--check" in words or "--diff" in words,
    declaring={
        "pyproject.toml": lambda text: at(toml(text), "tool", "ruff", "format"),
        **dict.fromkeys(("ruff.toml", ".ruff.toml"), lambda text: at(toml(text), "format")),
    },
).tool()
FLAKE8 = _Linter(
    "flake8",
    "lint",
    dict.fromkeys((".flake8", "setup.cfg", "tox.ini"), sections("flake8", "flake8:*")),
    hooks=("flake8",),
    options=_flake8_options,
).tool(
    Runner(
        starting("flake8"),
        diagnostics.flake8,
        "lint",
        arguments=lambda launch: "--format=default",
        absent=r"No module named '?flake8'?$",
    )
)
MYPY = _Linter(
    "mypy",
    "types",
    {
        "pyproject.toml": tables("mypy"),
        **dict.fromkeys(("mypy.ini", ".mypy.ini", "setup.cfg"), sections("mypy", "mypy-*")),
    },
    options=_with_packages("--python-executable", "mypy"),
    paths=_mypy_paths,
).tool(
    Runner(
        starting("mypy"),
        diagnostics.mypy,
        "types",
        # Under `pretty`, mypy would break its lines.
        variables=lambda launch, environment: {"MYPY_FORCE_TERMINAL_WIDTH": "10000"},
        arguments=_mypy_arguments,
        absent=r"No module named '?mypy'?$|mypy: error: .*--output=json",
    )
)
PYRIGHT = _Linter(
    "pyright",
    "types",
    {"pyproject.toml": tables("pyright"), "pyrightconfig.json": str.split},
    options=_with_packages("--pythonpath", "pyright"),
    paths=lambda root: [],
).tool(
    Runner(
        starting("pyright"),
        diagnostics.pyright,
        "types",
        arguments=lambda launch: "" if "--outputjson" in launch.steps[-1] else "--outputjson",
        absent=r"No module named '?pyright'?$",
    )
)
