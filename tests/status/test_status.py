"""`podium status` for each workflow, during a run and after it."""

import json
import os
import re
import shutil

import pytest

from podium.demo import sample
from podium.engine.live import Live, opened
from podium.model import events as e
from podium.model.work import DEFAULT_GOAL
from podium.views.status_page import describe
from support import backlog, squad
from support.driver import BROKEN, HONEST, edit


def lines(driver, *arguments):
    """With the columns' padding taken out."""
    result = driver.podium("status", *arguments)
    assert result.exit_code == 0, result.output
    return [" ".join(text.split()) for text in result.stdout.splitlines()]


def append(project, *events):
    with opened(project.repo, "r1") as live:
        for event in events:
            live.append(event)


def test_a_build_shows_its_phases_its_checks_and_who_is_at_work(driver):
    driver.start()
    driver.play(until="review")
    driver.podium("brief", "r1.review.1")

    shown = lines(driver)

    assert shown[0] == "Run r1 is running: /team-orchestrate Make slugify drop punctuation"
    assert shown[1].endswith("iteration 1 of 10, sequential mode")
    assert {"implementation passed", "review under way", "verification pending"} <= set(shown)
    assert any(re.fullmatch(r"Lawliet reviews \d+ s", text) for text in shown)
    assert {"Alphonse verifies not started", "Checks on the change: passed", "Tokens: not recorded"} <= set(shown)


def test_failed_checks_stay_in_view_while_loid_mends_them(driver):
    driver.start("--quick")
    while (step := driver.json("next")["dispatch"][0])["step"] != "r1.implement.2":
        driver.do(step, implement=edit(BROKEN))

    status = driver.json("status", "--json")

    assert (status["iteration"], status["checks"]["verdict"]) == (2, "failed")
    assert status["phases"][0] == {"name": "exploration", "state": "skipped", "title": "", "note": "", "needs": []}


def test_tokens_are_by_step_and_model_and_gaps_are_named(slug, driver):
    driver.start()
    driver.play(until="review")
    append(
        slug,
        e.Spent("r1.explore.1", "a", {"haiku": e.Tokens(input=5)}),
        e.Spent("r1.explore.1", "a", {"haiku": e.Tokens(input=900, output=100)}),
        e.Spent("r1.implement.1", "b", {"opus": e.Tokens(cache_read=2000)}),
        e.Spent("r1.implement.1", "c", {"opus": e.Tokens(output=30), "haiku": e.Tokens(output=4)}),
    )

    shown, tokens = lines(driver), driver.json("status", "--json")["tokens"]

    assert "Tokens: 3,034 by agents that have finished, and 1 of the steps not recorded" in shown
    assert {"explore.1 haiku 1,000", "implement.1 opus 2,030", "all steps haiku 1,004"} <= set(shown)
    assert (tokens["total"], tokens["not_recorded"]) == (3034, ["r1.plan.1"])
    assert tokens["by_step"]["r1.implement.1"]["opus"]["cache_read"] == 2000


def test_it_says_whether_the_tree_has_changed_since_the_verdict(slug, driver):
    slug.commit({".claude/podium.yaml": "checks: {test: 'python -m pytest && date +%N > stamp.log'}\n"})
    slug.write({"notes.txt": "mine"})
    assert driver.run()["status"] == "verified"

    slug.write({"stamp.log": "the checks ran again"})
    slug.git("add", "slug.py", "tests", "notes.txt")
    slug.git("commit", "-m", "Take it")
    assert "The tree is unchanged since the verdict." in lines(driver)

    slug.write({"slug.py": "", "new.py": ""})
    assert "The tree has changed since the verdict: new.py, slug.py." in lines(driver)


def test_a_new_source_file_that_git_ignores_is_part_of_the_verdict(slug, driver):
    slug.commit({".gitignore": "local_*.py\n__pycache__\n.pytest_cache\n"})
    files = HONEST | {"slug.py": "from local_impl import *\n", "local_impl.py": sample.RIGHT}
    review = sample.APPROVAL | {"accepted": [{"name": "ignored:local_impl.py", "reason": "It is wanted."}]}
    assert driver.run("--quick", verify=backlog.OBSERVED, review=review, implement=edit(files))["status"] == "verified"
    assert "The tree is unchanged since the verdict." in lines(driver)

    slug.write({"local_impl.py": "raise SystemExit"})
    assert "The tree has changed since the verdict: local_impl.py." in lines(driver)

    slug.write({"local_impl.py": sample.RIGHT})
    slug.git("add", "--force", "local_impl.py")
    assert "The tree is unchanged since the verdict." in lines(driver)


