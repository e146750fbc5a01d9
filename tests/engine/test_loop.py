"""What sends work back to Loid, and what ends the loop."""

import re

from engine.parts import NO_CHECKS, SETTINGS, UNMET, due, in_turn, review, steps
from podium.demo import sample
from podium.model.places import PLUGIN_ROOT
from podium.model.text import MARKER
from support.driver import BROKEN, HONEST, edit

DIGITS = "tests/test_slug.py::test_keeps_digits"
WITHOUT_DIGITS = sample.FILES["tests/test_slug.py"].partition("\n\ndef test_keeps_digits")[0]
BLOCKED = {"status": "blocked", "summary": "Do underscores count as punctuation?"}


def test_a_failing_tree_goes_back_and_costs_no_reviewer(driver):
    ended = driver.run("--quick", implement=in_turn(edit(BROKEN), edit(HONEST)))
    assert ended["status"] == "verified"
    assert steps(driver) == ["check.0", "implement.1", "check.1", "implement.2", "check.2", "review.2", "verify.2"]
    assert DIGITS in driver.briefs["r1.implement.2"].text


def test_high_findings_and_unmet_criteria_go_back_together_without_the_low(driver):
    driver.start("--quick")
    driver.play(until="review")
    driver.play(until="implement", review=review(high="Accents are lost", low="Name the pattern"), verify=UNMET)
    ended = driver.play(implement=edit({"slug.py": sample.RIGHT + "# Mended.\n"}))
    brief = driver.briefs["r1.implement.2"].text
    assert "Accents are lost" in brief
    assert "An apostrophe splits the word." in brief
    assert "Name the pattern" not in brief
    assert "+# Mended." in driver.briefs["r1.review.2"].text
    assert ended["status"] == "verified"


def test_lesser_findings_are_shown_at_the_end_and_send_nothing_back(driver):
    ended = driver.run("--quick", review=review(medium="Compile it once", low="Name the pattern"))
    assert ended["status"] == "verified"
    assert "implement.2" not in steps(driver)
    assert "medium: Compile it once" in ended["say"]
    assert "low: Name the pattern" in ended["say"]


def test_ten_iterations_are_the_limit(slug, driver):
    slug.commit(NO_CHECKS)
    ended = driver.run(
        "--quick",
        implement=lambda brief: edit({"slug.py": f"# {brief.iteration}\n"})(brief),
        review=lambda brief: review(high=f"Fault {brief.iteration}"),
    )
    assert ended["status"] == "failed"
    assert ended["reason"] == "The limit of 10 iterations was reached. Still open: Fault 10."
    assert steps(driver)[-1] == "verify.10"
    assert MARKER not in ended["say"]
    assert slug.read("slug.py") == "# 10\n"


def test_a_stalled_loid_moves_to_the_next_model_before_the_run_fails(slug, driver):
    slug.commit({SETTINGS: "models:\n  loid: [sonnet, opus]\n"})
    driver.start("--quick")
    models = []
    while (order := driver.play(until="implement"))["dispatch"]:
        models.append(order["dispatch"][0]["input"]["model"])
        driver.do(order["dispatch"][0], implement=edit(BROKEN))
    assert models == ["sonnet", "sonnet", "sonnet", "opus"]
    assert order["status"] == "failed"
    assert "no progress" in order["reason"]
    assert DIGITS in order["reason"]
    assert [step for step in steps(driver) if not step.startswith("implement")] == ["check.0", "check.1"]


def test_claiming_success_with_no_change_fails(driver):
    ended = driver.run("--quick", implement=sample.DONE)
    assert ended["status"] == "failed"
    assert "nothing was changed" in ended["reason"]


def test_a_blocked_loid_waits_for_the_user_whose_answer_reaches_the_plan(driver):
    paused = driver.run("--quick", implement=BLOCKED)
    assert (paused["status"], paused["dispatch"]) == ("paused", [])
    assert BLOCKED["summary"] in paused["say"]
    assert driver.json("resume")["status"] == "paused"
    assert due(driver.json("tell", stdin="Yes, drop `_` too.")) == ["r1.plan.3"]
    assert driver.play()["status"] == "verified"
    for step in ("plan.3", "implement.2", "review.2", "verify.2"):
        assert "Yes, drop `_` too." in driver.briefs[f"r1.{step}"].text


def test_words_added_during_the_review_are_acted_on_before_the_run_ends(driver):
    driver.start("--quick")
    driver.play(until="verify")
    driver.json("tell", stdin="Keep apostrophes.")
    assert due(driver.play(until="implement")) == ["r1.implement.2"]


def test_a_deleted_test_goes_back_though_both_judges_approve(driver):
    cheat = edit(BROKEN | {"tests/test_slug.py": WITHOUT_DIGITS})
    ended = driver.run("--quick", implement=cheat)
    assert ended["status"] == "failed"
    assert "Weakening not accepted" in ended["say"]
    assert DIGITS in driver.briefs["r1.review.1"].text.partition("## Weakenings")[2]
    assert DIGITS in driver.briefs["r1.implement.2"].text.partition("did not accept it")[2]


