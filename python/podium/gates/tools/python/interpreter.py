"""Start programs from the environment that a project already has.

`uv run`, `poetry run` and tox would each create an environment where there is none, so Podium uses none of them.
"""

import os
import re
import shlex
import shutil
from pathlib import Path

from podium.gates.shell import text_of
from podium.gates.tools.files import upwards

VIRTUAL_ENVIRONMENTS = (".venv", "venv")
# Without an environment Poetry prints nothing, which would leave the system's /bin/python.
_POETRY = "$(poetry env info --path || echo .venv)"
_REQUIREMENTS = (
    *("pyproject.toml", "setup.cfg", "setup.py", "tox.ini", "tox.toml", "Pipfile", "Makefile"),
    *("*requirements*.txt", "requirements/*.txt"),
)


def starting(program: str) -> str:
    """A pattern for a simple command that starts `program`, itself a pattern."""
    wrapper = r"(?:(?:uv|poetry|pdm|pipenv) run (?:\S+ )*?|uvx )?"
    folder = rf"(?:\S*/|{re.escape(_POETRY)}/bin/)?"
    # After pytest, -m names a marker and not a module.
    return rf"^(?:(?:\w+=\S* )*{wrapper}{folder}|(?:(?!py\.?test ).)* -m )(?:{program})(?: |$)"


def local_environment(root: Path) -> str | None:
    managed = os.environ.get("UV_PROJECT_ENVIRONMENT") if (root / "uv.lock").exists() else None
    above = [f"{'../' * level}{name}" for level in range(len(upwards(root))) for name in VIRTUAL_ENVIRONMENTS]
    folders = filter(None, (managed, *above))
    return next((folder for folder in folders if (root / folder / "bin/python").exists()), None)


def in_environment(root: Path, name: str, start: str = ".") -> str | None:
    """A shell word for a program of the project's own environment, as seen from the folder `start`."""
    if folder := local_environment(root):
        place = folder if Path(folder).is_absolute() else os.path.relpath(root / folder, root / start)
        return shlex.quote(f"{place}/bin/{name}")
    if (root / "poetry.lock").exists() and shutil.which("poetry"):
        return f'"{_POETRY}/bin/{name}"'
    return None


def python_on_path(beside: str | None = None) -> str | None:
    """None when the program `beside` is on PATH apart from any interpreter, as pipx leaves it."""
    program = shutil.which(beside) if beside else None
    for name in ("python", "python3"):
        python = shutil.which(name)
        if python and (program is None or Path(python).parent == Path(program).parent):
            return name
    return None


def is_required(root: Path, package: str) -> bool:
    """Whether the project asks for `package` by name. The heading of a section of settings does not."""
    naming = re.compile(rf"(?m)^(?!\[)[^#\n]*?(?<![\w.-]){package}(?![\w./-])")
    texts = (text_of(path) for pattern in _REQUIREMENTS for path in root.glob(pattern))
    return any(map(naming.search, texts))


def program(root: Path, name: str) -> str | None:
    """A shell word for a tool. None if it is neither installed nor required: only an editor or a hook uses it then."""
    own, folder = in_environment(root, name), local_environment(root)
    required = is_required(root, name)
    if (root / folder / "bin" / name).exists() if folder else own and required:
        return own
    if shutil.which(name):
        return name
    return (own or name) if required else None


def has_src_layout(root: Path) -> bool:
    source = root / "src"
    return not (source / "__init__.py").exists() and any([*source.glob("*.py"), *source.glob("*/*.py")])
