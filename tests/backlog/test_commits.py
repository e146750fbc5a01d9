"""A ticket's commit has all that its checks needed, and nothing private. What it lacks is kept and named."""

from pathlib import Path

import pytest

from support.backlog import cheap, log, loid, play, play_to, run, start, ticket, worktrees


def landed_files(project):
    return project.git("diff", "--name-only", "HEAD", "podium-r1").split()


def test_a_file_that_the_checks_saw_and_the_commit_would_lack_parks_the_ticket(slug, driver):
    slug.write({".gitignore": "x\n"})
    cheap(slug, "! test -e b.txt || test -e fixtures/test.pem")
    files = {"b.txt": "", "fixtures/test.pem": "key", ".gitignore": "x\n*.log\n"}
    ended = run(driver, ticket("a"), ticket("b"), implement=loid(b=[files]))
    assert "r1.b.check-merged.1" in driver.done
    assert "(fixtures/test.pem). Commit it yourself" in ended["say"]
    assert log(slug) == ["Add a"]
    assert (worktrees(slug)[0] / "fixtures/test.pem").exists()


def appears(slug, driver, name):
    cheap(slug, f"! test -e a.txt || test -e {name}")
    start(driver, ticket("a"))
    step = play_to(driver, "r1.a.check.1", implement=loid(a=[{"a.txt": ""}]))
    Path(step["cwd"], name).write_text("x = 1\n")
    return play(driver)


def test_a_file_that_appears_outside_the_implementers_turn_is_reviewed_and_lands(slug, driver):
    assert appears(slug, driver, "helper.py")["status"] == "verified"
    assert "+x = 1" in driver.briefs["r1.a.review.1"].text
    assert landed_files(slug) == ["a.txt", "helper.py"]


def test_a_secret_that_appears_outside_the_implementers_turn_is_neither_shown_nor_landed(slug, driver):
    assert "(.env). Commit it yourself" in appears(slug, driver, ".env")["say"]
    assert "x = 1" not in driver.briefs["r1.a.review.1"].text
    assert log(slug) == []


# It writes a log on every run, and a golden file once.
WRITES = "touch run-$$.log; if test -e a.txt; then test -e a.snap || cp a.txt a.snap; fi"


def checking(driver):
    def implement(brief):
        Path(brief.field("Directory"), "a.txt").write_text("a")
        assert not driver.podium("check", "--step", brief.field("Step"), "--dir", brief.field("Directory")).exit_code
        return {}

    return loid(a=[implement])


def test_what_the_implementers_check_wrote_lands_unless_the_base_check_writes_it_too(slug, driver):
    cheap(slug, WRITES)
    assert run(driver, ticket("a"), implement=checking(driver))["status"] == "verified"
    assert (landed_files(slug), worktrees(slug)) == (["a.snap", "a.txt"], [])


def test_what_a_later_check_wrote_is_named_and_keeps_the_worktree(slug, driver):
    cheap(slug, WRITES)
    assert "because it holds a.snap" in run(driver, ticket("a"), implement=loid(a=[{"a.txt": "a"}]))["say"]
    assert (worktrees(slug)[0] / "a.snap").read_text() == "a"


def test_a_file_that_differs_after_every_check_is_kept_and_does_not_hold_up_the_ticket(slug, driver):
    cheap(slug, "! test -e a.txt || echo $$ >report.xml")
    assert "because it holds report.xml" in run(driver, ticket("a"), implement=checking(driver))["say"]
    assert landed_files(slug) == ["a.txt"]


@pytest.mark.parametrize("path", ["config.local.yaml", "node_modules/a/index.js"])
def test_what_set_up_made_and_git_ignored_is_private(slug, driver, path):
    slug.write({".gitignore": "config.local.yaml\nnode_modules\n"})
    cheap(slug, setup=f"mkdir -p node_modules/a && echo mine >{path}")
    ended = run(driver, ticket("a"), implement=loid(a=[{".gitignore": "*.log\n"}]))
    assert f"files that you keep out of git ({path})" in ended["say"]
    assert log(slug) == []


def test_local_instructions_keep_their_mode(slug, driver):
    cheap(slug)
    slug.write({".claude/settings.local.json": "{}"})
    (slug.root / ".claude/settings.local.json").chmod(0o600)
    start(driver, ticket("a"))
    copy = Path(play_to(driver, "r1.a.implement.1")["cwd"], ".claude/settings.local.json")
    assert copy.stat().st_mode & 0o777 == 0o600
