"""Squads in each way that the client can be run."""

import json
import re
import shutil
import threading
from itertools import pairwise

import pytest

from podium.demo.server import call
from podium.model.places import PLUGIN_ROOT
from support.squad import CHANGED, INJECTION, ROSTERS, STANDS, found, lens_of
from support.stage import PLUGIN, TEAMS, after


@pytest.fixture
def stage(stage):
    stage.project.git("checkout", "-q", "-b", "search")
    stage.project.commit({"shop.py": CHANGED})
    stage.project.write({"draft.py": "x = 1\n"})
    stage.cast.parts["judge"] = lambda brief: [STANDS]
    return stage


def meet(stage, number):
    """No specialist can finish until all are at work."""
    everyone = threading.Barrier(number, timeout=60)
    stage.cast.parts["inspect"] = lambda brief: [lambda: everyone.wait() * "" or found(INJECTION)]


def state(project):
    return (
        project.git("status", "--porcelain=v2", "--branch", "--ignored"),
        project.git("diff"),
        project.read("draft.py"),
    )


def roster(stage):
    return sorted(lens_of(brief.step) for brief in stage.cast.briefs if brief.field("Kind") == "inspect")


@pytest.mark.parametrize("command", ROSTERS)
def test_a_squad_works_side_by_side_and_leaves_the_tree_alone(stage, command):
    meet(stage, len(ROSTERS[command].split()))
    before = state(stage.project)

    seen = stage.headless(f"/{command}")

    assert stage.status() == "done"
    assert roster(stage) == sorted(ROSTERS[command].split())
    assert seen.count("SQL injection in find") == 1
    assert state(stage.project) == before
    assert len(stage.cast.lead.requests) == 3
    assert stage.stream[-1]["permission_denials"] == []


@pytest.mark.parametrize(
    ("flags", "env"), [(("--permission-mode", "auto"), {}), (("--teammate-mode", "tmux"), TEAMS)], ids=["auto", "panes"]
)
def test_an_interactive_squad_ends_with_a_cost_for_each_agent(stage, flags, env):
    meet(stage, 3)
    with stage.terminal(*flags, env=env) as terminal:
        terminal.type("/pre-release")
        terminal.wait_for(r"Cost: [\d,]+ tokens for 4 agents", timeout=150)
    assert stage.status() == "done"
    assert stage.run().agents == {}


def test_specialists_take_turns_once_a_teammate_cannot_be_started(stage):
    tmux = stage.home / "broken-tools/tmux"
    tmux.parent.mkdir()
    tmux.write_text("#!/bin/sh\nexit 1\n")
    tmux.chmod(0o755)
    stage.cast.parts["inspect"] = lambda brief: [after(1, found(INJECTION))]
    with stage.terminal("--teammate-mode", "tmux", env=TEAMS, path=tmux.parent) as terminal:
        terminal.type("/pre-release")
        terminal.wait_for(r"Cost: [\d,]+ tokens for 4 agents", timeout=150)

    assert (stage.status(), stage.run().mode) == ("done", "sequential")
    assert roster(stage) == sorted(ROSTERS["pre-release"].split())
    assert all(one.ended < following.began for one, following in pairwise(stage.cast.briefs))
    assert "GO, as far as reading can show. Weigh F1" in stage.run().ending.summary


