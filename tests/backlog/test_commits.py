"""A ticket's commit has all that its checks needed, and nothing private. What it lacks is kept and named."""

from pathlib import Path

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
