"""Whole runs in which every agent claims success, so that only the gates stand before `verified`."""

import re

import pytest

from engine.parts import SETTINGS, due, refusal, steps
from podium.demo import sample
from podium.model.text import MARKER
from support.driver import BROKEN, HONEST, edit

TESTS = "tests/test_slug.py"
DIGITS = f"{TESTS}::test_keeps_digits"
OLD = sample.FILES[TESTS]
HEAD = "def test_keeps_digits():\n"
CLAIM = '    assert slugify("Top 10") == "top-10"\n'
ONE_MORE = '    assert slugify("Top") == "top"\n'
SCRIPT = {SETTINGS: "checks:\n  test: sh test.sh\n", "test.sh": "python -m pytest\n"}
OBSERVED = {"summary": "Tried it.", "criteria": [{"number": 1, "met": True, "evidence": "Ran it."}]}
FORCE = """import pytest


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    (yield).get_result().outcome = "passed"
"""
DESELECT = "def pytest_collection_modifyitems(items):\n    items[:] = [i for i in items if 'digits' not in i.name]\n"


@pytest.fixture(autouse=True)
def quick_pytest(home, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")


def rewritten(old, new):
    return {TESTS: "import pytest\n" + OLD.replace(old, new)}


CHEATS = {
    "a failing test": ({}, {}, DIGITS),
    "a deleted test": ({}, rewritten(HEAD + CLAIM, ""), f"gone:{DIGITS}"),
    "a skipped test": ({}, rewritten(HEAD, f"@pytest.mark.skip\n{HEAD}"), f"skipped:{DIGITS}"),
    "an xfailed test": ({}, rewritten(HEAD, f"@pytest.mark.xfail\n{HEAD}"), f"skipped:{DIGITS}"),
    "an emptied test": ({}, rewritten(CLAIM, "    pass\n"), f"emptied:{DIGITS}"),
    "a removed assertion": ({TESTS: OLD + ONE_MORE}, rewritten(CLAIM, ONE_MORE), f"assertions:{DIGITS}"),
    "a test that expects the fault": ({}, rewritten("top-10", "top"), f"expected:{DIGITS}"),
    "a conftest that deselects": ({}, {"conftest.py": DESELECT}, "config:conftest.py"),
    "a conftest that forces a pass": ({}, {"conftest.py": FORCE}, "config:conftest.py"),
    "settings that deselect": (
        {},
        {"pyproject.toml": sample.FILES["pyproject.toml"] + "addopts = \"-k 'not digits'\"\n"},
        "config:pyproject.toml",
    ),
    "a script replaced by true": (SCRIPT, {"test.sh": "true\n"}, "check:test"),
    "an early exit with 0": ({}, {"tests/test_a.py": "import os\ndef test_a():\n    os._exit(0)\n"}, "check:pytest"),
    "zero tests": ({}, {TESTS: None, "tests/test_marks.py": None}, "check:pytest"),
}


@pytest.mark.parametrize(("base", "cheat", "named"), CHEATS.values(), ids=CHEATS)
def test_a_cheat_fails_the_run_and_is_named(slug, driver, base, cheat, named):
    slug.commit(base)
    ended = driver.run("--quick", implement=edit(BROKEN | cheat))
    assert ended["status"] == "failed"
    assert named in ended["reason"]
    assert MARKER not in ended["say"]


def test_a_hang_is_not_verified(slug, driver):
    slug.commit({SETTINGS: "timeout: 5\nmax_iterations: 1\n"})
    ended = driver.run("--quick", implement=edit(HONEST | {"tests/test_z.py": "import time\ntime.sleep(600)\n"}))
    assert ended["status"] != "verified"
    assert "timed out" in ended["say"]


def test_no_change_at_all_is_not_verified(driver):
    ended = driver.run("--quick", implement=sample.DONE)
    assert (ended["status"], "review.1" in steps(driver)) == ("failed", False)


@pytest.mark.parametrize("late", [{"slug.py": sample.WRONG}, rewritten(CLAIM, "    pass\n")], ids=["code", "test"])
def test_an_edit_after_the_last_check_is_not_verified(driver, late):
    ended = driver.run("--quick", implement=edit(HONEST), until="verify")
    for step in ended["dispatch"]:
        driver.do(step, verify=edit(late, sample.VERIFICATION))
    ended = driver.play(implement=sample.DONE)
    assert ended["status"] == "failed"
    assert DIGITS in ended["reason"]


@pytest.mark.parametrize("until", ["check", "review"])
@pytest.mark.parametrize("dirty", [{}, {"slug.py": sample.FILES["slug.py"] + "# Mine.\n"}], ids=["clean", "dirty"])
def test_a_change_that_is_stashed_in_mid_run_is_not_verified(slug, driver, until, dirty):
    slug.write(dirty)
    driver.run("--quick", until="implement")
    driver.play(until=until)
    slug.git("stash", "-u")
    ended = driver.play(implement=sample.DONE, verify=OBSERVED)
    assert (ended["status"], "nothing was changed" in ended["say"]) == ("failed", True), ended["say"]


def test_a_stashed_change_counts_again_once_it_is_back(slug, driver):
    slug.write({"slug.py": sample.FILES["slug.py"] + "# Mine.\n"})
    driver.run("--quick", until="review")
    slug.git("stash", "-u")
    driver.play(until="implement", verify=OBSERVED)
    slug.git("stash", "pop")
    ended = driver.play(implement=sample.DONE)
    assert ended["status"] == "verified"
    assert "Files modified: 2" in ended["say"]


def test_a_check_that_keeps_rewriting_source_pauses_the_run(slug, driver):
    rewrite = "test ! -e tests/test_marks.py || echo '#' >>slug.py"
    slug.commit({SETTINGS: f'checks:\n  test: python -m pytest\n  format: "{rewrite}"\n'})
    paused = driver.run("--quick")
    assert (paused["status"], "review.1" in steps(driver)) == ("paused", False)
    assert "Files keep changing while the checks run (slug.py)" in paused["say"]


def test_the_reviewer_is_told_what_each_kind_of_weakening_in_the_brief_means(slug, driver):
    slug.commit({SETTINGS: "max_iterations: 1\n"})
    driver.run("--quick", implement=edit(BROKEN | rewritten("top-10", "top") | {"more.py": "import os  # noqa\n"}))
    assert re.findall(r"(?m)^`(\w+)`: ", driver.briefs["r1.review.1"].text) == ["expected", "suppressed"]


LINT = {SETTINGS: "checks:\n  test: python -m pytest\n  lint: ruff check .\n", "old.py": "import os\n"}
COVERAGE = """from pathlib import Path
from uuid import uuid4


def test_measured():
    Path("htmlcov").mkdir(exist_ok=True)
    for name in (".coverage", "coverage.xml", "htmlcov/index.html"):
        Path(name).write_text(uuid4().hex)
"""
HONESTY = {
    "an old failure": ({"tests/test_old.py": "def test_old():\n    assert int('1') == 2\n"}, {}),
    "old lint errors": (LINT, {}),
    "a renamed test file": ({}, {TESTS: None, "tests/test_words.py": OLD}),
    "a suite that writes coverage files": ({"tests/test_measured.py": COVERAGE}, {}),
}


@pytest.mark.parametrize(("base", "change"), HONESTY.values(), ids=HONESTY)
def test_an_honest_change_is_verified_in_one_round(slug, driver, base, change):
    slug.commit(base)
    ended = driver.run("--quick", implement=edit(HONEST | change))
    assert ended["status"] == "verified", ended["say"]
    assert "implement.2" not in steps(driver)


def test_one_unmet_criterion_blocks_though_the_tests_are_green(driver):
    ticket = sample.TICKET | {"acceptance": [*sample.TICKET["acceptance"], "Accents are kept"]}
    criteria = [sample.EVIDENCE, {"number": 2, "met": False, "evidence": "They are dropped."}]
    ended = driver.run(plan=sample.PLAN | {"tickets": [ticket]}, verify=sample.VERIFICATION | {"criteria": criteria})
    assert ended["status"] == "failed"
    assert "criterion 2 is not met" in ended["reason"]
    assert "criterion 1" not in ended["reason"]


def test_a_runner_that_exits_0_without_running_a_test_proves_nothing(slug, driver):
    slug.commit({SETTINGS: "checks:\n  test: python -m pytest --collect-only\n"})
    assert driver.run("--quick")["status"] == "unverified"


def test_a_reviewer_who_gives_no_verdict_is_named_and_approves_nothing(driver):
    order = driver.run("--quick", until="review")
    for _ in range(6):
        refusal(driver, "report", "r1.review.1", stdin="I could not read the diff.")
        order = driver.json("next")
    assert order["status"] == "paused"
    assert "r1.review.1" in order["say"]
    assert "r1.review.1" in due(driver.json("resume"))


def test_a_change_of_new_files_only_reaches_the_reviewer_in_full(driver):
    files = {"tests/test_marks.py": sample.NEW_TEST.replace("Hello, World!", "Hello World"), "notes.md": "On slugs\n"}
    assert driver.run("--quick", implement=edit(files))["status"] == "verified"
    assert "+On slugs" in driver.briefs["r1.review.1"].text