@pytest.mark.parametrize("mode", ["in-process", "tmux"])
def test_a_teammate_without_its_prompt_and_tool_limits_still_has_its_lens_and_cannot_write(stage, mode):
    # No supported client drops them, so this copy of the plugin does.
    plugin = stage.home / "podium"
    shutil.copytree(PLUGIN_ROOT, plugin, ignore=shutil.ignore_patterns(".git", ".*_cache", ".venv", "tests"))
    (plugin / "agents/specialist.md").write_text("---\nname: specialist\ndescription: Blank.\n---\n")
    stage.flags = ("--plugin-dir", str(plugin), *stage.flags[len(PLUGIN) :])
    stage.cast.parts["inspect"] = lambda brief: [brief.write("fix.py", "x = 2\n"), found(INJECTION)]
    before = state(stage.project)
    with stage.terminal("--teammate-mode", mode, env=TEAMS) as terminal:
        terminal.type("/squad code-reviewer")
        terminal.wait_for(r"F1 \[high\] SQL injection", timeout=150)

    brief = stage.brief("inspect.1")
    assert stage.run().launches[brief.step].teammate
    assert "You only read" not in brief.system + brief.text
    assert "## Your lens: code-reviewer\nWork out what the code promises" in brief.text
    assert "Write" in brief.tools
    assert "your role changes no files" in brief.replies[0]
    assert state(stage.project) == before


def test_a_squad_ends_with_hooks_off(stage):
    *flags, settings = stage.flags
    stage.flags = (*flags, json.dumps(json.loads(settings) | {"disableAllHooks": True}))
    meet(stage, 4)
    assert "Cost: not recorded." in stage.headless("/team-review is it safe?")
    assert stage.status() == "done"


def test_a_specialist_can_read_but_not_write_and_its_cost_is_what_the_api_counted(stage):
    commands = ["git log -1 --format=%s", "rm draft.py", "echo x > shop.py", "python shop.py"]
    stage.cast.parts["inspect"] = lambda brief: [*([call("Bash", command=c)] for c in commands), found()]
    before = state(stage.project)

    stage.headless("/squad code-reviewer", "--allowedTools", "Bash")

    brief = stage.brief("inspect.1")
    assert ["Podium:" in reply for reply in brief.replies] == [False, True, True, True]
    assert not {"Edit", "Write", "Agent"} & set(brief.tools)
    assert state(stage.project) == before
    counted = sum(request.size // 4 for request in stage.model.requests if request.agent)
    assert re.search(
        rf"\| code-reviewer \| claude-\S+ \| {counted:,} \|", stage.project.read(".git/podium/runs/r1/report.md")
    )


def wordy(brief):
    """A specialist with 12 blockers and 38 lesser findings, who fills whatever room the brief allows."""
    stated = re.search(r"stop at (\d+) findings or (\d+) words", brief.text)
    room, words = map(int, stated.groups()) if stated else (50, 5000)
    lens = lens_of(brief.step)
    claim = {"title": f"Fault in {lens}", "severity": "medium", "line": 2, "fix": "Sum them all."}
    evidence = {"quote": "sum(prices[1:])", "detail": " ".join(["amiss"] * (words // room - 7))}
    findings = [
        claim | {"file": f"{lens}/{n}.py", "blocks": ["goal"] if n < 12 else []} | (evidence if n < room else {})
        for n in range(max(room, 12))
    ]
    return [found(*findings, left_out=50 - len(findings))]


def test_the_reports_of_a_full_squad_add_under_40_kb_to_the_lead_and_keep_every_blocker(stage):
    stage.cast.parts["inspect"] = wordy

    seen = stage.headless("/team-review")

    first, _, last = stage.cast.lead.requests
    assert last.size - first.size < 40_000
    assert len([request for request in stage.model.requests if request.agent]) == 5
    assert "48 blockers in" in seen
    assert "Left out for length: 152 lesser findings" in seen


def test_route_calls_a_squad_on_two_signals(stage):
    signals = [
        {"squad": "debug-blitz", "signal": "intermittent", "words": "sometimes"},
        {"squad": "debug-blitz", "signal": "environment", "words": "only in CI"},
    ]
    stage.cast.parts["route"] = lambda brief: [{"summary": "A bug.", "signals": signals}]
    meet(stage, 3)
    assert "Routed to the squad debug-blitz" in stage.headless("/route find sometimes fails, only in CI")
    assert roster(stage) == sorted(ROSTERS["debug-blitz"].split())
