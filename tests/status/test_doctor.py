"""`podium doctor`. The `claude` on PATH is the pinned client, or a script that stands in for an older one."""

import json
import os
import re
import shutil

import pytest

from podium.demo import client
from podium.hosts.claude import doctor
from podium.model.places import launcher

SETTINGS = ".claude/podium.yaml"


@pytest.fixture(autouse=True)
def programs(tmp_path, home, monkeypatch):
    folder = tmp_path / "bin"
    folder.mkdir()
    (folder / "claude").symlink_to(client.binary())
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    return folder


def stand_in(path, script):
    path.unlink(missing_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)


def prefer(folder, name="settings.json", **settings):
    (folder / ".claude").mkdir(exist_ok=True)
    (folder / ".claude" / name).write_text(json.dumps(settings))


def examine(driver, exit_code=0):
    result = driver.podium("doctor")
    assert result.exit_code == exit_code, result.output
    return " ".join(result.stdout.split())


def test_a_sound_set_up_has_no_warning(home, driver):
    rules = {"allow": [f"Bash({launcher()} check *)"]}
    teams = {"CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS": "1"}
    prefer(home, enabledPlugins={"podium@podium": True}, permissions=rules, env=teams)

    said = examine(driver)

    assert said.startswith(f"Podium can work here. ok Claude Code {client.HOST_VERSION} ok Plugin enabled")
    assert "ok Teams on" in said
    assert re.search(r"note Check pytest: python -m pytest[^(]*\(not tried", said)
    assert "Fix:" not in said


def test_the_tested_version_is_the_pinned_one():
    assert ".".join(map(str, doctor.TESTED_CLIENT)) == client.HOST_VERSION


def test_what_only_hinders_is_a_warning_with_its_fix(slug, home, driver):
    prefer(home, disableAllHooks=True)
    slug.write({SETTINGS: "checks: {}\n", ".claude/settings.json": "{,"})

    said = examine(driver)

    assert "Remove `disableAllHooks` from ~/.claude/settings.json" in said
    assert f"Allow this with /permissions: Bash({launcher()} check *)" in said
    assert "/plugin install podium@podium" in said
    assert "valid JSON" in said
    assert "nothing can be verified" in said


@pytest.mark.parametrize(
    ("program", "version", "exit_code", "text"),
    [
        ("claude", "2.1.99 (Claude Code)", 1, "2.1.99 is too old"),
        ("claude", "2.1.289 (Claude Code)", 1, "Podium needs 2.1.290"),
        ("claude", "2.1.290 (Claude Code)", 0, "Podium is tested with"),
        ("claude", "something else", 0, "Claude Code version unknown"),
        ("git", "git version 2.9.5", 1, "Install git 2.38 or later"),
    ],
)
def test_old_programs(driver, programs, program, version, exit_code, text):
    otherwise = f'exec {shutil.which("git")} "$@"'
    stand_in(programs / program, f"case $* in *--version) echo '{version}' ;; *) {otherwise} ;; esac")

    assert text in examine(driver, exit_code)


def test_what_stops_every_run_exits_1(slug, home, driver):
    prefer(home, enabledPlugins={"podium@podium": True})
    prefer(slug.root, "settings.local.json", enabledPlugins={"podium@podium": False}, permissions={"deny": ["Bash"]})
    slug.write({SETTINGS: "timeuot: 5\n"})

    said = examine(driver, 1)

    assert said.startswith("Podium cannot work here: 3 problems")
    assert "/plugin enable podium@podium" in said
    assert "timeuot" in said


def test_outside_a_repository(home, driver):
    driver.directory = home

    said = examine(driver, 1)

    assert said.startswith("Only /team-mode can work here: 1 problem")
    assert "git init" in said


def test_a_subject_stands_apart_from_its_text(driver):
    assert f"Claude Code  {client.HOST_VERSION}" in driver.podium("doctor").stdout


@pytest.mark.parametrize(
    ("setup", "text"),
    [
        (
            "cd tests && no-such-installer",
            "warning Set-up cd tests && no-such-installer (not found: no-such-installer)",
        ),
        ("touch ran && .venv/bin/pip install .", "note Set-up touch ran && .venv/bin/pip install . (not tried)"),
    ],
)
def test_the_set_up_command_is_read_and_not_run(slug, driver, setup, text):
    slug.write({SETTINGS: json.dumps({"setup": setup})})

    assert text in examine(driver)
    assert not (slug.root / "ran").exists()


@pytest.mark.parametrize(
    ("rule", "allows"),
    [("Bash", True), ("Bash(*)", True), ("Bash({} check:*)", True), ("Bash({} check)", False), ("Bash(git *)", False)],
)
def test_it_knows_the_spellings_of_the_rule(slug, driver, rule, allows):
    prefer(slug.root, permissions={"allow": [rule.format(launcher())]})

    assert ("ok Permission" in examine(driver)) == allows


def test_a_missing_program_is_named_and_nothing_is_run(slug, driver):
    checks = {
        "test": "CI=1 no-such-runner 2>&1 && touch ran",
        "web": "cd web && npm test",
        "own": "./check.sh",
        "lint": "for f in *.py; do true; done",
    }
    slug.write({SETTINGS: json.dumps({"checks": checks}), "web/package.json": '{"scripts": {"test": "no-jest"}}'})
    stand_in(slug.root / "check.sh", "touch ran")

    said = examine(driver)

    assert "(not found: no-such-runner)" in said
    assert "no-jest)" in said
    assert said.count("(not found:") == 2
    assert not (slug.root / "ran").exists()


def test_the_projects_lenses_and_squads_are_read(slug, driver):
    slug.write(
        {
            ".claude/podium/specialists/sql.md": "Look at the SQL.",
            ".claude/podium/squads/data.md": "---\nspecialists: [sqll]\n---\n",
        }
    )

    said = examine(driver)

    assert "ok Lenses 1 of your own: sql" in said
    assert "Did you mean sql?" in said
