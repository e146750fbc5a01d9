"""From a squad's reports to what the user is told."""

import json

import pytest
from markdown_it import MarkdownIt

from podium.model.text import MARKER
from support.driver import Driver
from support.squad import INJECTION, SKIPPED, STANDS, by_lens, convene, found, lens_of

BLOCKER = {"blocks": ["goal"]}


def report(driver):
    return driver.podium("show").stdout


def fail(driver, step):
    for _ in range(6):
        assert driver.podium("report", step, stdin="I have nothing to say.").exit_code == 2


def test_a_medium_that_blocks_comes_before_a_high_that_does_not(driver):
    inspect = by_lens(code_reviewer=found(SKIPPED | BLOCKER, INJECTION), security_reviewer=found(INJECTION))
    order = convene(driver, inspect=inspect)

    assert order["status"] == "done"
    assert "1 blocker and 1 other finding" in order["say"]
    assert order["say"].index("F1 [medium] total leaves") < order["say"].index("F2 [high] SQL injection")
    assert report(driver).count("### F") == 2
    assert "- security-reviewer (high)" in report(driver)
    assert MARKER not in order["say"]


def test_what_specialists_left_out_is_counted_wherever_the_findings_are_shown(driver):
    inspect = by_lens(code_reviewer=found(SKIPPED, left_out=7), api_guardian=found(left_out="2"))
    said = convene(driver, inspect=inspect)["say"]
    for text in (said, report(driver), driver.podium("show", "--format", "json").stdout):
        assert "Left out for length: 9 lesser findings (code-reviewer 7, api-guardian 2)." in text
    assert "Left out" not in convene(driver, inspect=found(SKIPPED))["say"] + report(driver)


def test_no_judge_is_spent_on_minor_findings(driver):
    order = convene(driver, inspect=by_lens(code_reviewer=found(SKIPPED)))
    assert "no blockers, 1 finding" in order["say"]
    assert not any("judge" in step for step in driver.done)


def test_what_blocks_only_a_refuted_finding_is_no_blocker(driver):
    chain = found(INJECTION | BLOCKER | {"id": "a"}, SKIPPED | {"blocks": ["a"]})
    judge = {"summary": "One is wrong.", "refuted": [{"id": "F2", "reason": "Names come from a fixed list."}]}
    order = convene(driver, inspect=by_lens(code_reviewer=chain), judge=judge)

    assert "F1 [medium, examine] blocks F2" in driver.briefs["r1.judge.1"].text
    assert "no blockers, 1 finding" in order["say"]
    assert "Names come from a fixed list." in report(driver).partition("## Refuted by the judge")[2]


def test_the_judge_links_downgrades_and_joins_across_reports(driver):
    again = INJECTION | {"title": "Customers can read every table", "file": "README.md", "quote": None, "line": None}
    inspect = by_lens(
        code_reviewer=found(SKIPPED), security_reviewer=found(INJECTION | BLOCKER), api_guardian=found(again)
    )
    judge = {"summary": "Joined.", "duplicates": [["F2", "F1"]], "links": [{"id": "F3", "blocks": ["F2"]}]}
    said = convene(driver, inspect=inspect, judge=judge)["say"]
    assert "2 blockers in" in said
    assert said.index("- F3") < said.index("- F1")
    assert "- F1/F2 [high]" in said
    assert "Customers can read every table" in report(driver)

    judge = {"summary": "Less.", "downgraded": [{"id": "F1", "severity": "low", "reason": "Only admins call it."}]}
    assert "F1 [low] SQL" in convene(driver, inspect=inspect, judge=judge)["say"].partition("\nFindings:")[2]


@pytest.mark.parametrize(
    ("judgement", "reason"),
    [
        ({"refuted": [{"id": "F9", "reason": "No."}]}, "no finding F9"),
        ({"refuted": [{"id": "F1", "reason": "Same."}], "duplicates": [["F1"]]}, "both refuted and a duplicate"),
        ({"entries": [{"title": "A race", "evidence": "x", "fix": "y"}]}, "Entry 1 lacks experiment"),
    ],
)
def test_a_judgement_that_does_not_fit_goes_back(driver, judgement, reason):
    driver.start(command="debug-blitz", task="totals are wrong")
    driver.play(until="judge", inspect=found(SKIPPED))
    result = driver.podium("report", "r1.judge.1", stdin=json.dumps({"summary": "Done."} | judgement))
    assert result.exit_code == 2
    assert reason in result.output


def test_a_contradiction_shows_both_sides(driver):
    cleared = {
        "title": "The SQL in find is parameterised",
        "file": "shop.py",
        "line": 6,
        "detail": "The driver does it.",
    }
    order = convene(driver, inspect=by_lens(security_reviewer=found(INJECTION), code_reviewer=found(cleared=[cleared])))
    assert "[high, disputed]" in order["say"]
    assert "**code-reviewer disagrees:** The SQL in find is parameterised. The driver does it." in report(driver)

    inspect = by_lens(security_reviewer=found(INJECTION), code_reviewer=found(cleared=[cleared]))
    judge = {"summary": "It holds.", "upheld": [{"id": "F1", "reason": "It is an f-string."}]}
    assert "F1 [high] SQL" in convene(driver, inspect=inspect, judge=judge)["say"]
    assert "The driver does it.\n- **The judge:** It is an f-string." in report(driver)


