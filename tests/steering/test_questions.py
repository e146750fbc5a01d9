"""Questions, and plans that wait for the user's word."""

import json

import pytest

from engine.parts import due
from podium.demo import sample
from podium.engine.journal import Journal
from support.driver import HONEST, edit

QUESTION = {"questions": [{"question": "Keep underscores?", "default": "No, drop them."}]}


def test_a_question_waits_and_silence_is_no_answer(driver):
    paused = driver.run(explore=sample.EXPLORATION | QUESTION)
    assert "Riko asks:\n  1. Keep underscores? (default: No, drop them.)" in paused["say"]
    assert driver.podium("tell", stdin=" \n").exit_code == 2
    assert driver.json("resume")["status"] == "paused"

    assert due(driver.json("tell", stdin="Defaults.")) == ["r1.plan.1"]
    assert driver.play()["status"] == "verified"
    assert "- Keep underscores? No, drop them." in driver.briefs["r1.verify.1"].text


def test_yes_is_an_answer_and_not_the_default(driver):
    driver.run(plan=sample.PLAN | QUESTION)
    driver.json("tell", stdin="yes")
    assert driver.play()["status"] == "verified"
    assert "Keep underscores? (default: No, drop them.)\n\nThe answer: yes" in driver.briefs["r1.plan.2"].text


@pytest.mark.parametrize(("answer", "turns"), [("default", 1), ("Keep them.", 2)])
def test_loid_works_again_only_if_his_default_is_overruled(driver, answer, turns):
    assert driver.run("--quick", implement=edit(HONEST, sample.DONE | QUESTION))["status"] == "paused"
    driver.json("tell", stdin=answer)
    assert driver.play()["status"] == "verified"
    assert sum(".implement." in step for step in driver.done) == turns


def test_words_from_before_a_question_was_shown_do_not_answer_it(driver):
    [explore] = [step for step in driver.start()["dispatch"] if step["kind"] == "explore"]
    driver.do(explore, explore=sample.EXPLORATION | QUESTION)
    driver.json("tell", stdin="ok")
    assert "Riko asks" in driver.play()["say"]


def test_one_tickets_question_holds_up_no_other(slug, driver):
    tickets = [{"id": name, "title": name, "acceptance": ["It is so."]} for name in "ab"]
    slug.commit({"todo.json": json.dumps(tickets)})
    driver.start(command="backlog", task="todo.json")

    def implement(brief):
        name = brief.field("Ticket")
        return edit({f"{name}.txt": name}, sample.DONE | (QUESTION if name == "a" else {}))(brief)

    verify = {"summary": "So.", "criteria": [sample.EVIDENCE | {"tests": []}]}
    assert "[a] Loid asks" in driver.play(implement=implement, verify=verify)["say"]
    assert "r1.a.implement.1-questions" in Journal(slug.repo.home).load("r1").announced
    assert slug.git("show", "podium-r1:b.txt") == "b"
    driver.json("tell", stdin="defaults")
    assert driver.play(verify=verify)["status"] == "verified"


def test_a_plan_under_review_is_revised_until_the_user_agrees(driver):
    paused = driver.run("--review-plan")
    assert sample.TICKET["acceptance"][0] in paused["say"]
    assert driver.json("resume")["status"] == "paused"
    assert "Say what to change" in driver.podium("tell", stdin="no").output

    driver.json("tell", stdin="Keep apostrophes too.")
    revised = sample.PLAN | {"tickets": [sample.TICKET | {"acceptance": ["Apostrophes stay"]}]}
    assert "Apostrophes stay" in driver.play(plan=revised)["say"]
    assert not any(".implement." in step for step in driver.done)

    assert due(driver.json("tell", stdin="Yes, please")) == ["r1.implement.1"]
    assert "1. Apostrophes stay" in driver.play()["say"]


def test_a_backlog_under_review_makes_no_branch_first(slug, driver):
    driver.start("--review-plan", command="backlog", task="Drop the punctuation")
    assert driver.play()["status"] == "paused"
    assert slug.git("branch", "--list", "podium-*") == ""
    driver.json("tell", stdin="yes")
    assert driver.play()["status"] == "verified"


def test_a_plan_that_a_pause_hid_is_not_approved_nor_is_one_by_a_question(driver):
    driver.start("--review-plan")
    [plan] = driver.play(until="plan")["dispatch"]
    driver.json("pause")
    driver.do(plan)
    driver.json("tell", stdin="go ahead")
    assert "The plan:" in driver.json("resume")["say"]
    assert "implement" not in str(due(driver.json("tell", stdin="Sure?")))


def test_words_during_the_implementation_cost_no_judge_on_the_old_criteria(driver):
    def implement(brief):
        if brief.iteration == 1:
            driver.json("tell", stdin="Keep apostrophes.")
        return edit(HONEST)(brief)

    assert driver.run("--quick", implement=implement)["status"] == "verified"
    assert [step for step in driver.done if ".review." in step] == ["r1.review.2"]


def test_a_ticket_that_has_yet_to_start_is_planned_again_after_the_users_words(slug, driver):
    tickets = [{"id": "a", "title": "a", "acceptance": ["It raises."]}]
    slug.commit({"todo.json": json.dumps([*tickets, tickets[0] | {"id": "b", "depends_on": ["a"]}])})
    driver.start(command="backlog", task="todo.json")
    driver.json("tell", stdin="Actually, b returns None.")
    revised = sample.PLAN | {"tickets": [sample.TICKET | {"acceptance": ["It gives None"]}]}
    verify = {"summary": "So.", "criteria": [sample.EVIDENCE | {"tests": []}]}
    driver.play(plan=revised, verify=verify, implement=lambda brief: edit({brief.field("Ticket"): "x"})(brief))
    assert "1. It gives None" in driver.briefs["r1.b.verify.1"].text


def test_an_answer_to_senku_changes_a_backlogs_split(driver):
    driver.start(command="backlog", task="Drop the punctuation")
    driver.play(plan=sample.PLAN | QUESTION)
    assert due(driver.json("tell", stdin="Keep them.")) == ["r1.plan.2"]
