"""`/deep-dive`, and what `--use-deep-dive` makes of its file."""

import pytest

from engine.parts import due
from podium.demo import sample

FILE = ".claude/deep-dive.local.md"


def survey(driver):
    order = driver.start(command="deep-dive", task="")
    assert due(order) == ["r1.explore.1", "r1.explore.2", "r1.explore.3"]
    return driver.play(explore=lambda brief: sample.EXPLORATION | {"summary": f"Survey {brief.iteration}."})


def use(driver):
    """What the user is told, and what Riko is given."""
    order = driver.start("--use-deep-dive")
    return order["say"], driver.podium("brief", f"{order['run']}.explore.1").stdout


def test_a_deep_dive_joins_three_surveys_and_a_later_run_is_given_them(slug, driver):
    assert survey(driver)["status"] == "done"
    assert slug.read(FILE).startswith(f'---\nphase: complete\ncommit: "{slug.git("rev-parse", "HEAD")}"\n')
    assert slug.git("status", "--porcelain") == ""
    said, brief = use(driver)
    assert "Using the deep dive, which is up to date." in said
    assert all(f"Survey {number}." in brief for number in (1, 2, 3))
    driver.start()
    assert "Survey 1." not in driver.podium("brief", "r3.explore.1").stdout


def test_a_stale_deep_dive_names_what_changed_whether_committed_or_not(slug, driver):
    survey(driver)
    slug.commit({"added.py": ""})
    slug.write({"slug.py": sample.RIGHT})
    for text in use(driver):
        assert "2 files changed since" in text
        assert "added.py, slug.py" in text


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({}, "is missing"),
        ({FILE: "---\nphase: exploring\n---\nHalf a survey.\n"}, "is incomplete"),
        ({FILE: "---\nphase: complete\n---\n"}, "is incomplete"),
        ({FILE: "---\nphase: complete: yes\n---\nHalf a survey.\n"}, "line 2: invalid YAML"),
    ],
)
def test_an_unusable_deep_dive_is_named_and_riko_explores_as_usual(slug, driver, files, cause):
    slug.write(files)
    said, brief = use(driver)
    assert cause in said
    assert "Exploring as usual." in said
    assert "<survey>" not in brief


def test_a_deep_dive_of_an_unknown_commit_is_used_with_a_warning(slug, driver):
    slug.write({FILE: "---\nphase: complete\ncommit: 1234e56\n---\nAn old survey.\n"})
    said, brief = use(driver)
    assert "may be out of date" in said
    assert "An old survey." in brief