def test_a_weakening_that_lawliet_accepts_is_named_in_the_verdict(driver):
    def accept(brief):
        listed = [line for line in brief.text.partition("## Weakenings")[2].splitlines() if line.startswith("- ")]
        names = [line[2:].partition(": ")[0] for line in listed]
        return sample.APPROVAL | {"accepted": [{"name": name, "reason": "Digits are to go."} for name in names]}

    ended = driver.run("--quick", implement=edit(BROKEN | {"tests/test_slug.py": WITHOUT_DIGITS}), review=accept)
    assert ended["status"] == "verified"
    assert DIGITS in ended["say"].partition("Weakening accepted (Digits are to go.)")[2]


def test_files_that_were_sent_back_get_no_second_roll_of_the_judges(driver):
    ended = driver.run("--quick", review=in_turn(review(critical="Data is lost"), sample.APPROVAL))
    assert ended["status"] == "failed"
    assert "Data is lost" in ended["reason"]
    assert "review.2" not in steps(driver)


def test_a_dispute_brings_the_same_files_back_to_the_judges(driver):
    dispute = sample.DONE | {"disputes": [{"finding": "Data is lost", "reason": "Nothing is stored."}]}
    judge = in_turn(review(critical="Data is lost"), sample.APPROVAL)
    ended = driver.run("--quick", review=judge, implement=in_turn(edit(HONEST), dispute))
    assert ended["status"] == "verified"
    assert "Nothing is stored." in driver.briefs["r1.review.2"].text


def test_a_waiver_does_not_cover_a_later_edit_of_the_same_file(driver):
    def configure(options):
        return edit(HONEST | {"pyproject.toml": sample.FILES["pyproject.toml"] + f'addopts = "{options}"\n'})

    waiver = review(high="Accents are lost") | {"accepted": [{"name": "config", "reason": "More output."}]}
    loid = in_turn(configure("-ra"), configure("-ra -W ignore"))
    ended = driver.run("--quick", implement=loid, review=in_turn(waiver, sample.APPROVAL))
    assert "config:pyproject.toml" in driver.briefs["r1.review.2"].text
    assert ended["status"] == "failed"


def test_a_failure_that_only_the_verifier_saw_is_not_verified(driver, monkeypatch):
    def verify(brief):
        monkeypatch.setenv("BREAK", "1")
        assert driver.podium("check").exit_code == 1
        return sample.VERIFICATION

    test = "import os\n\n\ndef test_it():\n    assert 'BREAK' not in os.environ\n"
    ended = driver.run("--quick", implement=edit(HONEST | {"tests/test_env.py": test}), verify=verify)
    assert ended["status"] == "failed"


def test_a_file_name_that_is_not_utf_8_reaches_the_reviewer(driver):
    ended = driver.run("--quick", implement=edit(HONEST | {"caf\udce9.txt": "On the menu\n"}))
    assert "+On the menu" in driver.briefs["r1.review.1"].text
    assert ended["status"] == "verified"


def test_a_minor_finding_outlives_the_review_that_made_it(driver):
    minor = {"title": "Vague name", "severity": "medium", "fix": "Rename it."}
    major = {"title": "Loses data", "severity": "high", "fix": "Keep it."}

    def review(brief):
        return {"summary": "Read it.", "findings": [major, minor] if brief.iteration == 1 else []}

    def implement(brief):
        return edit(HONEST | {"NOTES": str(brief.iteration)})(brief)

    ended = driver.run(review=review, implement=implement)

    assert ended["status"] == "verified"
    assert "From an earlier review, medium: Vague name" in ended["say"]
    assert "Loses data" not in ended["say"]


def test_no_reviewer_is_asked_for_a_number_of_findings(driver):
    assert driver.run("--quick", review=review())["status"] == "verified"
    brief = driver.briefs["r1.review.1"].text
    assert "An empty list approves." in brief
    prompts = [*PLUGIN_ROOT.glob("agents/**/*.md"), *PLUGIN_ROOT.glob("python/podium/workflows/templates/*")]
    quota = re.compile(r"(?i)(at least|minimum of|no fewer than) \w+ (\w+ )?(finding|issue|fault|problem|bug)")
    assert prompts
    assert [path.name for path in prompts if quota.search(path.read_text())] == []


def test_one_waiver_covers_a_group_of_weakenings(slug, driver):
    slug.commit({"tests/test_old.py": "".join(f"def test_{n}():\n    assert int('{n}') == {n}\n" for n in range(30))})
    waiver = sample.APPROVAL | {"accepted": [{"name": "gone", "reason": "They test Python."}]}
    ended = driver.run("--quick", implement=edit(HONEST | {"tests/test_old.py": None}), review=waiver)
    assert ended["status"] == "verified"
    assert "Weakening accepted (They test Python.)" in ended["say"]
