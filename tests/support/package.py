"""Podium as a package: built from the work tree, and installed with no network."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

from podium.demo import client
from podium.demo.install import CACHE, python_environment
from podium.demo.server import Model

ROOT = Path(__file__).parents[2]
TOOLS = CACHE / "runners" / "package"
WHEELS = TOOLS / "wheels"
UV = Path(sys.executable).with_name("uv")
# Without the tests' own environment, whose packages would hide one that the package lacks.
SYSTEM_PATH = client.search_path().removeprefix(f"{Path(sys.executable).parent}:")


def offline(home: Path) -> dict[str, str]:
    """An environment in which pip and uv see the wheelhouse and nothing else."""
    assert WHEELS.is_dir(), "scripts/test installs the runners"
    return {
        "HOME": str(home),
        "PATH": SYSTEM_PATH,
        "GIT_CONFIG_NOSYSTEM": "1",
        "PIP_CONFIG_FILE": "/dev/null",
        "PIP_DISABLE_PIP_VERSION_CHECK": "1",
        "PIP_FIND_LINKS": WHEELS.as_uri(),
        "PIP_NO_INDEX": "1",
        # Compiling would double the time of an install.
        "PIP_COMPILE": "0",
        "UV_FIND_LINKS": str(WHEELS),
        "UV_NO_CONFIG": "1",
        "UV_OFFLINE": "1",
    }


def call(*command: str | Path, cwd: Path, env: dict[str, str]) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command, cwd=cwd, env=env, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", timeout=300
    )


def output(done: subprocess.CompletedProcess[str]) -> str:
    """What a command that must succeed has printed."""
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def commit_work_tree(folder: Path) -> None:
    """Make `folder` a repository whose one commit is the work tree, with its uncommitted and new files."""
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=ROOT, text=True).split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name, follow_symlinks=False)
    git = ("git", "-c", "user.name=Test", "-c", "user.email=test@example.com")
    for arguments in (("init", "-q", "-b", "main"), ("add", "-A"), ("commit", "-q", "-m", "Work tree")):
        output(call(*git, *arguments, cwd=folder, env=offline(folder.parent)))


def install_with_uv(venv: Path, *requirements: str | Path) -> Installed:
    place = {"cwd": venv.parent, "env": offline(venv.parent)}
    output(call(UV, "venv", "--python", Path(sys.executable).resolve(), venv, **place))
    output(call(UV, "pip", "install", "--no-index", "--python", venv, *requirements, **place))
    return Installed(venv)


class Installed:
    """A virtual environment that holds Podium."""

    def __init__(self, venv: Path):
        self.venv, self.program, self.python = venv, venv / "bin/podium", venv / "bin/python"

    @property
    def root(self) -> Path:
        [found] = self.venv.glob("lib/*/site-packages/podium_plugin")
        return found.resolve()


class User:
    """Someone with an empty home and the real client on PATH, whose model is scripted."""

    def __init__(self, folder: Path, model: Model):
        self.model, self.home, self.bin = model, folder / "home", folder / "bin"
        self.bin.mkdir(parents=True)
        (self.bin / "claude").symlink_to(client.binary())
        path = f"{self.bin}:{SYSTEM_PATH}"
        self.env = client.environment(model, self.home, PATH=path, XDG_CACHE_HOME=str(CACHE.parent))
        demo = python_environment("demo")
        (self.home / ".local/share/podium/envs" / demo.name).symlink_to(demo)

    def run(self, *command: str | Path, cwd: Path | None = None, **env: str) -> subprocess.CompletedProcess[str]:
        return call(*command, cwd=cwd or self.home, env=self.env | env)

    def plugin_command(self, *arguments: str | Path) -> str:
        return output(self.run(self.bin / "claude", "plugin", *arguments))

    def plugins(self) -> dict[str, dict]:
        return {one["id"]: one for one in json.loads(self.plugin_command("list", "--json"))}
