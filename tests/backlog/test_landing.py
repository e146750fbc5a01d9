"""Tickets land one at a time, and only as a tree that was checked."""

import re
from pathlib import Path

import pytest

from podium.model.text import MARKER
from support.backlog import cheap, loid, module, play, play_to, run, start, ticket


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


def test_one_call_checks_and_lands_all_the_tickets_that_wait(slug, driver):
    cheap(slug, f"echo $PWD >>{slug.root.parent}/checked")
    assert run(driver, *map(ticket, "abcd"))["status"] == "verified"
    assert [step for step in driver.done if "merged" in step] == ["r1.b.check-merged.1"]
    assert [Path(path).name for path in (slug.root.parent / "checked").read_text().split()][-3:] == ["b", "c", "d"]
    assert log(slug) == ["Add a", "Add b", "Add c", "Add d"]


def test_a_set_up_gets_a_call_of_its_own(slug, driver):
    cheap(slug)
    assert run(driver, ticket("a"), ticket("b"), ticket("c", "b"))["status"] == "verified"
    assert {"r1.b.check-merged.1", "r1.c.check.0"} <= set(driver.done)


def test_a_call_names_each_further_check_that_it_ran(slug, driver):
    cheap(slug)
    start(driver, *map(ticket, "abc"))
    step = play_to(driver, "r1.b.check-merged.1")
    assert "\nThen r1.c.check-merged.1: " in driver.podium("check", "--step", step["step"], "--dir", step["cwd"]).stdout


def test_a_slow_check_gets_a_call_of_its_own(slug, driver, monkeypatch):
    monkeypatch.setattr("podium.engine.checking.SLOW_CHECK_SECONDS", 0.2)
    cheap(slug, "sleep 0.1")
    assert run(driver, *map(ticket, "abc"))["status"] == "verified"
    assert [step for step in driver.done if "merged" in step] == ["r1.b.check-merged.1", "r1.c.check-merged.1"]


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


def test_markers_and_the_brief_say_whose_side_is_whose(slug, driver):
    slug.write({"NEWS": "Changes\n"})
    cheap(slug)
    start(driver, ticket("a"), ticket("b"))
    implement = loid(a=[{"NEWS": "a\n"}], b=[{"NEWS": "b\n"}, {"NEWS": "a\nb\n"}])
    news = Path(play_to(driver, "r1.b.implement.2", implement=implement)["cwd"], "NEWS").read_text()
    assert news == "<<<<<<< podium/r1/b.landed\na\n=======\nb\n>>>>>>> podium/r1/b.yours\n"
    play(driver, implement=implement)
    assert 'Landed meanwhile: "Add a".' in driver.briefs["r1.b.implement.2"].text


@pytest.mark.parametrize(
    ("landed", "ours", "told"),
    [("\0a", "\0b", "binary file"), (None, "b", "The branch has deleted"), ("a", None, "The ticket deleted")],
)
def test_a_conflict_without_markers_is_explained_to_the_implementer_and_the_judges(slug, driver, landed, ours, told):
    slug.write({"data": "base"})
    cheap(slug)
    run(driver, ticket("a"), ticket("b"), implement=loid(a=[{"data": landed}], b=[{"data": ours, "b.txt": ""}, {}]))
    for kind in ("implement", "verify", "review"):
        text = driver.briefs[f"r1.b.{kind}.2"].text
        assert told in text
        assert [slug.git("show", blob) for blob in re.findall(r"`git show (\w+)`", text)] == ([ours] if ours else [])


def appends(brief):
    news, id = Path(brief.field("Directory"), "NEWS").read_text(), brief.field("Ticket")
    return {"NEWS": re.sub(r"(?m)^[<=>]{7}.*\n", "", news) + (f"{id}\n" if brief.iteration == 1 else "")}


def test_tickets_that_all_append_to_one_file_need_one_repair_each(slug, driver):
    slug.write({"NEWS": ""})
    cheap(slug, max_iterations=2)
    ids = list("abcdefgh")
    assert run(driver, *map(ticket, ids), implement=loid(**{id: [appends] for id in ids}))["status"] == "verified"
    assert sorted(slug.git("show", "podium-r1:NEWS").split()) == ids


def test_a_repair_that_fails_gives_up_the_turn(slug, driver):
    cheap(slug)
    start(driver, ticket("a"), ticket("b"), ticket("c"))
    play_to(driver, "r1.b.implement.3", implement=loid(a=[{"oil.txt": ""}], b=[{"water.txt": ""}]))
    assert log(slug) == ["Add a", "Add c"]


def test_a_claim_of_success_that_the_check_contradicts_starts_no_dependant(slug, driver):
    cheap(slug, max_iterations=1)
    ended = run(driver, ticket("a"), ticket("b", "a"), implement=loid(a=[{"a.txt": "BROKEN"}]))
    assert (ended["status"], log(slug)) == ("failed", [])
    assert not [step for step in driver.done if step.startswith("r1.b.")]


def test_a_second_backlog_with_the_same_ids_starts_afresh_and_leaves_the_first_as_it_was(slug, driver):
    def first():
        files = (path for path in slug.repo.run_folder("r1").rglob("*") if path.is_file())
        shown = driver.podium("show", "r1").stdout
        return {path: path.read_bytes() for path in files}, shown, slug.git("rev-parse", "podium-r1")

    run(driver, ticket("a"))
    before = first()
    assert run(driver, ticket("a"), implement=loid(a=[{"other.txt": "Other"}]))["status"] == "verified"
    assert {"r2.a.implement.1", "r2.a.review.1"} <= set(driver.done)
    assert slug.git("diff", "--name-only", "main", "podium-r2") == "other.txt"
    assert first() == before
