"""The ways from a task to its verdict when nothing is sent back."""

from engine.parts import NO_CHECKS, due, refusal, steps
from podium.demo import sample
from podium.model.text import MARKER
from support.driver import HONEST, Driver, edit


def test_the_full_path_ends_verified_and_shows_each_phase(teams, driver):
    ended = driver.run()
    assert ended["status"] == "verified"
    assert steps(driver) == ["check.0", "explore.1", "plan.1", "implement.1", "check.1", "review.1", "verify.1"]
    shown = iter("\n".join([*driver.said, ended["say"]]).splitlines())
    for line in (
        "Podium Team Orchestration initialized.",
        f"Task: {sample.TASK}",
        "Mode: team (team_available=true, force_sequential=false)",
        "Delegating to Riko for exploration...",
        "Delegating to Senku for planning...",
        "Plan complete with 1 step. Proceeding to implementation.",
        "Delegating to Loid for implementation...",
        "Creating team: review-verify-team",
        "Parallel execution complete. Merging results...",
        "Review: APPROVED",
        "Verification: VERIFIED",
        MARKER,
        "- Files modified: 2 (slug.py, tests/test_marks.py)",
        "- Tests: 3/3 passed",
    ):
        assert line in shown


def test_rikos_tickets_take_the_place_of_a_plan(driver):
    assert driver.run(explore=sample.EXPLORATION | {"tickets": [sample.TICKET]})["status"] == "verified"
    assert "plan.1" not in steps(driver)
    assert sample.TICKET["acceptance"][0] in driver.briefs["r1.verify.1"].text


def test_a_quick_run_starts_with_loid_and_is_judged_by_the_task(driver):
    assert driver.run("--quick")["status"] == "verified"
    assert steps(driver) == ["check.0", "implement.1", "check.1", "review.1", "verify.1"]
    assert f"1. {sample.TASK}" in driver.briefs["r1.verify.1"].text


def test_the_judges_work_side_by_side_unless_told_not_to(teams, slug, driver):
    slug.commit(NO_CHECKS)
    driver.start("--quick")
    assert due(driver.play(until="review")) == ["r1.review.1", "r1.verify.1"]
    driver.start("--quick", "--force-sequential")
    assert due(driver.play(until="review", implement=edit({"more.py": ""}))) == ["r2.review.1"]
    driver.podium("brief", "r2.review.1")
    assert due(driver.json("next")) == []


def test_a_check_that_loid_ran_on_the_final_tree_is_not_run_again(driver):
    def implement(brief):
        report = edit(HONEST)(brief)
        assert driver.podium("check").exit_code == 0
        return report

    assert driver.run("--quick", implement=implement)["status"] == "verified"
    assert "check.1" not in steps(driver)


def test_a_project_with_no_commit_and_no_checks_ends_unverified(project):
    ended = Driver(project.root).run("--quick", implement=edit({"notes.txt": "Done.\n"}))
    assert ended["status"] == "unverified"
    assert MARKER not in ended["say"]


def test_a_test_that_never_ran_proves_no_criterion(driver):
    invented = sample.VERIFICATION | {"criteria": [sample.EVIDENCE | {"tests": ["tests/test_a.py::test_invented"]}]}
    ended = driver.run("--quick", verify=invented)
    assert ended["status"] == "unverified"
    assert "not run by the checks: tests/test_a.py::test_invented" in ended["say"]


def test_cancel_undoes_nothing_and_is_final(slug, driver):
    driver.start("--quick")
    driver.play(until="implement")
    driver.do(driver.json("next")["dispatch"][0])
    ended = driver.json("cancel")
    assert (ended["status"], ended["dispatch"]) == ("cancelled", [])
    assert slug.read("slug.py") == sample.RIGHT
    assert "is over" in driver.podium("check", "--step", "r1.check.1").stdout
    for command in ("cancel", "resume", "tell"):
        assert "already ended: cancelled" in refusal(driver, command, stdin="Go on.")


def test_a_new_build_replaces_an_abandoned_one_and_says_so(driver, monkeypatch):
    with monkeypatch.context() as gone:
        gone.setenv("CLAUDE_PID", str(2**22 + 1))
        gone.setenv("CLAUDE_CODE_SESSION_ID", "gone")
        driver.start()
    assert "Unfinished run r1 is cancelled" in driver.start(command="orchestrate")["say"]
    assert driver.json("next", "r1")["status"] == "cancelled"
