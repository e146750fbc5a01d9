"""Podium's own share of `podium check`, as projects grow.

The runner only hands over a prepared report in pytest's format, so all the time that passes is Podium's and git's.
"""

import json
import resource
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from podium.model.places import PLUGIN_ROOT
from rig import head, row
from support.project import Project

SIZES = (10_000, 100_000)
PER_FILE = 20
RUNNER = """#!/bin/sh
exec cp '{report}' "$PODIUM_PROBE_REPORTS/pytest.xml"
"""


def build(folder: Path, size: int) -> Project:
    """`size` files and `size` tests, with an uncommitted edit to a source file and to a test file."""
    modules, numbers = [f"tests/d{n // 100}/test_m{n}" for n in range(size // PER_FILE)], range(PER_FILE)
    tests = "".join(f"def test_case_{n}():\n    assert {n} >= 0\n\n" for n in numbers)
    cases = "".join(
        f'<testcase classname="{name.replace("/", ".")}" name="test_case_{n}" file="{name}.py" line="1" time="0.001"/>'
        for name in modules
        for n in numbers
    )
    report = folder / "report.xml"
    report.write_text(f'<testsuites><testsuite name="pytest" tests="{size}">{cases}</testsuite></testsuites>')
    project = Project(folder / "project")
    project.git("config", "gc.auto", "0")
    project.write({f"{name}.py": tests for name in modules})
    project.write({f"app/d{n // 100}/m{n}.py": f"VALUE = {n}\n" for n in range(size - len(modules))})
    project.write({"bin/pytest": RUNNER.format(report=report), ".claude/podium.yaml": "checks: {tests: bin/pytest}"})
    (project.root / "bin/pytest").chmod(0o755)
    # Git rereads every file that is no older than the index.
    time.sleep(1.1)
    project.commit()
    project.git("repack", "-adq")
    project.write({"app/d0/m0.py": "VALUE = -1\n", f"{modules[0]}.py": f"import app\n{tests}"})
    return project


def measure(project: Project, size: int, *options: str, before: Callable[[], object], times: int) -> list[float]:
    """The medians of wall time and CPU time."""
    samples = []
    for _ in range(times):
        before()
        command = ["sh", str(PLUGIN_ROOT / "scripts/podium"), "check", "--json", *options]
        began, used = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        done = subprocess.run(command, cwd=project.root, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, check=True)
        samples.append((time.perf_counter() - began, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - used))
        assert json.loads(done.stdout)["tests"]["passed"] == size
    return [statistics.median(column) for column in zip(*samples, strict=True)]


def figures(size: int) -> dict[str, list[float]]:
    with tempfile.TemporaryDirectory(prefix="podium-bench-") as scratch:
        project = build(Path(scratch), size)

        def new_base() -> None:
            project.git("commit", "-q", "--allow-empty", "-m", "Move on")

        base = ("--base", "HEAD")
        return {
            "`podium check`": measure(project, size, before=lambda: None, times=5),
            "`--base`, checking out the base": measure(project, size, *base, before=new_base, times=3),
            "`--base`, with the base's result kept": measure(project, size, *base, before=lambda: None, times=5),
        }


if __name__ == "__main__":
    head("measure", "result", "target")
    small, large = map(figures, SIZES)
    for name, (wall, cpu) in small.items():
        row(f"{name}: {SIZES[0]:,} files and tests", f"{wall:.2f} s ({cpu:.2f} s CPU)", "0.5 s")
        wall, more = large[name]
        row(f"{name}: {SIZES[1]:,}", f"{wall:.2f} s ({more:.2f} s CPU, {more / cpu:.1f} times)", "10 times")
