"""Checks that are slow or awkward, and projects whose tests Podium cannot find."""

import pytest

from engine.parts import SETTINGS, due, in_turn, steps
from podium.demo import sample
from podium.model.text import MARKER
from podium.workflows import loop
from support.driver import HONEST, Driver, edit

PYTEST = "python -m pytest -q -p no:cacheprovider"
OBSERVED = {"summary": "Tried it.", "criteria": [{"number": 1, "met": True, "evidence": "Ran it."}]}


@pytest.fixture
def tally(tmp_path):
    """A file to which each run of a check adds a letter."""
    (tmp_path / "tally").touch()
    return tmp_path / "tally"


def test_a_check_is_left_out_for_a_change_beside_its_paths(slug, driver, tally):
    web = f"{{run: 'printf w >>{tally}', paths: [web/]}}"
    slug.commit({SETTINGS: f"checks:\n  test: {PYTEST}\n  web: {web}\n"})
    ended = driver.run("--quick")
    assert (ended["status"], tally.read_text()) == ("verified", "w")
    assert "touches none of their paths: web" in ended["say"]

    slug.commit()
    driver.run("--quick", implement=edit({"web/pages/index.html": "<p>"}))
    assert tally.read_text() == "www"


def test_a_final_check_runs_once_after_the_judges_and_never_on_the_base(slug, driver, tally):
    checks = f"  test: printf t >>{tally}; {PYTEST}\n  e2e: {{run: 'printf f >>{tally}', when: final}}\n"
    slug.commit({SETTINGS: f"checks:\n{checks}"})
    assert driver.run("--quick")["status"] == "verified"
    assert steps(driver)[-2:] == ["verify.1", "final.1"]
    assert tally.read_text() == "ttf"


@pytest.mark.parametrize(("on_base", "status"), [("True", "failed"), ("False", "verified")])
def test_a_final_check_that_fails_is_set_against_its_base(slug, driver, on_base, status):
    test = f"import os\ndef test_ok(): pass\ndef test_it(): assert {on_base} and not os.path.exists('marks.txt')\n"
    checks = f"  test: {PYTEST}\n  e2e: {{run: {PYTEST} e2e, when: final}}\n"
    slug.commit({SETTINGS: f"checks:\n{checks}", "e2e/test_all.py": test.replace("False and", "False, 'old' or")})
    assert driver.run("--quick", implement=edit(HONEST | {"marks.txt": "!"}))["status"] == status


def test_an_exclusive_check_has_the_machine_to_itself(slug, driver, tally):
    def check(letter):
        return f"printf {letter} >>{tally}; sleep 0.2; printf {letter} >>{tally}"

    slug.commit({SETTINGS: f"checks:\n  db: {{run: '{check('x')}', exclusive: true}}\n  test: {check('t')}\n"})
    driver.podium("check")
    assert tally.read_text() == "ttxx"


def test_a_slow_suite_runs_in_the_background_and_not_in_an_agent(driver, monkeypatch):
    monkeypatch.setattr(loop, "SLOW_CHECK_SECONDS", 0)
    monkeypatch.setattr("podium.hosts.claude.orders.SLOW_CHECK_SECONDS", 0)
    driver.start("--quick")
    driver.play(until="implement")
    (step,) = driver.play(until="check")["dispatch"]
    assert step["input"]["run_in_background"]
    assert "Check: " not in driver.briefs["r1.implement.1"].text


def test_a_test_that_passes_only_on_a_later_try_needs_a_waiver(driver, tally):
    test = (
        f"def test_luck():\n    open({str(tally)!r}, 'a').write('x')\n    assert open({str(tally)!r}).read() != 'x'\n"
    )

    def try_again(brief):
        assert driver.podium("check").exit_code == 0
        return sample.DONE

    ended = driver.run(
        "--quick", implement=in_turn(edit(HONEST | {"tests/test_luck.py": test}), try_again, sample.DONE)
    )
    assert ended["status"] == "failed"
    assert "flaky:tests/test_luck.py::test_luck" in driver.briefs["r1.review.2"].text


