"""Build a virtual environment from a lock file: `build_environment.py LOCK FOLDER`. Standard library only."""

import fcntl
import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path

# These describe the project's environment. Settings for mirrors, proxies and certificates stay.
PROJECT_SETTINGS = (
    "CONDA_PREFIX",
    "PIP_CONSTRAINT",
    "PIP_PREFIX",
    "PIP_PYTHON",
    "PIP_REQUIREMENT",
    "PIP_ROOT",
    "PIP_TARGET",
    "PYTHON",
    "UV_CONSTRAINT",
    "UV_EXCLUDE",
    "UV_MANAGED_PYTHON",
    "UV_OVERRIDE",
    "UV_PROJECT",
    "UV_PYTHON",
    "UV_SYSTEM_PYTHON",
    "UV_WORKING_DIR",
    "VIRTUAL_ENV",
)


def commands(lock: Path, folder: Path) -> list[list[str]]:
    python = str(folder / "bin" / "python")
    # Resolved, because a link on PATH may later point to another version, or go with the project.
    create = [str(Path(sys.executable).resolve()), "-I", "-S", "-m", "venv", str(folder)]
    pinned = ["--require-hashes", "--no-deps", "-r", str(lock)]
    if uv := shutil.which("uv"):
        install = [uv, "pip", "install", "--python", python, "--compile-bytecode", *pinned]
        return [[*create, "--without-pip"], install]
    if not importlib.util.find_spec("ensurepip"):
        sys.exit("podium: this Python cannot install packages. Install uv or python3-venv, then retry.")
    return [create, [python, "-I", "-m", "pip", "install", "--no-user", "--no-input", *pinned]]


def build(lock: Path, folder: Path) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    with folder.with_suffix(".lock").open("w") as guard:
        fcntl.flock(guard, fcntl.LOCK_EX)
        if (folder / "ready").exists() and (folder / "bin" / "python").exists():
            return
        steps = commands(lock, folder)
        print(f"podium: setting up its Python environment, {lock.stem} (first use only)...", file=sys.stderr)
        if folder.is_symlink():
            folder.unlink()
        elif folder.exists():
            shutil.rmtree(folder)
        env = {name: value for name, value in os.environ.items() if not name.startswith(PROJECT_SETTINGS)}
        log = folder.with_suffix(".log")
        with log.open("w") as output:
            for step in steps:
                # The installer shares the guard, so one that outlives a killed launcher is waited for.
                done = subprocess.run(step, stdout=output, stderr=output, env=env, pass_fds=[guard.fileno()])
                if done.returncode:
                    sys.exit(f"podium: could not install its dependencies. See {log}, then retry.")
        (folder / "ready").touch()


if __name__ == "__main__":
    try:
        build(Path(sys.argv[1]), Path(sys.argv[2]))
    except OSError as error:
        sys.exit(f"podium: could not set up its environment: {error}. Set XDG_DATA_HOME to a writable folder.")
    except KeyboardInterrupt:
        sys.exit("podium: set-up was interrupted, and will start again on the next use.")
