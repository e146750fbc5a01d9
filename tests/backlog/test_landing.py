"""Tickets land one at a time, and only as a tree that was checked."""

from podium.model.text import MARKER
from support.backlog import loid, module, run, ticket


def log(project):
    return project.git("log", "--reverse", "--format=%s", "main..podium-r1").splitlines()


def test_each_ticket_is_one_commit_after_those_it_depends_on(slug, driver):
    ended = run(driver, ticket("c", "a", "b"), ticket("a"), ticket("b"))
    assert ended["status"] == "verified"
    assert MARKER in ended["say"]
    assert "git merge podium-r1" in ended["say"]
    assert log(slug) == ["Add a", "Add b", "Add c"]
    assert slug.git("show", "--format=%an", "--name-only", "podium-r1").split() == ["Test", "c.py", "tests/test_c.py"]
    assert len(slug.git("worktree", "list").splitlines()) == 1
    assert slug.git("status", "--porcelain") == ""


def test_a_conflict_goes_back_to_the_implementer_until_its_markers_are_gone(slug, driver):
    slug.commit({"NEWS": "Changes\n"})
    attempts = [module("b") | {"NEWS": "Changes\nb\n"}, {}, {"NEWS": "Changes\na\nb\n"}]
    ended = run(
        driver, ticket("a"), ticket("b"), implement=loid(a=[module("a") | {"NEWS": "Changes\na\n"}], b=attempts)
    )
    assert ended["status"] == "verified"
    assert "conflict in NEWS" in driver.briefs["r1.b.implement.2"].text
    assert "conflict in NEWS" in driver.briefs["r1.b.implement.3"].text
    assert "a.py" not in driver.briefs["r1.b.review.3"].text.partition("<diff>")[2]
    assert slug.git("show", "podium-r1:NEWS") == "Changes\na\nb"


def test_tickets_that_pass_alone_and_fail_together_go_back(slug, driver):
    alone = {"tests/test_b.py": "import os\n\n\ndef test_b():\n    assert not os.path.exists('a.py')\n"}
    ended = run(driver, ticket("a"), ticket("b"), implement=loid(b=[alone, module("b")]))
    assert ended["status"] == "verified"
    assert "fails now that the change is merged" in driver.briefs["r1.b.implement.2"].text
    assert log(slug) == ["Add a", "Add b"]


def test_a_stuck_ticket_parks_itself_and_its_dependants_and_the_rest_land(slug, driver):
    blocked = {"status": "blocked", "summary": "Which currency?"}
    ended = run(driver, ticket("a"), ticket("b", "a"), ticket("c"), implement=loid(a=[blocked]))
    assert ended["status"] == "failed"
    assert MARKER not in ended["say"]
    assert "Which currency?" in ended["say"]
    assert log(slug) == ["Add c"]
    assert not [step for step in driver.done if step.startswith("r1.b.")]
