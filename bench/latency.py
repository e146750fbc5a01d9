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
from support.night import PODIUM, link_extras
from support.stage import PLUGIN, TEAMS, Stage

Times = dict[str, float]
FILES = {**sample.FILES, ".claude/podium.yaml": "checks: {test: 'true'}"}
AFTERWARDS = ("status", "runs", "show", "show --format html", "show --format sarif", "diff", "clean", "doctor", "check")
TEAM = (
    *("write_plan", "write_todos --file '{todos}'", "spawn_agent ann", "spawn_agent bob --role reviewer"),
    *("send_message ann --todo a", "send_message bob", "get_agent_result ann", "list_agents"),
    *("close_agent ann", "close_agent bob", "finish"),
)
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


class Stopwatch:
    """Calls Podium in the stage's project, and keeps the slowest time under each name."""

    def __init__(self, stage: Stage, **variables: str) -> None:
        self.root, self.env = stage.project.root, client.environment(stage.model, stage.home, **variables)
        self.times: Times = defaultdict(float)

    def keep(self, name: str, figure: float) -> None:
        self.times[name] = max(self.times[name], figure)

    def timed(self, name: str, *command: str | Path, stdin: str) -> str:
        began = time.perf_counter()
        done = subprocess.run(command, cwd=self.root, env=self.env, input=stdin, text=True, capture_output=True)
        self.keep(name, (time.perf_counter() - began) * 1000)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def podium(self, name: str, *arguments: str, stdin: str = "") -> str:
        """The name is the start of the command line."""
        return self.timed(f"`podium {name}`", *PODIUM, *name.split(), *arguments, stdin=stdin)


def commands(stage: Stage, lines: int) -> Times:
    watch = Stopwatch(stage)
    podium = watch.podium
    podium("start", "team-orchestrate", sample.TASK)
    for name in ("tell", "pause", "resume"):
        podium(name, stdin="Keep it simple.")
    while (order := json.loads(podium("next")))["dispatch"]:
        step = order["dispatch"][0]
        if step["tool"] == "Bash":
            podium("check --step", *shlex.split(step["input"]["command"])[3:])
            continue
        podium("status")
        brief = podium("brief", step["step"])
        watch.keep("The longest brief, in kB", len(brief.encode()) / 1000)
        if step["kind"] == "implement":
            change(step["cwd"], lines, edition=1)
        report = (AGENTS | {"implement": sample.DONE, "verify": OBSERVED})[step["kind"]]
        podium("report", step["step"], stdin=json.dumps(report))
    assert order["status"] == "verified", order
    for name in AFTERWARDS:
        podium(name)
    podium("start", "team-orchestrate", sample.TASK)
    for name in ("merge", "teams", "cancel"):
        podium(name)
    return watch.times


def team(stage: Stage) -> Times:
    """One figure for all its operations but the search, which reads the project."""
    watch, todos = Stopwatch(stage), stage.home / "todos.json"
    todos.write_text(json.dumps([{"id": "a", "title": "Read"}]))
    for words in TEAM:
        result = json.loads(watch.podium("team", *shlex.split(words.format(todos=todos)), stdin="Read slug.py."))
        for step in result.get("dispatch", ()):
            watch.podium("report", step["step"], stdin="It joins words.")
    watch.podium("team search_document", "slugify")
    del watch.times["`podium report`"]
    return watch.times


def synthesize(stage: Stage) -> Times:
    """Four agents' lists, of ten findings each."""
    watch, lists = Stopwatch(stage), [stage.home / f"agent{number}.json" for number in range(4)]
    finding = {"severity": "low", "fix": "Split on marks.", "file": "slug.py", "quote": "title.lower()"}
    for path in lists:
        path.write_text(json.dumps([finding | {"title": f"Mark {number} is kept"} for number in range(10)]))
    watch.podium("synthesize", *map(str, lists))
    return watch.times


def script(stage: Stage, lines: int, edition: int) -> None:
    """Agents that answer at once."""

    def implement(brief: Brief) -> list[object]:
        return [lambda: change(brief.field("Directory"), lines, edition) or [call("Bash", command="ls")], sample.DONE]

    stage.cast.parts |= {"implement": implement, "verify": lambda brief: [OBSERVED]}


