"""How long each command and each hook takes, as the repository, its history of runs and the change grow.

The one check is `true`, so all the time is Podium's and git's. Each figure is the slowest call of one whole build.
"""

import json
import shlex
import shutil
import sqlite3
import subprocess
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from podium.demo import client, sample
from podium.demo.cast import Brief
from podium.demo.server import call
from podium.model.places import PLUGIN_ROOT
from rig import head, median_ms, row, staged
from support.backlog import OBSERVED
from support.driver import AGENTS
from support.stage import PLUGIN, TEAMS, Stage

Times = dict[str, float]
FILES = {**sample.FILES, ".claude/podium.yaml": "checks: {test: 'true'}"}
AFTERWARDS = ("status", "runs", "show", "show --format html", "show --format sarif", "diff", "clean", "doctor", "check")
TIMED_GATE = """began=$EPOCHREALTIME
/bin/sh "${0%/*}/gate" "$1"
code=$?
echo "$1 $began $EPOCHREALTIME" >>"$HOME/hooks.log"
exit $code
"""


def change(directory: str, lines: int, edition: int) -> None:
    """Files of 50 lines, of which every other one is a test."""
    for number in range(lines // 50):
        name = "test_" * (number % 2) + "case"
        path = Path(directory, f"new{edition}", f"{name}_{number}.py")
        path.parent.mkdir(exist_ok=True)
        path.write_text("".join(f"def {name}_{n}():\n    assert {n} < {number + 99}\n" for n in range(25)))


def commands(stage: Stage, lines: int) -> Times:
    times: Times = defaultdict(float)
    env = client.environment(stage.model, stage.home)

    def podium(name: str, *arguments: str, stdin: str = "") -> str:
        command, began = ["sh", PLUGIN_ROOT / "scripts/podium", *arguments], time.perf_counter()
        done = subprocess.run(command, cwd=stage.project.root, env=env, input=stdin, text=True, capture_output=True)
        times[f"`podium {name}`"] = max(times[f"`podium {name}`"], (time.perf_counter() - began) * 1000)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    podium("start", "start", "team-orchestrate", sample.TASK)
    for name in ("tell", "pause", "resume"):
        podium(name, name, stdin="Keep it simple.")
    while (order := json.loads(podium("next", "next")))["dispatch"]:
        step = order["dispatch"][0]
        if step["tool"] == "Bash":
            podium("check --step", *shlex.split(step["input"]["command"])[1:])
            continue
        podium("status", "status")
        brief = podium("brief", "brief", step["step"])
        times["The longest brief, in kB"] = max(times["The longest brief, in kB"], len(brief.encode()) / 1000)
        if step["kind"] == "implement":
            change(step["cwd"], lines, edition=1)
        report = (AGENTS | {"implement": sample.DONE, "verify": OBSERVED})[step["kind"]]
        podium("report", "report", step["step"], stdin=json.dumps(report))
    assert order["status"] == "verified", order
    for name in AFTERWARDS:
        podium(name, *name.split())
    podium("start", "start", "team-orchestrate", sample.TASK)
    podium("cancel", "cancel")
    return times


def hooks(stage: Stage, lines: int) -> Times:
    """In the real client, with a copy of the plugin that logs each hook's time."""
    plugin = stage.home / "plugin"
    shutil.copytree(PLUGIN_ROOT, plugin, symlinks=True, ignore=shutil.ignore_patterns(".git", ".*_cache", "tests"))
    (plugin / "hooks/timed").write_text(TIMED_GATE)
    listed = plugin / "hooks/hooks.json"
    listed.write_text(listed.read_text().replace("/bin/sh", "bash").replace("hooks/gate", "hooks/timed"))

    def implement(brief: Brief) -> list[object]:
        return [lambda: change(brief.field("Directory"), lines, edition=2) or [call("Bash", command="ls")], sample.DONE]

    stage.cast.parts |= {"implement": implement, "verify": lambda brief: [OBSERVED]}
    stage.flags = ("--plugin-dir", str(plugin), *stage.flags[len(PLUGIN) :])
    assert "TASK VERIFIED" in stage.headless(env=TEAMS, timeout=600)
    times: Times = defaultdict(float)
    for event, began, ended in map(str.split, (stage.home / "hooks.log").read_text().splitlines()):
        times[f"Hook: {event}"] = max(times[f"Hook: {event}"], (float(ended) - float(began)) * 1000)
    return dict(sorted(times.items()))


def guard(stage: Stage) -> Times:
    """Its longest path: an edit by an agent that is confined to a worktree."""
    env = client.environment(stage.model, stage.home, CLAUDE_PID="1", CLAUDE_CODE_SESSION_ID="bench")
    root, gate = stage.project.root, ["sh", PLUGIN_ROOT / "hooks/gate", "PreToolUse"]

    def output(*command: str | Path, stdin: str = "") -> str:
        return subprocess.run(
            command, cwd=root, env=env, input=stdin, text=True, capture_output=True, check=True
        ).stdout

    order = json.loads(
        output("sh", PLUGIN_ROOT / "scripts/podium", "start", "orchestrate", "--quick", "--isolate", "x")
    )
    output(*shlex.split(order["dispatch"][0]["input"]["command"]))
    [step] = json.loads(output("sh", PLUGIN_ROOT / "scripts/podium", "next"))["dispatch"]
    fields = {"hook_event_name": "PreToolUse", "session_id": "bench", "transcript_path": f"{stage.home}/t.jsonl"}
    output(*gate, stdin=json.dumps(fields | {"tool_name": "Agent", "tool_input": step["input"]}))
    (stage.home / "t/subagents").mkdir(parents=True)
    (stage.home / "t/subagents/agent-a.meta.json").write_text(json.dumps(step["input"]))
    edit = {"tool_name": "Write", "tool_input": {"file_path": "slug.py"}, "agent_id": "a", "agent_type": "podium:loid"}
    assert step["cwd"] in output(*gate, stdin=json.dumps(fields | edit))
    return {"The hook on an agent's tool call, median": median_ms(gate, root, env, json.dumps(fields | edit))}


def many_files(stage: Stage) -> None:
    stage.project.git("config", "gc.auto", "0")
    stage.project.write({f"app/d{n // 100}/m{n}.py": f"VALUE = {n}\n" for n in range(100_000)})
    time.sleep(1.1)  # git rereads every file that is no older than the index
    stage.project.commit()
    stage.project.git("repack", "-adq")


def many_runs(stage: Stage) -> None:
    """One real run's events, refs and folders, a thousand times."""
    commands(stage, 50)
    project, home, numbers = stage.project, stage.project.repo.home, range(3, 1001)
    with closing(sqlite3.connect(home / "journal.db")) as db, db:
        for n in numbers:
            db.execute("INSERT INTO runs SELECT ?, root, live FROM runs WHERE id = 1", (n,))
            body = "CAST(replace(CAST(body AS TEXT), 'r1.', ?) AS BLOB)"
            db.execute(f"INSERT INTO events SELECT ?, seq, {body} FROM events WHERE run = 1", (n, f"r{n}."))
            for folder in ("runs", "checks"):
                shutil.copytree(home / folder / "r1", home / folder / f"r{n}")
    refs = project.git("for-each-ref", "--format=create %(refname) %(objectname)", "refs/podium/r1") + "\n"
    project.repo.git("update-ref", "--stdin", stdin="".join(refs.replace("/r1/", f"/r{n}/") for n in numbers).encode())
    project.git("clean", "-fdq")


SITUATIONS: dict[str, tuple[Callable[[Stage], object], int]] = {
    "small": (lambda stage: None, 50),
    "100,000 files": (many_files, 50),
    "1,000 past runs": (many_runs, 50),
    "50,000 lines changed": (lambda stage: None, 50_000),
}


def measure(prepare: Callable[[Stage], object], lines: int) -> Times:
    with staged(FILES) as stage:
        prepare(stage)
        times = commands(stage, lines)
        stage.project.git("clean", "-fdq")
        return times | hooks(stage, lines) | guard(stage)


if __name__ == "__main__":
    columns = {name: measure(*how) for name, how in SITUATIONS.items()}
    head("milliseconds", *columns)
    for name in next(iter(columns.values())):
        row(name, *(f"{times[name]:,.0f}" if name in times else "" for times in columns.values()))
