"""`podium diff`."""

import re
from pathlib import Path

import pytest

from podium.demo import sample
from support import backlog, squad
from support.backlog import OBSERVED, ticket
from support.driver import edit

LINES = "".join(f"line {number}\n" for number in range(20))


@pytest.fixture(autouse=True)
def _cheap(slug):
    backlog.cheap(slug)
    slug.commit({"notes.md": LINES, "other.md": "old\n"})


def edits(driver):
    return re.findall(r"(?m)^[+-](?![+-]).*", driver.podium("diff").stdout)


def change(slug, old, new):
    slug.write({"notes.md": slug.read("notes.md").replace(f"{old}\n", f"{new}\n")})


def to_review(slug, driver):
    driver.start("--quick")
    driver.play(until="review", implement=lambda brief: change(slug, "line 10", "Loid's") or sample.DONE)


def test_the_users_edits_before_during_and_after_are_left_out(slug, driver):
    change(slug, "line 1", "before")
    to_review(slug, driver)
    change(slug, "line 18", "during")
    slug.write({"other.md": "during\n"})
    assert driver.play(verify=OBSERVED)["status"] == "verified"
    change(slug, "line 5", "after")
    assert edits(driver) == ["-line 10", "+Loid's"]
    assert not driver.podium("diff").stderr


def test_an_edit_that_cannot_be_told_apart_is_named(slug, driver):
    to_review(slug, driver)
    change(slug, "line 11", "mine")
    objection = {"summary": "No.", "findings": [{"title": "Wrong", "severity": "high", "fix": "Mend it."}]}
    driver.play(until="implement", review=objection, verify=OBSERVED)
    driver.play(implement=lambda brief: change(slug, "mine", "both") or sample.DONE, verify=OBSERVED)
    assert "overlap the run's, and are included: notes.md" in driver.podium("diff").stderr


@pytest.mark.parametrize("flags", [(), ("--isolate",)])
def test_the_patch_applies_byte_for_byte(slug, driver, flags):
    files = {"logo.bin": bytes(range(256)), "latin.txt": b"caf\xe9\r\n\x1b[2J"}

    def implement(brief):
        for name, content in files.items():
            Path(brief.field("Directory"), name).write_bytes(content)
        return edit({"other.md": None})(brief)

    driver.run("--quick", *flags, implement=implement, verify=OBSERVED)
    patch = driver.podium("diff", "r1").stdout_bytes
    slug.git("stash", "--include-untracked")
    slug.repo.git("apply", stdin=patch)
    assert {name: (slug.root / name).read_bytes() for name in files} == files
    assert not (slug.root / "other.md").exists()


def test_a_live_or_cancelled_build_gives_what_there_is(slug, driver):
    to_review(slug, driver)
    assert "r1 is running" in driver.podium("diff").stderr
    driver.podium("cancel")
    assert edits(driver) == ["-line 10", "+Loid's"]


def test_a_backlog_gives_what_landed_without_the_commits_of_others(slug, driver):
    agents = {"implement": backlog.loid(a=[{"a.txt": "A\n"}], b=[{"b.txt": "B\n"}])}
    backlog.start(driver, ticket("a"), ticket("b", "a"))
    backlog.play_to(driver, "r1.b.implement.1", **agents)
    assert edits(driver) == ["+A"]
    slug.git("switch", "-q", "podium-r1")
    slug.commit({"other.md": "mine\n"})
    slug.git("switch", "-q", "main")
    assert backlog.play(driver, **agents)["status"] == "verified"
    assert edits(driver) == ["+A", "+B"]


def test_a_run_with_no_change_says_so(driver):
    driver.start()
    result = driver.podium("diff")
    assert (result.exit_code, result.stdout, "no change" in result.stderr) == (0, "", True)
    driver.podium("cancel")
    squad.convene(driver, words="slug.py")
    result = driver.podium("diff")
    assert (result.exit_code, "changes no code" in result.stderr) == (2, True)


@pytest.mark.parametrize("more", [{}, {"other.md": "new\n"}])
def test_a_file_that_was_untracked_before_is_named_and_not_printed(slug, driver, more):
    slug.write({"prod.env": "TOKEN=secret\n"})
    driver.run("--quick", verify=OBSERVED, implement=edit({"prod.env": "TOKEN=secret\nX=1\n"} | more))
    result = driver.podium("diff")
    assert edits(driver) == (["-old", "+new"] if more else [])
    assert "untracked before the run: prod.env" in result.stderr
    assert "changed nothing" not in result.stderr


def test_a_new_source_file_that_git_ignores_is_named(slug, driver):
    slug.commit({".gitignore": "local_*.py\n"})
    review = sample.APPROVAL | {"accepted": [{"name": "ignored:local_a.py", "reason": "It is local."}]}
    files = {"b.py": "import local_a\n", "local_a.py": "a = 1\n"}
    driver.run("--quick", verify=OBSERVED, review=review, implement=edit(files))
    assert "git ignores them: local_a.py" in driver.podium("diff").stderr


def test_a_run_cancelled_while_loid_works_says_that_his_edits_remain(slug, driver):
    driver.start("--quick")
    driver.play(until="implement")
    [step] = driver.json("next")["dispatch"]
    driver.podium("brief", step["step"])
    slug.write({"other.md": "half\n"})
    driver.podium("cancel")
    assert edits(driver) == []
    assert "unfinished edits remain in the tree, and are not in the diff" in driver.podium("diff").stderr