def test_without_the_verdicts_fingerprints_it_cannot_tell(slug, driver):
    backlog.cheap(slug)
    slug.write({"notes.txt": "mine"})
    driver.run("--quick", verify=backlog.OBSERVED)
    slug.write({"notes.txt": "edited"})
    shutil.rmtree(slug.repo.home / "aside")

    assert "Podium cannot tell whether the tree has changed" in " ".join(lines(driver))


def test_it_says_whether_the_branch_has_moved(slug, driver):
    backlog.cheap(slug)
    backlog.run(driver, backlog.ticket("a"))
    slug.write({"slug.py": ""})
    assert {"a landed Add a", "Branch podium-r1 has not moved since the verdict."} <= set(lines(driver))
    assert "Take the work with: git merge podium-r1" in lines(driver)
    assert "r1.a.implement.1" in driver.json("status", "--json")["tokens"]["not_recorded"]

    slug.git("branch", "-f", "podium-r1", "main")
    assert "Branch podium-r1 has moved since the verdict." in lines(driver)
    slug.git("branch", "-D", "podium-r1")
    assert driver.json("status", "--json")["since_verdict"]["state"] == "gone"
    assert "git merge" not in " ".join(lines(driver))


def test_a_branch_that_was_merged_and_deleted_raises_no_alert(slug, driver):
    backlog.cheap(slug)
    backlog.run(driver, backlog.ticket("a"))
    slug.git("merge", "-q", "podium-r1")
    slug.git("branch", "-d", "podium-r1")
    assert "Branch podium-r1 has been merged since the verdict." in lines(driver)
    assert "git merge" not in " ".join(lines(driver))
    assert "deleted" not in driver.podium("show").stdout


def test_a_parked_ticket_says_why(slug, driver):
    backlog.cheap(slug)
    stuck = backlog.loid(a=[{"status": "blocked", "summary": "No key."}])
    backlog.run(driver, backlog.ticket("a"), backlog.ticket("b", "a"), implement=stuck)

    assert {"a parked Add a (Loid is blocked: No key.)", "b parked Add b (waits for a)"} <= set(lines(driver))


def test_200_tickets_fit_a_screen_with_those_under_way_in_view(slug, driver):
    backlog.cheap(slug)
    waiting = [backlog.ticket(f"t{number}", "last", title="A long title " * 20) for number in range(199)]
    backlog.start(driver, *waiting, backlog.ticket("last"))

    shown = describe(Live(slug.repo, "r1")).splitlines()

    assert len(shown) <= 40
    assert max(map(len, shown)) <= 80
    assert "Tickets: 1 under way, 199 waiting" in shown
    assert any(re.match(" +last +under way", text) for text in shown)
    assert len(driver.json("status", "--json")["tickets"]) == 200
    assert sum(" waiting " in text for text in lines(driver)) == 199, "a pipe has room for all"


def test_a_squad_shows_each_specialist(slug, driver):
    slug.commit(squad.SHOP)
    slug.write({"shop.py": squad.CHANGED})
    first, second, *_ = driver.json("start", "team-review")["dispatch"]
    driver.do(first, inspect=squad.found(squad.SKIPPED))
    driver.podium("brief", second["step"])

    assert {"Agents: 1 busy, 2 pending, 1 done", "code-reviewer done 1 finding"} <= set(lines(driver))
    driver.podium("cancel")
    assert "security-reviewer stopped" in lines(driver)


def test_an_ended_squad_shows_its_failed_agents_and_its_blockers(slug, driver):
    slug.commit(squad.SHOP)
    slug.write({"shop.py": squad.CHANGED})
    first, *_ = driver.json("start", "team-review")["dispatch"]
    for _ in range(6):
        driver.podium("report", first["step"], stdin="junk")
    found = squad.found(squad.INJECTION | {"blocks": [DEFAULT_GOAL]}, squad.SKIPPED)
    driver.play(inspect=squad.by_lens(security_reviewer=found), judge=squad.STANDS)

    shown, status = lines(driver), driver.json("status", "--json")

    assert shown[0] == "Run r1 is done, with 1 failed agent: /team-review"
    assert any(text.startswith("code-reviewer failed it gave no valid report") for text in shown)
    assert "2 open findings, with 1 blocker." in shown
    assert [agent["name"] for agent in status["agents"] if agent["state"] == "failed"] == ["code-reviewer"]
    assert (status["outcome"]["findings"], status["outcome"]["blockers"]) == (2, 1)


def test_an_ended_build_says_what_is_left_to_the_user(slug, driver):
    backlog.cheap(slug)
    driver.start("--quick")
    driver.play(until="review")
    review = {"summary": "Fine.", "findings": [{"title": "A poor name", "severity": "low", "fix": "Rename it."}]}
    append(slug, e.Overridden("r1.verify.1", True))
    driver.play(review=review)

    shown = lines(driver)

    assert shown[0].startswith("Run r1 is verified, with your override: ")
    assert "1 open finding, with no blockers." in shown
    assert any(re.fullmatch(r"\d criteri(on is|a are) for you to check\.", text) for text in shown)


