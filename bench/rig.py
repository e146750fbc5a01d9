"""What the benchmarks share: a scratch project and home, and a stopwatch."""

import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from podium.demo import sample
from support.project import Project
from support.stage import Stage


@contextmanager
def staged(files: Mapping[str, str] = sample.FILES, kind: type[Stage] = Stage) -> Iterator[Stage]:
    # An interactive client writes to its home as it exits, which is after its terminal has closed.
    with tempfile.TemporaryDirectory(prefix="podium-bench-", ignore_cleanup_errors=True) as scratch:
        project, home = Project(Path(scratch, "project")), Path(scratch, "home")
        project.commit(dict(files))
        home.mkdir()
        stage = kind(project, home)
        with stage.model:
            yield stage


def median_ms(
    command: Sequence[str | Path], cwd: Path, env: Mapping[str, str], stdin: str = "", times: int = 21
) -> float:
    samples = []
    for _ in range(times):
        began = time.perf_counter()
        subprocess.run(command, cwd=cwd, env=env, input=stdin, text=True, capture_output=True, check=True)
        samples.append(time.perf_counter() - began)
    return statistics.median(samples) * 1000


def head(*names: str) -> None:
    print()
    row(*names)
    print("|---" * len(names) + "|")


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
