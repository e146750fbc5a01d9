"""`--from RUN`."""

import pytest

from podium.demo import sample
from podium.demo.cast import Brief
from support.driver import BROKEN, edit
from support.squad import INJECTION, SKIPPED, by_lens, convene, found

TWEAK = edit({"slug.py": sample.RIGHT + "# Tweaked.\n"})
OBSERVED = {"summary": "So.", "criteria": [sample.EVIDENCE | {"tests": []}]}


def follow(driver, words, command="orchestrate", run="r1"):
    return driver.podium("start", command, "--from", run, "--", words)


def test_a_tweak_starts_from_what_is_known_and_explores_nothing(driver):
    driver.run()
    follow(driver, "Add a comment")
    assert driver.play(implement=TWEAK)["status"] == "verified"
    assert not any(step.startswith("r2.explore") for step in driver.done)
    for text in (sample.TASK, sample.EXPLORATION["summary"], sample.DONE["summary"], "<task>\nAdd a comment"):
        assert text in driver.briefs["r2.plan.1"].text


def test_a_tweak_to_isolated_work_starts_from_its_branch(slug, driver):
    driver.run("--isolate")
    assert "where run r1 ended" in follow(driver, "Add a comment").output
    assert driver.play(implement=TWEAK)["status"] == "verified"
    assert slug.git("rev-parse", "podium-r2~1") == slug.git("rev-parse", "podium-r1")
    assert slug.git("status", "--porcelain") == ""


def test_what_a_failed_run_broke_is_no_old_failure_to_the_next(slug, driver):
    slug.commit({".claude/podium.yaml": "max_iterations: 1\n"})
    assert driver.run("--quick", implement=edit(BROKEN))["status"] == "failed"
    follow(driver, "Add a comment")
    ended = driver.play(implement=edit({"slug.py": sample.WRONG + "# Tweaked.\n"}))
    assert (ended["status"], "test_keeps_digits" in ended["reason"]) == ("failed", True)


@pytest.mark.parametrize("reported", [True, False])
def test_what_a_cancelled_run_broke_unseen_is_still_caught(driver, reported):
    driver.start("--quick")
    [step] = driver.play(until="implement")["dispatch"]
    if reported:
        driver.do(step, implement=edit(BROKEN))
    else:
        edit(BROKEN)(Brief(driver.podium("brief", step["step"]).stdout, "", []))
    driver.json("cancel")
    follow(driver, "Add a comment")
    driver.play(until="review", implement=lambda b: edit({"slug.py": f"{sample.WRONG}# {b.step}\n"})(b))
    assert "test_keeps_digits" in driver.json("next")["reason"]


def test_a_test_that_a_failed_run_deleted_is_still_a_weakening(slug, driver):
    slug.commit({".claude/podium.yaml": "max_iterations: 1\n"})
    assert driver.run("--quick", implement=edit(BROKEN | {"tests/test_slug.py": None}))["status"] == "failed"
    follow(driver, "Add a comment")
    assert "gone:" in driver.play(implement=edit({"slug.py": sample.WRONG + "# Tweaked.\n"}))["reason"]


def test_a_worktree_is_not_cut_without_the_work_that_it_follows(driver):
    driver.run()
    assert "Commit that, then retry" in follow(driver, "Add more", "backlog").output


@pytest.fixture
def reviewed(slug, driver):
    findings = [SKIPPED | {"blocks": ["x"], "file": "a.py"}, INJECTION | {"id": "x", "blocks": ["goal"]}]
    minor = SKIPPED | {"title": "A name misleads", "file": "c.py"}
    convene(driver, words=".", inspect=by_lens(code_reviewer=found(*findings, minor)))
    return driver


def test_a_squads_blockers_become_a_backlog_in_their_order(slug, reviewed):
    assert "F2: SQL injection in find through name (after F1)" in follow(reviewed, "", "backlog").output
    fix = lambda brief: edit({f"{brief.field('Ticket')}.txt": "x"})(brief)  # noqa: E731
    assert "2 of 2 tickets landed" in reviewed.play(implement=fix, verify=OBSERVED)["say"]


def test_chosen_findings_become_one_builds_criteria(reviewed):
    follow(reviewed, "F3 and keep the old name as an alias")
    assert reviewed.play(implement=TWEAK, verify=OBSERVED)["status"] == "verified"
    brief = reviewed.briefs["r2.implement.1"].text
    assert all(text in brief for text in ("A name misleads", "keep the old name as an alias"))
    assert "SQL" not in brief


def test_what_cannot_be_followed_is_named(reviewed):
    assert "no finding F9" in follow(reviewed, "F9").output
    assert "has no run r7" in follow(reviewed, "x", run="r7").output
    reviewed.start()
    assert "has not ended" in follow(reviewed, "x", run="r2").output
    reviewed.play()
    assert "Say what to change next" in follow(reviewed, "", run="r2").output


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("F3.", "Fix F3,"),
        ("fix only F1, F3: keep the alias", "Fix F1, F3,"),
        ("all, no new dependencies", "Fix F1, F2, F3,"),
        ("all of it with care", "Fix F1, F2, which"),
        ("all but F2", "List the findings to fix first"),
        ("skip F1", "List the findings to fix first"),
    ],
)
def test_the_first_words_choose_the_findings_and_doubt_is_refused(reviewed, words, said):
    assert said in follow(reviewed, words).output
