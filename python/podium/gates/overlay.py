"""A Python environment that reads another one's packages, but imports the project from a checkout.

What is installed into it stays in it, and making one takes the same short time however large the other is.
"""

import json
import os
import re
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct

from podium.gates.moves import in_text
from podium.gates.output import digest
from podium.gates.shell import text_of

_DESCRIBE = """
import sys
sys.path = [entry for entry in sys.path if entry]
import json, site, sysconfig
sites = [entry for entry in sys.path if entry in site.getsitepackages() + [site.getusersitepackages()]]
print(json.dumps([sys.executable, sys.prefix, sysconfig.get_path("scripts"), sites]))
"""
# The files through which setuptools, Hatch, PDM, scikit-build and the like lead an import to a project's folder,
# and those whose code runs as Python starts.
_REDIRECTS = ("*.pth", "*.start", "_*editable*.py")
_PYTHON_SCRIPT = re.compile(rb"#!(?:/bin/sh\n'''exec' .*python.*\n' '''|.*python.*)\n")


class Interpreter(Struct, frozen=True):
    executable: Path
    prefix: Path
    scripts: Path
    sites: tuple[Path, ...]

    @classmethod
    def ask(cls, python: Path | str, directory: Path, variables: Mapping[str, str], timeout: float) -> Interpreter:
        command = [python, "-E", "-B", "-c", _DESCRIBE]
        done = subprocess.run(command, cwd=directory, env=variables, capture_output=True, check=True, timeout=timeout)
        executable, prefix, scripts, sites = json.loads(done.stdout.splitlines()[-1])
        return cls(Path(executable), Path(prefix), Path(scripts), tuple(map(Path, sites)))

    @property
    def is_virtual(self) -> bool:
        return (self.prefix / "pyvenv.cfg").exists()

    @property
    def redirects(self) -> list[Path]:
        return [path for site in self.sites for pattern in _REDIRECTS for path in site.glob(pattern)]

    def imports_from(self, source: Path) -> bool:
        return any(in_text(text, source, "") != text for text in map(_redirect, self.redirects))


def lay_over(python: Interpreter, target: Path, source: Path, root: Path, timeout: float) -> None:
    command: list[Path | str] = [python.executable, "-I", "-B", "-m", "venv", "--without-pip", target]
    subprocess.run(command, capture_output=True, check=True, timeout=timeout)
    (target / ".gitignore").write_text("*\n")
    site = next(target.glob("lib/*/site-packages"))
    # Python reads these in the order of their names, and does not read those in a folder that one of them adds.
    (site / f"00-{digest(target)}.pth").write_text("".join(f"{folder}\n" for folder in python.sites))
    for path in reversed(python.redirects):
        text = (
            in_text(_redirect(path), python.prefix, "\0") if python.prefix.is_relative_to(source) else _redirect(path)
        )
        (site / path.name).write_text(in_text(text, source, root).replace("\0", str(python.prefix)))
    for script in python.scripts.glob("*"):
        if script.is_file() and os.access(script, os.R_OK) and not (target / "bin" / script.name).exists():
            _carry(script, target / "bin" / script.name, python.is_virtual)


def _redirect(path: Path) -> str:
    """Its text, with the folders that it lists made absolute."""
    return "".join(
        f"{(path.parent / line).resolve() if path.suffix == '.pth' and line.startswith(('.', '/')) else line}\n"
        for line in text_of(path).splitlines()
    )


def _carry(script: Path, copy: Path, with_programs: bool) -> None:
    with script.open("rb") as file:
        start = _PYTHON_SCRIPT.match(file.read(2048))
    if start:
        # A first line cannot name an interpreter whose path is long or has a space.
        launcher = b"#!/bin/sh\n'''exec' \"${0%/*}/python\" \"$0\" \"$@\"\n' '''\n"
        copy.write_bytes(launcher + script.read_bytes()[start.end() :])
        copy.chmod(0o755)
    elif with_programs:
        shutil.copy(script, copy)
