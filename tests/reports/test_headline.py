"""What a report must say for its status not to mislead."""

import re

import pytest

from podium.demo import sample
from podium.engine.live import opened
from podium.views.view import view_of
from support import backlog, squad
from support.backlog import OBSERVED
from support.driver import BROKEN, edit
from support.reports import Page, everything, show


def headlines(driver):
    return show(driver).partition("\n")[0], Page(re.search("<h1>.*</h1>", show(driver, "html"))[0]).text


def test_every_format_says_that_the_tree_has_changed_since_the_verdict(slug, driver):
    backlog.cheap(slug)
    driver.run("--quick", verify=OBSERVED)
    assert show(driver).startswith("# Verified: ")
    slug.write({"slug.py": "mine = 1\n"})
    assert all("Verified (the tree has changed since): " in text for text in headlines(driver))
    assert all("does not cover these edits: slug.py" in text for text in everything(driver).values())


def test_the_file_that_a_report_goes_to_is_no_change(slug, driver):
    backlog.cheap(slug)
    driver.run("--quick", verify=OBSERVED)
    slug.write({"report.html": ""})
    with opened(slug.repo, "r1") as live:
        assert view_of(live).alerts
        assert not view_of(live, (slug.root / "report.html").stat()).alerts


def test_a_branch_that_has_moved_is_in_the_headline(slug, driver):
    backlog.cheap(slug)
    driver.run("--quick", "--isolate", verify=OBSERVED)
    slug.git("branch", "-f", "podium-r1", "main")
    assert all("the branch has moved since" in text for text in headlines(driver))


def test_a_squad_with_a_failed_specialist_is_incomplete(slug, driver):
    slug.write({"shop.py": squad.CHANGED})
    bad, *others = driver.start(command="team-review", task="")["dispatch"]
    for step in others:
        driver.do(step, inspect=squad.found())
    for _ in range(8):
        driver.podium("brief", bad["step"])
        driver.podium("report", bad["step"], stdin="junk")
        if (order := driver.json("next"))["status"] != "running":
            break
    assert all("incomplete: 1 of 4 agents failed" in text for text in (*headlines(driver), order["say"]))
    assert "given different files" not in order["say"]
    assert "given 0" not in show(driver)
    [invocation] = show(driver, "sarif")["runs"][0]["invocations"]
    assert invocation["executionSuccessful"] is False
    assert "1 of 4 agents failed" in invocation["toolExecutionNotifications"][0]["message"]["text"]


def test_verified_work_that_did_not_land_says_why(slug, driver):
    backlog.cheap(slug)
    slug.commit({".gitattributes": "*.dat filter=lfs\n"})
    for name in ("clean", "smudge"):
        slug.git("config", f"filter.lfs.{name}", "cat")
    driver.run("--quick", "--isolate", verify=OBSERVED, implement=edit({"a.dat": "x"}))
    assert all("Verified (on no branch)" in text for text in headlines(driver))
    assert re.search(r"The work is on no branch.*a\.dat", show(driver))


def test_the_checks_of_an_earlier_tree_are_stale(driver):
    objection = {"summary": "No.", "findings": [{"title": "Wrong", "severity": "high", "fix": "Mend it."}]}
    driver.start("--quick")
    driver.play(until="review")
    driver.play(until="implement", review=objection, verify=OBSERVED)
    [step] = driver.json("next")["dispatch"]
    driver.do(step, implement=edit(BROKEN))
    driver.podium("cancel")
    receipt = show(driver)
    assert all(text in receipt for text in ("**stale:**", "New tests (stale):"))
    assert not any(text in receipt for text in ("**passed:**", "· tests:"))
    assert "passed on an earlier tree" in Page(show(driver, "html")).text


@pytest.mark.parametrize("form", ["md", "html", "json"])
def test_a_report_has_the_users_words_and_every_non_goal(slug, driver, form):
    backlog.cheap(slug)
    driver.start(task="do it")
    driver.podium("tell", stdin="Keep the digits")
    order = driver.play(plan=sample.PLAN | {"non_goals": ["Emoji", "Speed", "Cyrillic"]}, verify=OBSERVED)
    assert "Left out: 1 more" in order["say"]
    assert all(text in str(show(driver, form)) for text in ("Keep the digits", "Left out: Cyrillic"))


def test_json_has_the_flag_that_other_commands_have(driver):
    driver.start()
    assert driver.json("show", "--json")["run"] == "r1"