def test_a_new_source_file_that_git_ignores_is_saved_and_blocks_until_it_is_added(slug, driver):
    slug.commit({".gitignore": sample.FILES[".gitignore"] + "lib/\n", "lib/old.py": ""})
    hidden = edit(HONEST | {"app/lib/util.py": "X = 1\n"})
    ended = driver.run("--quick", implement=in_turn(hidden, edit({".gitignore": "__pycache__/\n/lib/\n"})))
    assert "ignored:app/lib/util.py" in driver.briefs["r1.implement.2"].text
    assert "lib/old.py" not in driver.briefs["r1.implement.2"].text
    assert [path.read_text() for path in slug.repo.home.glob("checks/r1/**/util.py")] == ["X = 1\n"]
    assert ended["status"] == "verified"


def test_the_reviewer_can_dismiss_a_new_source_file_that_git_ignores(slug, driver):
    slug.commit({".gitignore": sample.FILES[".gitignore"] + "lib/\n"})
    waiver = sample.APPROVAL | {"accepted": [{"name": "ignored:lib/scratch.py", "reason": "Nothing imports it."}]}
    ended = driver.run("--quick", implement=edit(HONEST | {"lib/scratch.py": "X = 1\n"}), review=waiver)
    assert (ended["status"], "implement.2" in steps(driver)) == ("verified", False)
    assert "lib/scratch.py" in ended["say"].partition("Nothing imports it.")[2]


@pytest.fixture
def odd(project):
    """A project whose tests only its README could name."""
    project.commit({"greet.sh": "echo hi\n", "t/run.sh": "test -e .ready && sh greet.sh | grep -q h\n"})
    driver = Driver(project.root)
    driver.start()
    proposal = sample.EXPLORATION | {"checks": {"test": "sh t/run.sh"}, "setup": "touch .ready"}
    paused = driver.play(explore=proposal)
    assert '"checks"' in driver.briefs["r1.explore.1"].text
    assert "test: sh t/run.sh" in paused["say"]
    assert "touch .ready" in paused["say"]
    return driver


def test_proposed_checks_are_confirmed_once_and_saved(project, odd):
    assert due(odd.json("tell", stdin="Yes, please.")) == ["r1.setup.0"]
    ended = odd.play(implement=edit({"greet.sh": "echo hello\n"}), verify=OBSERVED)
    assert ended["status"] == "verified"
    assert project.read(SETTINGS) == "checks:\n  test: sh t/run.sh\nsetup: touch .ready\n"
    assert "plan.2" not in steps(odd)


def test_proposed_checks_are_saved_where_the_old_ones_are_commented_out(project, odd):
    project.write({SETTINGS: "checks:\n  # test: make\nsetup:  # none yet\ntimeout: 9\n"})
    assert due(odd.json("tell", stdin="yes")) == ["r1.setup.0"]
    assert project.read(SETTINGS).startswith("# checks:\n  # test: make\n# setup:  # none yet\ntimeout: 9\nchecks:\n")


def test_a_settings_file_that_takes_no_further_lines_is_left_for_the_user_to_complete(project, odd):
    project.write({SETTINGS: '{"timeout": 9}'})
    assert '{"checks": {"test": "sh t/run.sh"}, "setup": "touch .ready"}' in odd.json("tell", stdin="yes")["say"]
    assert project.read(SETTINGS) == '{"timeout": 9}'
    project.write({SETTINGS: '{"timeout": 9, "checks": {"test": "sh t/run.sh"}}'})
    assert due(odd.json("resume")) == ["r1.setup.0"]


def test_without_a_yes_no_proposed_command_runs_and_the_change_is_only_reviewed(project, odd):
    odd.json("resume")
    ended = odd.play(implement=edit({"greet.sh": "echo hello\n"}), verify=OBSERVED)
    assert ended["status"] == "unverified"
    assert "Reviewed, but not proven" in ended["say"]
    assert MARKER not in ended["say"]
    assert project.git("status", "--porcelain") == "M greet.sh"


def test_riko_is_asked_again_when_the_runner_is_missing(slug, driver):
    slug.write({".venv/bin/python": "#!/bin/sh\necho 'No module named pytest'; exit 1\n"})
    (slug.root / ".venv/bin/python").chmod(0o755)
    driver.start()
    paused = driver.play(explore=in_turn(sample.EXPLORATION, sample.EXPLORATION | {"checks": {"test": PYTEST}}))
    assert "No module named pytest" in driver.briefs["r1.explore.2"].text
    assert PYTEST in paused["say"]
