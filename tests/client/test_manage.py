"""`/podium` in the real client. test_recovery.py has the taking over of a run whose session is gone."""

import re
import threading

from podium.demo import sample
from podium.model.text import MARKER
from support import squad
from support.driver import Driver
from support.stage import BUILD, VERSION, once


def test_looking_and_cancelling_make_no_model_request(stage):
    driver = Driver(stage.project.root)
    driver.run()
    driver.start(task="Another task")

    assert "Run r2 is running" in stage.headless("/podium")
    assert "The tree is unchanged since the verdict." in stage.headless("/podium status r1")
    assert sample.TICKET["acceptance"][0][:7] in stage.headless("/podium report r1")
    assert "has already ended" in stage.headless("/podium resume r1")
    assert "has no run r9" in stage.headless("/podium status r9")
    assert "Usage: /podium" in stage.headless("/podium cancel 1")
    assert stage.status("r2") == "running"
    assert "Run r2 is cancelled" in stage.headless("/podium cancel r2")
    assert stage.model.requests == []


def test_doctor_knows_the_running_client_and_that_hooks_work(stage):
    said = " ".join(stage.headless("/podium doctor").split())

    assert re.search(rf"(ok|warning) Claude Code {VERSION}\b.* ok Hooks working", said)
    assert f"Bash({stage.home}/.local/share/podium/bin/podium check *)" in said
    assert stage.model.requests == []


def test_a_long_report_is_cut_and_says_where_the_rest_is(stage):
    stage.project.commit(squad.SHOP)
    stage.project.write({"shop.py": "".join(f"name{n} = {n}\n" for n in range(900))})
    findings = [
        squad.SKIPPED | {"title": f"name{n} is wrong", "line": n + 1, "quote": f"name{n} = {n}"}
        for n in range(0, 900, 30)
    ]
    squad.convene(Driver(stage.project.root), inspect=squad.by_lens(code_reviewer=squad.found(*findings)))

    said = stage.headless("/podium report")

    assert "name0 is wrong" in said
    assert "name870" not in said
    assert said.rstrip().endswith("podium show r1")


def test_resume_takes_an_id_and_words(stage):
    stage.cast.parts["implement"] = lambda brief: [{"status": "blocked", "summary": "Which marks?"}]
    stage.headless()
    Driver(stage.project.root).json("start", "deep-dive")
    stage.cast.parts["implement"] = sample.implement

    assert MARKER in stage.headless("/podium resume r1 All of them")
    assert "All of them" in stage.brief("implement.2").text


def test_resuming_another_run_pauses_the_sessions_own(stage):
    driver, go = Driver(stage.project.root), threading.Event()
    driver.json("start", "deep-dive")
    stage.cast.parts["implement"] = lambda brief: [once(go, sample.DONE)]
    with stage.terminal() as terminal:
        terminal.type(BUILD)
        terminal.wait_for("Loid implements…")
        terminal.type("/podium resume r1")
        terminal.wait_for("Deep dive complete")
        go.set()

    assert stage.run("r2").paused == "Run r1 was resumed in its session."


def test_status_and_resume_leave_an_agent_at_its_work(stage):
    go = threading.Event()
    stage.cast.parts["implement"] = lambda brief: [once(go, sample.implement(brief)[0]), sample.DONE]
    with stage.terminal() as terminal:
        terminal.type(BUILD)
        terminal.wait_for("Loid implements…")
        requests = len(stage.cast.lead.requests)
        Driver(stage.project.root).podium("pause")
        terminal.type("/podium status")
        terminal.wait_for(r"(?s)Run r1 is paused.*Loid implements +\d+ s.*explore\.1 +claude")
        terminal.type("/podium resume")
        terminal.wait_for("Run r1 is running")
        assert len(stage.cast.lead.requests) == requests
        go.set()
        terminal.wait_until(lambda: stage.status() == "verified", 120)

    assert stage.steps().count("implement.1") == 1
