"""A whole build in each way that the client can be run."""

import json
import shutil
import subprocess
import threading
from pathlib import Path

import pytest

from podium.demo import client, sample
from podium.model.places import PLUGIN_ROOT
from podium.model.text import MARKER
from support.stage import BUILD, PLUGIN, TEAMS, VERSION, after

FIVE_STEPS = ["explore.1", "implement.1", "plan.1", "review.1", "verify.1"]
MODES = {
    "subagents": ((), {}),
    "subagents in auto mode": (("--permission-mode", "auto"), {}),
    "in-process teammates": (("--teammate-mode", "in-process"), TEAMS),
    "panes": (("--teammate-mode", "tmux"), TEAMS),
}


def judges_meet(stage):
    """Neither judge can finish until both are at work."""
    both = threading.Barrier(2, timeout=40)
    stage.cast.parts["review"] = lambda brief: [lambda: both.wait() * "" or sample.APPROVAL]
    stage.cast.parts["verify"] = lambda brief: [lambda: both.wait() * "" or brief.check(), sample.VERIFICATION]


def test_headless_run_is_verified_with_one_lead_request_a_wave(stage):
    judges_meet(stage)
    stage.cast.parts["explore"] = lambda brief: [after(4, sample.EXPLORATION)]
    stage.cast.parts["implement"] = sample.implement_and_check
    counter = stage.home / "suite-runs"
    stage.project.commit({"conftest.py": f"open({str(counter)!r}, 'a').write('x')\n"})

    seen = stage.headless(env=TEAMS)

    assert stage.status() == "verified"
    for text in ("Podium Team Orchestration initialized.", "Creating team: review-verify-team", MARKER):
        assert seen.count(text) == 1
    assert stage.project.read("slug.py") == sample.RIGHT
    assert counter.read_text() == "xx"
    assert len(stage.cast.lead.requests) == 5
    assert stage.stream[-1]["permission_denials"] == []
    assert "## Your report" not in json.dumps(stage.cast.lead.requests[-1].messages)


def test_run_is_verified_with_hooks_off(stage):
    *flags, settings = stage.flags
    stage.flags = (*flags, json.dumps(json.loads(settings) | {"disableAllHooks": True}))

    seen = stage.headless(env=TEAMS)

    assert MARKER in seen
    assert sorted(stage.steps()) == FIVE_STEPS
    assert stage.run().spec.task == sample.TASK
    assert stage.stream[-1]["permission_denials"] == []
    assert stage.project.git("status", "--porcelain").split() == ["M", "slug.py", "??", "tests/test_marks.py"]


@pytest.mark.parametrize("mode", MODES)
def test_interactive_run_is_verified(stage, mode):
    flags, env = MODES[mode]
    if env:
        judges_meet(stage)
    with stage.terminal(*flags, env=env) as terminal:
        terminal.type(BUILD)
        if mode == "panes":
            terminal.wait_until(lambda: len(terminal.panes()) > 1)
        terminal.wait_for(r"- Duration: .*iteration\n", timeout=150)
        terminal.wait_until(lambda: len(terminal.panes()) == 1)
        screen = terminal.screen(history=500)

    assert stage.status() == "verified"
    assert sorted(stage.steps()) == FIVE_STEPS
    assert "TASK VERIFIED" in screen
    assert stage.run().agents == {}
    teammates = [event.teammate for event in stage.run().events if getattr(event, "teammate", None)]
    assert len(teammates) == (5 if env else 0)
    assert len(stage.cast.lead.requests) <= 2 * len(FIVE_STEPS) + 1
    for step, name in (("implement.1", "Loid"), ("review.1", "Lawliet")):
        brief = stage.brief(step)
        assert f"You are {name}" in brief.system + brief.text
        assert "Agent" not in brief.tools
        assert ("Edit" in brief.tools) == (name == "Loid")


@pytest.mark.parametrize(
    ("prompt", "env", "reason"),
    [
        (f"/team-orchestrate --force-sequential {sample.TASK}", TEAMS, "--force-sequential was given"),
        (BUILD, {}, "Agent Teams feature is not available"),
        (f"/orchestrate {sample.TASK}", TEAMS, "/orchestrate runs one step at a time"),
    ],
)
def test_judges_take_turns_in_sequential_mode(stage, prompt, env, reason):
    stage.cast.parts["review"] = lambda brief: [after(1, sample.APPROVAL)]

    seen = stage.headless(prompt, env=env)

    assert stage.status() == "verified"
    assert stage.brief("review.1").ended < stage.brief("verify.1").began
    assert f"SEQUENTIAL MODE: {reason}" in seen
    assert 'mode: "sequential"' in stage.project.read(stage.run().spec.state_file)


def test_failed_spawn_falls_back_to_sequential_mode(stage):
    tools = stage.home / "broken-tools"
    tools.mkdir()
    (tools / "tmux").write_text("#!/bin/sh\nexit 1\n")
    (tools / "tmux").chmod(0o755)
    with stage.terminal("--teammate-mode", "tmux", env=TEAMS, path=tools) as terminal:
        terminal.type(BUILD)
        terminal.wait_for(r"- Mode: sequential \(a teammate could not be started", timeout=120)

    assert stage.status() == "verified"
    assert "fell back to sequential mode" in stage.project.read(".claude/team-orchestration.local.md")


def test_plugin_installed_from_a_marketplace_into_a_clean_home(stage):
    for arguments in (("marketplace", "add", str(PLUGIN_ROOT)), ("install", "podium@podium")):
        env = client.environment(stage.model, stage.home)
        subprocess.run([client.binary(VERSION), "plugin", *arguments], env=env, cwd=stage.home, check=True)
    stage.flags = stage.flags[len(PLUGIN) :]

    assert MARKER in stage.headless()


def test_plugin_in_a_folder_with_spaces_and_without_exec_bits(stage):
    plugin = stage.home / "my plugins/podium"
    shutil.copytree(PLUGIN_ROOT, plugin, ignore=shutil.ignore_patterns(".git", ".*_cache", ".venv", "tests"))
    for path in filter(Path.is_file, plugin.rglob("*")):
        path.chmod(0o644)
    stage.flags = ("--plugin-dir", str(plugin), *stage.flags[len(PLUGIN) :])

    assert MARKER in stage.headless()
    assert stage.run().spent  # only hooks count tokens
    assert stage.stream[-1]["permission_denials"] == []


def test_deep_dive_explores_side_by_side_and_reaches_the_next_build(stage):
    three = threading.Barrier(3, timeout=40)
    survey = {"summary": "Slugs are made in one place.", "files": []}
    stage.cast.parts["explore"] = lambda brief: [lambda: three.wait() * "" or survey]
    assert "Deep dive complete" in stage.headless("/deep-dive")
    written = stage.project.read(".claude/deep-dive.local.md")
    assert "phase: complete" in written
    assert stage.project.git("rev-parse", "HEAD") in written

    stage.cast.parts["explore"] = sample.PARTS["explore"]
    assert "Using the deep dive" in stage.headless(f"/orchestrate --use-deep-dive {sample.TASK}")
    assert survey["summary"] in stage.brief("implement.1").text


def test_demo_catches_the_first_attempt_and_ends_verified():
    done = subprocess.run(["sh", PLUGIN_ROOT / "scripts/podium", "demo"], capture_output=True, text=True)

    assert done.returncode == 0, done.stdout + done.stderr
    assert "SCRIPTED" in done.stdout
    assert done.stdout.index("Sent back: tests/test_slug.py::test_keeps_digits") < done.stdout.index(MARKER)
