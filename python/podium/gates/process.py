"""Run a shell command so that nothing of it outlives its time limit, or Podium."""

import os
import shutil
import signal
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

# The command waits until its watchdog is there, and never begins if Podium dies first.
_ON_A_WORD = 'read -r _ && exec "$0" -c "$1" </dev/null'


@contextmanager
def started(command: str, root: Path, environment: Mapping[str, str], log: Path) -> Iterator[subprocess.Popen[bytes]]:
    shell = shutil.which("bash") or "/bin/sh"
    # A file and not a pipe, which a child left in the background would hold open.
    with log.open("wb") as output:
        process = subprocess.Popen(
            [shell, "-c", _ON_A_WORD, shell, command],
            cwd=root,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    with process, watchdog(f"kill -9 -{process.pid}"):
        try:
            assert process.stdin
            with suppress(BrokenPipeError), process.stdin as word:
                word.write(b"\n")
            yield process
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)


@contextmanager
def watchdog(command: str) -> Iterator[None]:
    """Run a shell command if Podium dies during the block, even by a signal that cannot be caught."""
    waiting = ["/bin/sh", "-c", f"read -r _; {command}"]
    quiet = subprocess.DEVNULL
    with subprocess.Popen(waiting, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, start_new_session=True) as guard:
        try:
            yield
        finally:
            guard.kill()