def headless(stage: Stage, lines: int) -> Times:
    """A whole build, which starts the client once for each of its five agents."""
    watch = Stopwatch(stage)
    link_extras(stage.home)
    script(stage, lines, edition=3)
    watch.podium("run", "team-orchestrate", sample.TASK)
    return watch.times


def hooks(stage: Stage, lines: int) -> Times:
    """In the real client, with a copy of the plugin that logs each hook's time."""
    plugin = stage.home / "plugin"
    shutil.copytree(PLUGIN_ROOT, plugin, symlinks=True, ignore=shutil.ignore_patterns(".git", ".*_cache", "tests"))
    (plugin / "hooks/timed").write_text(TIMED_GATE)
    listed = plugin / "hooks/hooks.json"
    listed.write_text(listed.read_text().replace("/bin/sh", "bash").replace("hooks/gate", "hooks/timed"))

    script(stage, lines, edition=2)
    stage.flags = ("--plugin-dir", str(plugin), *stage.flags[len(PLUGIN) :])
    assert "TASK VERIFIED" in stage.headless(env=TEAMS, timeout=600)
    times: Times = defaultdict(float)
    for event, began, ended in map(str.split, (stage.home / "hooks.log").read_text().splitlines()):
        times[f"Hook: {event}"] = max(times[f"Hook: {event}"], (float(ended) - float(began)) * 1000)
    return dict(sorted(times.items()))


def rare_hooks(stage: Stage) -> Times:
    """Those that a smooth build never fires, and the guard's longest path: an edit by an agent in a worktree."""
    watch = Stopwatch(stage, CLAUDE_PID="1", CLAUDE_CODE_SESSION_ID="bench")
    gate = ("sh", PLUGIN_ROOT / "hooks/gate")

    def payload(event: str, **fields: object) -> str:
        session = {"session_id": "bench", "transcript_path": f"{stage.home}/t.jsonl"}
        return json.dumps({"hook_event_name": event, **session, **fields})

    def hook(event: str, **fields: object) -> str:
        return watch.timed(f"Hook: {event}", *gate, event, stdin=payload(event, **fields))

    order = json.loads(watch.podium("start", "orchestrate", "--quick", "--isolate", "x"))
    watch.podium(*shlex.split(order["dispatch"][0]["input"]["command"])[1:])
    [step] = json.loads(watch.podium("next"))["dispatch"]
    launch, loid = {"tool_name": "Agent", "tool_input": step["input"]}, {"agent_id": "a", "agent_type": "podium:loid"}
    hook("PreToolUse", **launch)
    (stage.home / "t/subagents").mkdir(parents=True)
    (stage.home / "t/subagents/agent-a.meta.json").write_text(json.dumps(step["input"]))
    edit = {"tool_name": "Write", "tool_input": {"file_path": "slug.py"}, **loid}
    assert step["cwd"] in hook("PreToolUse", **edit)
    guard = median_ms([*gate, "PreToolUse"], watch.root, watch.env, payload("PreToolUse", **edit))
    assert "deny" in hook("PermissionRequest", tool_name="Bash", tool_input={"command": "git add ."}, **loid)
    hook("PostToolUseFailure", error="It could not be started.", **launch)
    hook("PreToolUse", **launch)
    hook("StopFailure", error="server_error", **loid)
    assert stage.run(order["run"]).losses[step["step"]] == 2
    rare = [f"Hook: {event}" for event in ("PermissionRequest", "PostToolUseFailure", "StopFailure")]
    return {name: watch.times[name] for name in rare} | {"The hook on an agent's tool call, median": guard}


def install(stage: Stage) -> Times:
    watch = Stopwatch(stage, PATH=f"{client.binary().parent}:{client.search_path()}")
    watch.podium("install")
    return watch.times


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
        times |= synthesize(stage) | team(stage) | headless(stage, lines)
        hooked = hooks(stage, lines) | rare_hooks(stage)
        # Last, since the client would then load a second copy of the plugin.
        return times | install(stage) | hooked


if __name__ == "__main__":
    columns = {name: measure(*how) for name, how in SITUATIONS.items()}
    head("milliseconds", *columns)
    for name in next(iter(columns.values())):
        row(name, *(f"{times[name]:,.0f}" if name in times else "" for times in columns.values()))