def test_a_live_run_shows_the_checks_as_it_last_saw_the_files(slug, driver):
    backlog.cheap(slug)
    driver.start("--quick")
    driver.play(until="review")
    slug.write({"mine.txt": "x", "slug.py": "# mine"})
    assert "Checks on the change: passed" in lines(driver)

    driver.play(until="check", verify=backlog.OBSERVED)
    assert "Checks on an earlier state of the change: passed" in lines(driver)


def test_an_ended_run_has_nothing_pending_and_cannot_be_paused(driver):
    driver.start()
    driver.podium("cancel")

    assert "review not reached" in lines(driver)
    assert "Run r1 has already ended: cancelled" in driver.podium("pause", "r1").output
    assert "podium show r1" in driver.podium("report", "r1").output
    assert driver.podium("status", "r9").exit_code == 2


def test_numbered_questions_keep_their_lines(slug, driver):
    driver.start()
    append(slug, e.Paused(f"Senku asks:\n  1. Which{' one' * 20}? (default: a)\n  2. Why? (default: b)\nAnswer."))

    assert {"Senku asks:", "2. Why? (default: b)", "Answer."} <= set(lines(driver))


@pytest.mark.parametrize(("command", "agent"), [("route", "The router"), ("deep-dive", "Riko explores")])
def test_a_route_and_a_deep_dive_show_their_agents(driver, command, agent):
    driver.json("start", command, *(["--", "Is it safe?"] if command == "route" else []))

    assert any(text.startswith(agent) and text.endswith("pending") for text in lines(driver))


def test_the_judges_are_pending_again_while_loid_mends_what_one_of_them_found(driver):
    fault = {"title": "Accents are lost", "severity": "high", "fix": "Keep them."}
    driver.start("--quick")
    driver.play(until="review")
    driver.play(until="implement", review={"summary": "No.", "findings": [fault]})

    phases = {phase["name"]: phase["state"] for phase in driver.json("status", "--json")["phases"]}

    assert (phases["review"], phases["verification"]) == ("failed", "pending")


def test_an_arena_shows_its_round(driver):
    driver.start("--rounds", "2", command="arena")
    driver.play(until="attack")

    shown = lines(driver)

    assert "round 1 of 2" in shown[1]
    assert "attack under way" in shown


def test_a_team_shows_its_agents_and_todos_without_git(tmp_path, driver):
    driver.directory = tmp_path / "pile"
    driver.directory.mkdir()
    (driver.directory / "todos.json").write_text(
        json.dumps([{"id": "a", "title": "Read"}, {"id": "b", "title": "Sum"}])
    )
    for words in ("write_plan", "write_todos --file todos.json", "spawn_agent ann", "send_message ann --todo a"):
        driver.json("team", *words.split(), stdin="Do it.")

    assert {"ann busy teammate (1 task)", "a under way Read", "b open Sum"} <= set(lines(driver))
    assert [entry["command"] for entry in driver.json("runs", "--json")] == ["team-mode"]


def test_a_pause_and_a_lost_session_come_with_the_way_on(slug, driver):
    driver.start()
    append(slug, e.Owned(e.Owner(2**22 + os.getpid(), "gone")))
    said = " ".join(lines(driver))
    assert all(text in said for text in ("Interrupted: its session is gone", "`/podium resume`", "`/podium cancel`"))
    assert "interrupted" in driver.podium("runs").stdout

    driver.podium("pause")
    assert "You asked for a pause. Go on with `/podium resume`" in " ".join(lines(driver))


def test_a_task_cannot_drive_the_terminal(driver):
    driver.start(task="Go \x1b]0;title\x07\n[bold]on")

    assert lines(driver)[0].endswith("Go ]0;title [bold]on")


def test_runs_are_listed_newest_first_and_limited(slug, driver):
    assert "no runs yet" in driver.podium("runs").stdout
    driver.run()
    append(slug, e.Spent("r1.plan.1", "a", {"opus": e.Tokens(input=1234)}))
    driver.start("--review-plan", command="orchestrate", task="Again")
    driver.play()

    _, second, first = driver.podium("runs").stdout.splitlines()

    assert re.fullmatch(r"r2 .* paused +\d+ s +not recorded +/orchestrate Again", second)
    assert re.fullmatch(r"r1 .* verified +\d+ s +1,234 +/team-orchestrate Make slugify drop punctuation", first)
    assert "and 1 older" in driver.podium("runs", "-n", "1").stdout
    assert [entry["tokens"] for entry in driver.json("runs", "--json")] == [None, 1234]
    assert lines(driver, "r1")[0].startswith("Run r1 is verified")
