"""How long the fan-in takes, and how long a squad takes to start."""

import json
import random
import subprocess
from pathlib import Path

from podium.demo import client
from podium.model.places import PLUGIN_ROOT
from rig import head, median_ms, row, staged

PODIUM = ["sh", PLUGIN_ROOT / "scripts/podium"]
FAULTS = (
    "is never closed after a failed read",
    "is built into an SQL query with no parameters",
    "can be None when the cache is cold",
    "is recomputed for each row, which is quadratic",
    "is read before the lock is taken",
)


def source(number: int, lines: int) -> str:
    return "".join(f"value_{number}_{line} = load({line}, 'some ordinary text')\n" for line in range(1, lines + 1))


def fan_in(total: int) -> None:
    """Eight agents. Most faults are found twice, and every line number is a little wrong."""
    chance = random.Random(1)
    with staged({f"src/m{number}.py": source(number, 300) for number in range(200)}) as stage:
        reports: list[list[dict[str, object]]] = [[] for _ in range(8)]
        for index in range(total):
            place = random.Random(index // 2)
            file, line, fault = place.randrange(200), place.randrange(1, 301), place.choice(FAULTS)
            name = f"value_{file}_{line}"
            reports[index % 8].append(
                {
                    "id": str(index),
                    "title": f"{chance.choice(['', 'The result ', 'Here '])}{name} {fault}",
                    "severity": chance.choice(["high", "medium", "low"]),
                    "file": f"src/m{file}.py",
                    "line": line + chance.randrange(3),
                    "quote": f"{name} = load({line}",
                    "detail": f"A request with {chance.randrange(900)} rows reaches {name}, which {fault}.",
                    "fix": f"Guard {name} at its one caller.",
                    "blocks": [chance.choice(["release", str(index - 8), str(index + 8), "nothing"])],
                }
            )
        files = [Path(stage.home, f"agent{number}.json") for number in range(8)]
        for path, findings in zip(files, reports, strict=True):
            path.write_text(json.dumps({"findings": findings}))
        env = client.environment(stage.model, stage.home)
        taken = median_ms([*PODIUM, "synthesize", *files], stage.project.root, env, times=5)
    row(f"`podium synthesize`, {total:,} findings", f"{taken / 1000:.2f} s", "2 s" if total <= 2000 else "")


def start(size: int) -> None:
    with staged({f"src/p{number // 100}/m{number}.py": source(number, 40) for number in range(size)}) as stage:
        root, env = stage.project.root, client.environment(stage.model, stage.home)
        stage.project.write({"src/p0/m0.py": source(1, 50)})
        for command in (["team-review"], ["devil-mode", "--all"]):
            taken = median_ms([*PODIUM, "start", *command], root, env, times=3)
            row(f"Starting `/{' '.join(command)}` among {size:,} files", f"{taken / 1000:.2f} s")
        subprocess.run([*PODIUM, "cancel"], cwd=root, env=env, capture_output=True, check=True)


if __name__ == "__main__":
    head("measure", "result", "target")
    for total in (2000, 10_000):
        fan_in(total)
    for size in (100, 20_000):
        start(size)