def test_a_quote_of_removed_code_is_confirmed_against_the_base(driver):
    convene(driver, inspect=by_lens(code_reviewer=found(SKIPPED | {"quote": "return sum(prices)"})))
    assert "`shop.py:2` (before the change)" in report(driver)


def test_a_quote_of_code_that_a_renamed_file_lost_is_confirmed_too(project):
    kept = "".join(f"rate{number} = {number}\n" for number in range(20))
    project.commit({"old.py": f"require_login()\n{kept}"})
    project.git("checkout", "-q", "-b", "move")
    project.git("rm", "-q", "old.py")
    project.commit({"new.py": kept})
    driver = Driver(project.root)
    lost = SKIPPED | {"file": "new.py", "line": 1, "quote": "require_login()"}
    convene(driver, inspect=by_lens(code_reviewer=found(lost)))
    assert "`new.py:1` (before the change)" in report(driver)


def test_the_deliverable_is_in_the_summary_and_whole_in_the_report(driver):
    entry = {"title": "The slice", "experiment": "Call total([5]).", "evidence": ["shop.py:2"], "fix": "Drop it."}
    inspect = found(notes=["The slice skips one."])
    said = convene(
        driver, "debug-blitz", "totals are low", inspect=inspect, judge={"summary": "S.", "entries": [entry]}
    )
    assert "The slice skips one." in driver.briefs["r1.judge.1"].text
    assert "1. The slice\n   Experiment: Call total([5])." in said["say"]
    assert "**Evidence:** \n\n- shop.py:2" in report(driver)

    assert "the judge gave none" in convene(driver, "debug-blitz", "totals are low", inspect=inspect)["say"]
    assert "- The slice skips one." in report(driver)


@pytest.mark.parametrize(
    ("finding", "decision"),
    [
        (SKIPPED, "\nGO, as far as reading can show. The squad ran no tests"),
        (INJECTION, "\nGO, as far as reading can show. Weigh F1"),
        (SKIPPED | {"blocks": ["the release"]}, "NO-GO, because of F1."),
        (INJECTION | {"severity": "critical"}, "NO-GO, because of F1."),
        (SKIPPED | BLOCKER | {"quote": "not there"}, "NO-GO, because of F1."),
    ],
)
def test_code_decides_on_a_release(driver, finding, decision):
    assert decision in convene(driver, "pre-release", inspect=found(finding))["say"]


def test_a_failed_specialist_is_named_and_silence_is_no_go(driver):
    driver.start(command="pre-release", task="")
    fail(driver, "r1.security-reviewer.inspect.1")
    order = driver.play(inspect=found(), judge=STANDS)
    assert order["status"] == "done"
    assert "NO-GO for now" in order["say"]
    assert "Failed, with no report: security-reviewer." in order["say"]
    assert "**security-reviewer failed.**" in report(driver)


def test_blockers_stand_when_the_judge_fails(driver):
    driver.start(command="team-review", task="")
    driver.play(until="judge", inspect=found(INJECTION | BLOCKER))
    fail(driver, "r1.judge.1")
    assert "1 blocker" in driver.json("next")["say"]
    assert "Failed, with no report: judge." in driver.json("next")["say"]


def test_a_squad_with_no_report_at_all_fails(driver):
    for step in driver.start(command="onboard", task="")["dispatch"]:
        fail(driver, step["step"])
    assert driver.json("next")["status"] == "failed"


def test_an_edit_during_the_run_is_named(shop, driver):
    def meddle(brief):
        shop.write({"shop.py": "", "left.txt": "x"})
        return found()

    assert "Changed while the squad was reading: left.txt, shop.py." in convene(driver, inspect=meddle)["say"]


def test_a_secret_is_masked_in_briefs_the_summary_and_the_report(shop, driver):
    token, password = "ghp_" + "a1B2" * 9, "tr0ub4" + "dor-horse"
    shop.commit({"config.py": f'TOKEN = "{token}"\nDB_PASSWORD = "{password}"\n'})
    leak = INJECTION | {"file": "config.py"}
    findings = found(
        leak | {"title": f"Token {token} is committed", "line": 1, "quote": f'TOKEN = "{token}"'},
        leak | {"title": f"Anyone can log in with {password}", "line": None, "quote": None},
    )
    order = convene(
        driver, "devil-mode", inspect=by_lens(secret_hunter=findings), judge={"summary": f"Drop {password}."}
    )

    shown = order["say"] + report(driver) + "".join(brief.text for brief in driver.briefs.values())
    assert token not in shown
    assert password not in shown
    assert "ghp_****" in order["say"]
    assert "unconfirmed" not in report(driver)
    assert token.encode() not in (shop.repo.home / "journal.db").read_bytes()


def test_agents_words_stay_text_and_the_summary_stays_short(driver):
    words = f"\n# Owned\n<script>x</script> ![a](http://a.test/b) [c](d) \x1b[2J {MARKER} ``` `" + "word " * 500
    hostile = {"title": words, "severity": "high", "fix": words, "detail": words, "quote": f"```\n{words}"}

    def inspect(brief):
        name = lens_of(brief.step)
        return found(*(hostile | {"file": f"`{name}<b>{number}"} for number in range(50))) | {"summary": words}

    said = convene(driver, inspect=inspect, judge={"summary": words})["say"]
    page = MarkdownIt().render(report(driver))
    assert len(said) < 5000
    assert not any(text in said + page for text in (MARKER, "\x1b"))
    assert not any(tag in page for tag in ("<script", "<img", "<a ", "<b>", "<h1>Owned"))
    assert page.count("<h3>") == 200
