"""Taking in what agents hand back."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.parts import NO_CHECKS, due, refusal
from podium.demo import sample
from podium.engine import intake
from podium.workflows.actions import Ask
from podium.workflows.reports import Review

REVIEW = Ask(id="r1.review.1", kind="review", title="", role="lawliet", template="review", site=None, returns=Review)
WORDS = st.text().filter(lambda text: text.strip())
PROSE = st.text(st.characters(exclude_characters="{}],"))
KEYS = st.sampled_from(["summary", "findings", "accepted", "title", "severity", "fix", "line", "name", "other"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters()) | st.just("high"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
)


@pytest.fixture
def exploring(slug, driver):
    slug.commit(NO_CHECKS)
    driver.start()
    return driver


def test_a_malformed_report_is_told_every_fault_and_can_be_corrected(exploring):
    message = refusal(exploring, "report", "r1.explore.1", stdin='{"summary": 3}')
    assert "$.summary" in message
    assert "'files' is a required property" in message
    fenced = f"Here it is:\n```json\n{json.dumps(sample.EXPLORATION)}\n```\n"
    assert due(exploring.json("report", "r1.explore.1", stdin=fenced)) == ["r1.plan.1"]


def test_an_agent_that_never_reports_well_is_replaced_once_and_then_the_run_pauses(exploring):
    def give_up():
        for _ in range(3):
            assert "no JSON object" in refusal(exploring, "report", "r1.explore.1", stdin="All done!")
        return exploring.json("next")

    assert due(give_up()) == ["r1.explore.1"]
    assert give_up()["status"] == "paused"
    assert due(exploring.json("resume")) == ["r1.explore.1"]


def test_reports_that_fit_the_schema_but_not_the_run_are_refused(exploring):
    exploring.play(until="plan")
    circular = sample.PLAN | {"tickets": [sample.TICKET | {"depends_on": ["t1"]}]}
    assert "cycle" in refusal(exploring, "report", "r1.plan.1", stdin=json.dumps(circular))
    exploring.json("report", "r1.plan.1", stdin=json.dumps(sample.PLAN))
    exploring.play(until="verify")
    silent = sample.VERIFICATION | {"criteria": []}
    assert "exactly once" in refusal(exploring, "report", "r1.verify.1", stdin=json.dumps(silent))


def test_repeated_and_late_reports_change_nothing(exploring):
    first = exploring.json("report", "r1.explore.1", stdin=json.dumps(sample.EXPLORATION))
    for message in (json.dumps(sample.EXPLORATION | {"tickets": [sample.TICKET]}), "not a report"):
        assert exploring.json("report", "r1.explore.1", stdin=message) == first
    cancelled = exploring.json("cancel")
    assert exploring.json("report", "r1.plan.1", stdin=json.dumps(sample.PLAN)) == cancelled


def test_no_report_can_skip_ahead_or_stand_in_for_a_check(driver):
    before = due(driver.start())
    assert "has no step r1.review.1" in refusal(driver, "report", "r1.review.1", stdin=json.dumps(sample.APPROVAL))
    assert "files its own result" in refusal(driver, "report", "r1.check.0", stdin='{"verdict": "passed"}')
    assert "no run r7" in refusal(driver, "report", "r7.plan.1", stdin="{}")
    assert due(driver.json("next")) == before


@given(PROSE, WORDS, WORDS, PROSE, st.booleans())
def test_a_report_arrives_unchanged_from_among_prose(before, summary, title, after, escaped):
    finding = {"title": title, "severity": "high", "fix": "", "line": None}
    text = json.dumps({"summary": summary, "findings": [finding]}, ensure_ascii=escaped)
    report = intake.parse(before + text + after, REVIEW)
    assert (report.summary, [finding.title for finding in report.findings]) == (summary, [title])


@given(st.text() | st.dictionaries(KEYS, VALUES, min_size=1).map(json.dumps))
def test_any_message_gives_a_report_or_one_line_of_objection(message):
    try:
        outcome = intake.parse(message, REVIEW)
    except intake.InvalidReport as error:
        outcome = error
    assert isinstance(outcome, Review) or len(str(outcome).splitlines()) == 1


def test_a_rejection_that_is_cut_short_never_passes_for_an_earlier_approval():
    draft = json.dumps(sample.APPROVAL)
    final = json.dumps({"summary": "No.", "findings": [{"title": "Bug", "severity": "high", "fix": "Mend it."}]})
    for length in range(2, len(final)):
        with pytest.raises(intake.InvalidReport):
            intake.parse(f"{draft}\nOn second thought:\n{final[:length]}", REVIEW)
