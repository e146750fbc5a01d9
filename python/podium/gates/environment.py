"""The surroundings in which checks run."""

import os
import re
import shutil
from pathlib import Path

from podium.gates.output import digest
from podium.gates.shell import start_folder, text_of
from podium.gates.tools.python.interpreter import VIRTUAL_ENVIRONMENTS, local_environment

# Inside a git hook, these would point a test's own git commands at the user's repository.
_WITHHELD = re.compile(r"GIT_(?:DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|OBJECT_DIRECTORY)|NODE_TEST_CONTEXT")
# These differ between two agents' shells and say nothing about the project.
_INCIDENTAL = re.compile(
    r"(?:CLAUDE|ANTHROPIC_|TMUX|TERM|ITERM|SSH_|GIT_|OTEL_|XDG_SESSION).*|(?i:.*_proxy)"
    r"|_|PWD|OLDPWD|SHLVL|SHELL|COLUMNS|LINES|COLORTERM|STY|WINDOW|WINDOWID|GPG_TTY|AI_AGENT|TRACEPARENT|TMPDIR"
    r"|BASH_MAX_TIMEOUT_MS|NoDefaultCurrentDirectoryInExePath"
)
# Where npm, pnpm and yarn list what they have installed.
_INSTALL_RECORDS = (".package-lock.json", ".modules.yaml", ".pnpm/lock.yaml", ".yarn-integrity", ".yarn-state.yml")


def inherited() -> dict[str, str]:
    variables = {name: value for name, value in os.environ.items() if not _WITHHELD.fullmatch(name)}
    # Python trusts its bytecode after an edit that keeps a file's size and falls in the same second.
    variables["PYTHONDONTWRITEBYTECODE"] = "1"
    # Otherwise an old failure that prints a set of strings reads differently in every run.
    variables.setdefault("PYTHONHASHSEED", "0")
    return variables


def for_check(command: str, root: Path) -> dict[str, str]:
    """People run their commands with the project's virtual environment active."""
    variables, start = inherited(), root / start_folder(command)
    named = [name for name in VIRTUAL_ENVIRONMENTS if re.search(rf"(?:^| ){re.escape(name)}/bin/", command)]
    if folder := next(iter(named), None) or local_environment(start):
        variables["PATH"] = os.pathsep.join([os.path.normpath(start / folder / "bin"), *os.get_exec_path()])
    return variables


def fingerprint(root: Path) -> str:
    """A digest of what can change a result while the tree stays put: variables, `.env` files, installed packages."""
    variables = {name: value for name, value in os.environ.items() if not _INCIDENTAL.fullmatch(name)}
    # A nested shell repeats what its start-up files put on PATH.
    variables["PATH"] = os.pathsep.join(dict.fromkeys(os.get_exec_path()))
    prefixes = [root / folder for folder in VIRTUAL_ENVIRONMENTS]
    prefixes += [Path(python).parent.parent for python in map(shutil.which, ("python", "python3")) if python]
    packages = [path for prefix in prefixes for path in prefix.glob("lib/python*/*-packages/*.dist-info")]
    files = [*root.glob(".env*"), *(root / "node_modules" / name for name in _INSTALL_RECORDS)]
    return digest(sorted(variables.items()), sorted(packages), [(path, text_of(path)) for path in sorted(files)])
