"""Fetch what a scripted session needs: the pinned client and Podium's own environment."""

import functools
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from podium.model.errors import UserError
from podium.model.locks import locked
from podium.model.places import PLUGIN_ROOT

HOST_VERSION = "2.1.361"
SDK_THAT_BUNDLES = {"2.1.361": "0.2.207"}
# Read on import, because tests move HOME afterwards and must still find what was installed.
_USER_ENV = dict(os.environ)
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").absolute() / "podium"


@functools.cache
def python_environment(name: str = "runtime") -> Path:
    """The folder of a pinned environment, `runtime`, `demo` or `dev`, built on first use."""
    command = ["/bin/sh", str(PLUGIN_ROOT / "scripts" / "environment"), name]
    done = subprocess.run(command, env=_USER_ENV, stdout=subprocess.PIPE, text=True)
    if done.returncode:
        raise UserError(f"Could not build Podium's {name} environment, for the reason given above.")
    return Path(done.stdout.removesuffix("\n"))


def binary(version: str = HOST_VERSION) -> Path:
    """Podium's own copy of the client, downloaded on first use. The user's client and account are left alone."""
    path = CACHE / f"claude-code-{version}" / "claude"
    if path.exists():
        return path
    with locked(path.with_name("lock")):
        if not path.exists():
            print(f"podium: downloading Claude Code {version} (first use only)...", file=sys.stderr)
            with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
                found = _download(version, Path(scratch))
                found.chmod(0o755)
                found.replace(path)
    return path


def _download(version: str, folder: Path) -> Path:
    if npm := shutil.which("npm"):
        package = f"@anthropic-ai/claude-code@{version}"
        command = [npm, "install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefix", str(folder), package]
        pattern = "node_modules/@anthropic-ai/claude-code-*/claude"
    elif sdk := SDK_THAT_BUNDLES.get(version):
        # An environment has pip unless uv built it.
        uv = shutil.which("uv")
        pip = [uv, "pip", "install", "--python", sys.executable] if uv else [sys.executable, "-m", "pip", "install"]
        command = [*pip, "--no-deps", "--only-binary", ":all:", "--target", str(folder), f"claude-agent-sdk=={sdk}"]
        pattern = "claude_agent_sdk/_bundled/claude"
    else:
        raise UserError(f"Downloading Claude Code {version} needs npm. Install it, then retry.")
    done = subprocess.run(command, cwd=folder, env=_USER_ENV, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode:
        raise UserError(f"Could not download Claude Code {version}. Fix this, then retry:\n{done.stderr.strip()}")
    if found := sorted(folder.glob(pattern)):
        return found[0]
    raise UserError(f"Claude Code {version} has no build for this platform. Use Linux or macOS.")
