"""The checkout is the user's, and they may go on working in it."""

import pytest

from engine.parts import due, steps
from podium.demo import sample
from support.driver import HONEST, Driver, edit


def test_a_dirty_tree_its_index_and_its_stash_are_left_as_they_were(slug):
    slug.commit({"notes.txt": "committed\n", "old.txt": "old\n"})
    slug.write({"notes.txt": "stashed\n"})
    slug.git("stash")
    slug.write({"notes.txt": "staged\n"})
    slug.git("add", "notes.txt")
    slug.write({"notes.txt": "unstaged\n", "draft.txt": "untracked\n"})
    (slug.root / "old.txt").unlink()

    def state():
        views = ("ls-files --stage", "stash list --format=%H", "reflog", "branch -v", "status -s -- *.txt .claude")
        return [slug.git(*view.split()) for view in views], slug.read("notes.txt"), slug.read("draft.txt")

    before = state()
    ended = Driver(slug.root / "tests").run("--quick")
    assert ended["status"] == "verified"
    assert state() == before
    assert "- Files modified: 2 (slug.py, tests/test_marks.py)" in ended["say"]


def test_an_edit_after_the_last_check_is_checked_before_any_verdict(slug, driver):
    driver.start("--quick")
    driver.play(until="verify")
    slug.write({"slug.py": sample.WRONG})
    assert due(driver.play(until="implement")) == ["r1.implement.3"]
    assert "Files changed after they were checked: slug.py" in driver.said[-1]
    assert not driver.json("merge")["all_passed"]


def test_a_stray_file_after_the_last_check_costs_a_check_but_no_review(slug, driver):
    driver.start("--quick")
    driver.play(until="verify")
    slug.write({"scratch.txt": "mine\n"})
    assert driver.play()["status"] == "verified"
    assert steps(driver)[-2:] == ["verify.1", "check.2"]
    assert driver.json("merge")["all_passed"]


def test_the_users_own_edits_are_kept_and_not_taken_for_loids(slug, driver):
    slug.commit({"notes.txt": "old\n"})
    driver.start()
    driver.play(until="plan")
    slug.write({"notes.txt": "my own words\n"})
    ended = driver.play()
    assert ended["status"] == "verified"
    assert "Changed during the run, but not by Loid: notes.txt" in ended["say"]
    assert "- Files modified: 2 " in ended["say"]
    assert "my own words" not in driver.briefs["r1.review.1"].text
    assert slug.read("notes.txt") == "my own words\n"


def test_a_branch_switch_pauses_the_run_before_loid_writes(slug, driver):
    driver.start()
    driver.play(until="plan")
    slug.git("switch", "-c", "other")
    paused = driver.play()
    assert paused["status"] == "paused"
    assert "from branch main to branch other" in paused["reason"]
    assert "implement.1" not in steps(driver)
    slug.git("switch", "main")
    driver.json("resume")
    assert driver.play()["status"] == "verified"


def test_a_visit_to_another_branch_while_loid_works_adds_nothing_to_his_change(slug, driver):
    def implement(brief):
        slug.git("switch", "other")
        return edit(HONEST)(brief)

    slug.git("switch", "-c", "other")
    slug.commit({"feature.py": "THEIRS = 1\n"})
    slug.git("switch", "main")
    assert driver.run("--quick", implement=implement)["status"] == "paused"
    slug.git("switch", "main")
    driver.json("resume")
    ended = driver.play()
    assert ended["status"] == "verified"
    assert "- Files modified: 2 (slug.py, tests/test_marks.py)" in ended["say"]


def test_what_the_user_writes_before_loid_has_started_is_not_his(slug, driver):
    driver.start("--quick")
    driver.play(until="implement")
    slug.write({"while_paused.txt": "Mine."})
    assert "Files modified: 2 (slug.py, tests/test_marks.py)" in driver.play()["say"]


def test_a_commit_of_the_users_in_mid_run_stays_and_is_not_reviewed(slug, driver):
    driver.start()
    driver.play(until="plan")
    commit = slug.commit({"notes.txt": "my own words\n"})
    ended = driver.play()
    assert ended["status"] == "verified"
    assert "- Files modified: 2 (slug.py, tests/test_marks.py)" in ended["say"]
    assert "my own words" not in driver.briefs["r1.review.1"].text
    assert slug.git("rev-parse", "HEAD") == commit


@pytest.mark.parametrize("sweep", ["clean -fdx", "stash -a"])
def test_the_run_and_loids_work_outlast_a_sweep_of_the_checkout_and_gc(slug, driver, sweep):
    driver.run("--quick", until="review")
    for command in (sweep, "stash clear", "gc --prune=now"):
        slug.git(*command.split())
    assert not (slug.root / "tests/test_marks.py").exists()
    assert driver.json("next")["status"] == "paused"
    refs = slug.git("for-each-ref", "--format=%(refname)", "refs/podium/r1").split()
    assert slug.git("grep", "-l", "Hello, World!", *refs, "--", "tests/test_marks.py")
    assert driver.json("resume")["status"] == "running"
