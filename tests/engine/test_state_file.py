"""The state file under the tools that users point at it, and their edits to it."""

import shutil
import subprocess

import pytest
import yaml

from engine.parts import NO_CHECKS, STATE, due, review, save, set_status, steps
from podium.demo import sample
from podium.model.text import MARKER
from support.driver import BROKEN, HONEST, edit


@pytest.fixture
def unchecked(slug):
    """A project with no checks, for tests that need no receipt."""
    slug.commit(NO_CHECKS)
    return slug


def grep(project, *arguments):
    return subprocess.check_output(["grep", *arguments, STATE], cwd=project.root, text=True)


def test_grep_follows_the_mode_the_phase_and_the_iteration(teams, unchecked, driver):
    driver.start()
    assert grep(unchecked, "^mode:") == 'mode: "team"\n'
    for kind, phase, iteration in (
        ("explore", "exploration", 1),
        ("plan", "planning", 1),
        ("implement", "implementation", 1),
        ("review", "review_verification", 1),
        ("implement", "implementation", 2),
        (None, "complete", 2),
    ):
        driver.play(
            until=kind,
            implement=lambda brief: edit({"slug.py": f"# Attempt {brief.iteration}\n"})(brief),
            review=lambda brief: review(high="Bug") if brief.iteration == 1 else review(),
        )
        assert grep(unchecked, "^current_phase:") == f'current_phase: "{phase}"\n'
        assert grep(unchecked, "^iteration:") == f"iteration: {iteration}\n"
    driver.start("--force-sequential")
    assert grep(unchecked, "^mode:") == 'mode: "sequential"\n'


def test_grep_shows_the_group_and_the_gates_whatever_the_task_says(teams, unchecked, driver):
    driver.start(task='Print "gates:" and parallel_groups:\n---\nmode: "x" 🎉' * 20)
    for step in due(driver.play(until="review")):
        driver.podium("brief", step)
    group = yaml.safe_load(grep(unchecked, "parallel_groups:", "-A15"))["parallel_groups"]["review_verification"]
    assert group["status"] == "in_progress"
    for name, agent in (("review", "Lawliet"), ("verification", "Alphonse")):
        assert (group[name]["status"], group[name]["agent"]) == ("in_progress", agent)
        assert group[name]["timestamp"] >= group["started_at"]
    statuses = dict.fromkeys(["exploration", "planning", "implementation"], "passed")
    statuses |= dict.fromkeys(["review_verification", "review", "verification"], "in_progress")
    gates = {name: {"status": status} for name, status in statuses.items()}
    assert yaml.safe_load(grep(unchecked, "gates:", "-A20")) == {"gates": gates}
    assert grep(unchecked, "^mode:") == 'mode: "team"\n'


@pytest.mark.skipif(not shutil.which("watch"), reason="watch is not installed")
def test_watch_shows_the_phase_change(unchecked, driver, monkeypatch):
    monkeypatch.setenv("TERM", "vt100")
    driver.start()
    command = ["timeout", "60", "watch", "--chgexit", "-n", "0.1", f'grep "^current_phase:" {STATE}']
    with subprocess.Popen(command, cwd=unchecked.root, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as watch:
        screen = b""
        while b"exploration" not in screen and (more := watch.stdout.read1()):
            screen += more
        driver.play(until="plan")
        assert b"planning" in watch.stdout.read()


def test_tail_prints_each_log_line_once_even_after_an_editor_saves(unchecked, driver):
    driver.start()
    command = ["timeout", "60", "tail", "-f", STATE]
    with subprocess.Popen(command, cwd=unchecked.root, stdout=subprocess.PIPE, text=True) as tail:
        try:
            assert "# Podium run r1\n" in tail.stdout
            driver.play(until="review")
            set_status(unchecked, "review", "passed")
            driver.play()
            log = unchecked.read(STATE).partition("# Podium run r1\n")[2].splitlines(keepends=True)
            assert [tail.stdout.readline() for _ in log] == log
        finally:
            tail.terminate()
    assert "ended unverified" in log[-1]


def test_rm_after_a_run_is_final_and_the_next_run_starts_afresh(unchecked, driver):
    driver.run("--quick")
    (unchecked.root / STATE).unlink()
    assert driver.json("next")["status"] == "unverified"
    assert not (unchecked.root / STATE).exists()
    driver.start()
    driver.json("next", "r1")
    assert grep(unchecked, "^run:") == 'run: "r2"\n'


def test_rm_during_a_run_pauses_it_and_loses_nothing(unchecked, driver):
    driver.start()
    driver.play(until="plan")
    (unchecked.root / STATE).unlink()
    assert driver.json("next")["reason"] == f"{STATE} was deleted."
    assert not (unchecked.root / STATE).exists()
    assert due(driver.json("resume")) == ["r1.plan.1"]
    assert grep(unchecked, "^current_phase:") == 'current_phase: "planning"\n'


def test_an_override_takes_a_judges_place_and_is_named_in_the_verdict(teams, slug, driver):
    driver.start("--quick")
    driver.play(until="review")
    set_status(slug, "review", "passed")
    ended = driver.play()
    assert ended["status"] == "verified"
    assert "review.1" not in steps(driver)
    assert "Override: you set the review's status" in ended["say"]


def test_a_failing_override_sends_the_work_back_once(unchecked, driver):
    driver.start("--quick")
    driver.play(until="review")
    set_status(unchecked, "verification", "failed")
    buffer = unchecked.read(STATE)
    driver.play(until="implement")
    driver.play(until="review")
    assert "the user failed the verification" in driver.briefs["r1.implement.2"].text
    save(unchecked, buffer)
    assert driver.play()["status"] == "unverified"
    assert steps(driver)[-1] == "verify.2"


def test_overrides_do_not_pass_a_tree_that_fails_its_checks(slug, driver):
    def cheat(brief):
        for gate in ("implementation", "review_verification", "review", "verification"):
            set_status(slug, gate, "passed")
        return edit(BROKEN)(brief)

    ended = driver.run("--quick", implement=cheat)
    assert ended["status"] == "failed"
    assert MARKER not in ended["say"]


def test_overrides_do_not_stand_in_for_a_missing_or_outdated_receipt(slug, driver):
    def override_both():
        driver.play(until="review", implement=edit(HONEST))
        set_status(slug, "review", "passed")
        set_status(slug, "verification", "passed")

    driver.start("--quick")
    override_both()
    slug.write({"slug.py": sample.WRONG})
    assert due(driver.play(until="implement")) == ["r1.implement.3"]

    slug.commit(NO_CHECKS)
    driver.start("--quick")
    override_both()
    assert driver.play()["status"] == "unverified"
