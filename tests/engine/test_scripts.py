"""The two scripts that users call by hand."""

import json
import subprocess

import pytest

from engine.parts import NO_CHECKS, STATE, due, save, set_status
from podium.model.places import PLUGIN_ROOT

BY_HAND = """---
mode: "team"
parallel_groups:
  review_verification:
    status: "in_progress"
    review:
      status: "{}"
    verification:
      status: "{}"
---
"""


def script(name, directory, *arguments):
    command = ["bash", PLUGIN_ROOT / "scripts" / name, *arguments]
    return subprocess.run(command, cwd=directory, capture_output=True, text=True, timeout=120)


def merge(directory):
    return script("merge-parallel-results.sh", directory, "--parallel-group", "review_verification")


def printed(done):
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def complaint(done):
    assert done.returncode != 0
    assert done.stdout == ""
    [message] = done.stderr.splitlines()
    return message


def test_team_availability_is_json_and_exits_0_either_way(home, monkeypatch):
    assert printed(script("check-team-availability.sh", home))["available"] is False
    monkeypatch.setenv("CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS", "1")
    assert printed(script("check-team-availability.sh", home)) == {
        "available": True,
        "message": "Agent Teams feature is available (CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS=1)",
    }


def test_merge_moves_a_stuck_run_on_and_is_safe_to_repeat(teams, slug, driver):
    driver.start("--quick")
    driver.do(driver.play(until="review")["dispatch"][0])
    driver.podium("brief", "r1.verify.1")
    assert printed(merge(slug.root))["missing"] == ["verification"]
    set_status(slug, "verification", "passed")
    merged = printed(merge(slug.root / "tests"))
    assert merged == {
        "group": "review_verification",
        "all_passed": True,
        "failed_phases": [],
        "summary": "review: passed, verification: passed",
        "missing": [],
    }
    state = slug.read(STATE)
    assert 'status: "verified"' in state
    assert printed(merge(slug.root)) == merged
    assert slug.read(STATE) == state


def test_merge_does_not_repeat_an_edit_that_the_run_did_not_take(slug, driver):
    driver.start()
    set_status(slug, "review", "passed")
    set_status(slug, "verification", "passed")
    merged = printed(merge(slug.root))
    assert (merged["all_passed"], merged["missing"]) == (False, ["review", "verification"])


@pytest.mark.parametrize(
    ("statuses", "expected"),
    [
        (("passed", "passed"), (True, [], [])),
        (("failed", "in_progress"), (False, ["review"], ["verification"])),
    ],
)
def test_merge_reads_a_file_with_no_run_and_no_repository_behind_it(home, statuses, expected):
    (home / ".claude").mkdir()
    (home / STATE).write_text(BY_HAND.format(*statuses))
    merged = printed(merge(home))
    assert (merged["all_passed"], merged["failed_phases"], merged["missing"]) == expected
    assert (home / STATE).read_text() == BY_HAND.format(*statuses)


def test_merge_names_a_missing_file_and_reads_no_other_in_its_place(slug, driver):
    assert f"{STATE} does not exist" in complaint(merge(slug.root))
    slug.write({".claude/orchestration.local.md": BY_HAND.format("passed", "passed")})
    driver.start()
    (slug.root / STATE).unlink()
    assert f"{STATE} does not exist" in complaint(merge(slug.root))


@pytest.mark.parametrize("mistake", ["status: passed: yes", 'status: "passed', "\tstatus: passed", "status: \x01"])
def test_merge_names_the_line_of_invalid_yaml(project, mistake):
    project.write({STATE: BY_HAND.format("passed", "?").replace('status: "?"', mistake)})
    assert "line 9: invalid YAML" in complaint(merge(project.root))


def test_invalid_yaml_is_left_for_the_user_to_mend_and_harms_no_run(slug, driver):
    slug.commit(NO_CHECKS)
    driver.start()
    broken = slug.read(STATE).replace("rev: ", "rev: : ")
    save(slug, broken)
    assert "line 3: invalid YAML" in complaint(merge(slug.root))
    assert slug.read(STATE) == broken
    assert due(driver.play(until="plan")) == ["r1.plan.1"]
