"""Run the real Claude Code client against a scripted model, with a throw-away home and a dummy key."""

import atexit
import contextlib
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import IO

from podium.demo.install import HOST_VERSION, binary, python_environment
from podium.demo.server import Model

__all__ = [
    "HOST_VERSION",
    "allowing_checks",
    "binary",
    "environment",
    "kill",
    "run",
    "search_path",
    "start",
    "temporary_home",
]


def temporary_home() -> Path:
    """An empty folder that lasts as long as this process."""
    home = Path(tempfile.mkdtemp(prefix="podium-home-"))
    atexit.register(shutil.rmtree, home, ignore_errors=True)
    return home


def environment(model: Model, home: Path, **extra: str) -> dict[str, str]:
    """Everything the client is given: nothing is inherited."""
    data = home / ".local" / "share"
    built = python_environment()
    # Only the environment is shared: it spares the network, while each home keeps its own shim.
    link = data / "podium" / "envs" / built.name
    link.parent.mkdir(parents=True, exist_ok=True)
    with contextlib.suppress(FileExistsError):
        link.symlink_to(built)
    return {
        "HOME": str(home),
        "XDG_DATA_HOME": str(data),
        "PATH": search_path(),
        "LANG": "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8",
        "SHELL": "/bin/bash",
        "ANTHROPIC_BASE_URL": model.url,
        "ANTHROPIC_API_KEY": "dummy",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        **extra,
    }


def search_path() -> str:
    tools = [str(Path(found).parent) for name in ("git", "tmux", "npm") if (found := shutil.which(name))]
    return os.pathsep.join(
        dict.fromkeys([str(Path(sys.executable).parent), "/usr/local/bin", "/usr/bin", "/bin", *tools])
    )


def allowing_checks(home: Path, *more: str) -> tuple[str, ...]:
    """Flags for a user who accepts edits and has added Podium's one permission rule."""
    rule = f"Bash({home}/.local/share/podium/bin/podium check *)"
    return "--permission-mode", "acceptEdits", "--settings", json.dumps({"permissions": {"allow": [rule, *more]}})


def start(
    model: Model,
    prompt: str,
    cwd: Path,
    *flags: str,
    home: Path | None = None,
    env: dict[str, str] | None = None,
    stdout: IO[str] | int = subprocess.PIPE,
    version: str = HOST_VERSION,
) -> subprocess.Popen[str]:
    """Start a headless session that writes stream-json. Ctrl-C does not reach it, so end it with `kill`."""
    return subprocess.Popen(
        [str(binary(version)), "-p", prompt, "--output-format", "stream-json", "--verbose", *flags],
        cwd=cwd,
        env=environment(model, home or temporary_home(), **(env or {})),
        stdin=subprocess.DEVNULL,
        stdout=stdout,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        start_new_session=True,
    )


def kill(process: subprocess.Popen[str]) -> None:
    """End a session from `start` and its process group at once, as a crash would."""
    if process.poll() is None:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def run(
    model: Model,
    prompt: str,
    cwd: Path,
    *flags: str,
    home: Path | None = None,
    env: dict[str, str] | None = None,
    timeout: float = 120,
    version: str = HOST_VERSION,
) -> subprocess.CompletedProcess[str]:
    """One whole headless session; its stream-json is in the result's stdout."""
    with start(model, prompt, cwd, *flags, home=home, env=env, version=version) as process:
        try:
            stdout, stderr = process.communicate(timeout=timeout)
        finally:
            kill(process)
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)
