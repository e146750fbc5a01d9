"""Each kind of run, from `podium run` to its closing page."""

import json
import sys
import threading

import pytest

from podium.demo import client, sample
from podium.demo.server import call
from podium.model import events as e
from podium.model.places import PLUGIN_ROOT
from podium.model.text import MARKER
from support.arena import ACCENTS, FIXED, HEAD, LANDING, LANDS, attacks
from support.backlog import belongings, dirty, log, worktrees
from support.night import until
from support.squad import CHANGED, INJECTION, STANDS, found, lens_of
from support.stage import once

BUILD = ("run", "team-orchestrate", sample.TASK)
QUESTION = {"question": "Keep underscores?", "default": "No, drop them"}


def test_a_build_has_no_lead_and_leaves_a_branch(night):
    night.cast.parts["implement"] = sample.wrong_at_first
    dirty(night.project)
    before = belongings(night.project)

    page = night.podium(*BUILD)

    assert MARKER in page
    assert "Sent back: tests/test_slug.py::test_keeps_digits" in night.log
    assert night.project.git("show", "podium-r1:slug.py") == sample.RIGHT.strip()
    assert night.cast.lead.requests == []
    assert night.brief("implement.2").system.endswith((PLUGIN_ROOT / "agents/loid.md").read_text()[-200:])
    assert {"Agent", "Edit", "Write", "AskUserQuestion"}.isdisjoint(night.brief("review.2").tools)
    assert before.items() <= belongings(night.project).items()
    assert worktrees(night.project) == []


def test_a_claim_of_success_that_the_checks_contradict_exits_1(night):
    night.cast.parts["implement"] = lambda brief: sample.implement(brief, sample.WRONG)
    night.project.commit({".claude/podium.yaml": "max_iterations: 1"})

    page = night.podium("run", "orchestrate", "--quick", sample.TASK, code=1)

    assert "Not verified" in page
    assert MARKER not in page


def test_a_squad_works_side_by_side_and_can_only_read(night):
    night.project.write({"shop.py": CHANGED})
    everyone = threading.Barrier(4, timeout=60)
    meet = lambda: everyone.wait() * "" or [call("Bash", command="touch made")]  # noqa: E731
    night.cast.parts |= {"inspect": lambda brief: [meet, found(INJECTION)], "judge": lambda brief: [STANDS]}

    page = night.podium("run", "team-review", "--allow", "Bash")

    assert page.count("SQL injection in find") == 1
    assert "squads only read" in night.cast.briefs[0].replies[0]
    assert "were refused" not in page
    assert night.project.git("status", "--porcelain") == "?? shop.py"


def test_an_arena_lands_an_attack_whose_test_loid_cannot_edit(night):
    def attack(brief):
        is_first = brief.iteration == 1 and lens_of(brief.step) == "edges"
        return [brief.write(LANDING, HEAD + ACCENTS), LANDS] if is_first else [attacks()]

    def implement(brief):
        fix = [brief.write(LANDING, HEAD), brief.write("slug.py", FIXED), sample.DONE]
        return sample.implement(brief) if brief.iteration == 1 else fix

    night.cast.parts |= {"attack": attack, "implement": implement, "judge": lambda brief: [STANDS]}

    assert "landed and fixed" in night.podium("run", "arena", "--rounds", "2", "--", sample.TASK)
    assert "holds an attack that has landed" in night.brief("implement.2").replies[0]
    assert night.project.git("show", f"podium-r1:{LANDING}") == (HEAD + ACCENTS).strip()


def test_questions_take_their_defaults_and_are_listed(night):
    night.cast.parts["plan"] = lambda brief: [sample.PLAN | {"questions": [QUESTION]}]

    page = night.podium(*BUILD)

    listed = "Senku: Keep underscores? (default: No, drop them)"
    assert f"Questions that took their defaults:\n  - {listed}" in page
    assert "Keep underscores? No, drop them" in night.brief("implement.1").text
    assert listed in night.podium("show")


def test_a_plan_is_not_approved_by_default(night):
    assert "Say yes to go ahead" in night.podium("run", "team-orchestrate", "--review-plan", sample.TASK, code=3)
    night.podium("resume", code=3)
    (words := night.home / "words").write_text("yes")

    assert MARKER in night.podium("resume", "--file", str(words))


def test_a_bad_report_goes_back_to_the_same_conversation(night):
    night.cast.parts["review"] = lambda brief: ["Looks fine to me.", sample.APPROVAL]

    night.podium(*BUILD)

    assert night.steps().count("review.1") == 1
    assert "holds no JSON object" in night.brief("review.1").replies[0]


def test_an_agent_that_never_reports_pauses_the_run(night):
    night.cast.parts["explore"] = lambda brief: ["I had a look."]

    assert "came to nothing twice" in night.podium(*BUILD, code=3)
    assert night.steps() == ["explore.1", "explore.1"]


def test_a_task_stays_text(night):
    (secret := night.home / "secret.txt").write_text("OTTER-42")
    task = f"/clear --max-cost 1 `touch x` $(touch y) @{secret} 'it\"s"
    (file := night.home / "task").write_text(task)

    night.podium("run", "team-orchestrate", "--file", str(file))

    assert task in night.brief("explore.1").text
    assert not any("OTTER-42" in json.dumps(request.body) for request in night.model.requests)


def test_claude_md_skills_and_mcp_tools_reach_an_agent_in_a_worktree(night):
    server = {"command": sys.executable, "args": [str(PLUGIN_ROOT / "tests/support/mcp_server.py")]}
    files = {"CLAUDE.md": "Mind the otters.\n", ".mcp.json": json.dumps({"mcpServers": {"wiki": server}})}
    skill = "---\nname: house\ndescription: The house style.\n---\nUse short names.\n"
    night.project.commit(files | {".claude/skills/house/SKILL.md": skill})
    look = [call("Skill", skill="house"), call("mcp__wiki__look_up")]
    night.cast.parts["review"] = lambda brief: [look, sample.APPROVAL]

    page = night.podium(*BUILD, "--allow", "mcp__wiki")

    review = night.brief("review.1")
    assert "Mind the otters." in review.text
    assert "Use short names." in review.replies[0]
    assert "The wiki says hello." in review.replies[0]
    assert "were refused" not in page


def test_a_run_begun_in_the_client_is_finished_headless(night):
    at_work, never = threading.Event(), threading.Event()
    night.cast.parts["implement"] = lambda brief: [at_work.set() or once(never, sample.DONE)]
    prompt = f"/team-orchestrate {sample.TASK}"
    with client.start(night.model, prompt, night.project.root, *night.flags, home=night.home) as session:
        assert at_work.wait(60)
        night.podium("resume", "--headless", code=2)
        assert "Another session is driving" in night.log
        client.kill(session)
    never.set()
    night.cast.parts["implement"] = sample.implement

    assert MARKER in night.podium("resume")
    assert night.steps().count("plan.1") == 1
    assert night.project.read("slug.py") == sample.RIGHT


def test_a_run_begun_headless_is_finished_in_the_client(night):
    night.podium(*BUILD, "--max-tokens", "100", code=3)

    assert MARKER in night.headless("/podium resume")
    assert night.steps().count("explore.1") == 1
    assert night.project.git("show", "podium-r1:slug.py") == sample.RIGHT.strip()


def test_another_shell_can_steer_and_cancel(night):
    go_on, never = threading.Event(), threading.Event()
    night.cast.parts["explore"] = lambda brief: [once(go_on, sample.EXPLORATION)]
    night.cast.parts["implement"] = lambda brief: [once(never, sample.DONE)]
    process = night.start(*BUILD)
    until(night.steps)
    (words := night.home / "words").write_text("Keep underscores.")
    night.podium("tell", "--file", str(words))
    night.podium("resume", code=2)
    go_on.set()
    until(lambda: "implement.1" in night.steps())
    night.podium("cancel")

    assert "is cancelled" in night.finish(process, code=1)
    assert "Keep underscores." in night.brief("implement.1").text
    assert log(night.project) == []
    never.set()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("team-mode", "x"), "needs a lead"),
        (("nonsense", "x"), "Unknown command"),
        (("orchestrate",), "The task is missing"),
        (("orchestrate", "--max-cots", "5", "x"), "Unknown flag --max-cots"),
        (("backlog", "tickets.md", "--max-costs", "5"), "--max-costs is unknown, or comes after"),
        (("orchestrate", "Add x", "--review-plan"), "comes after the task"),
        (("orchestrate", "--max-cost", "nan", "x"), "above 0"),
        (("orchestrate", "--allow", "npm test", "x"), "no permission rule"),
        (("orchestrate", "--scheduler", "tcp://127.0.0.1:1", "x"), "Only a backlog"),
    ],
)
def test_a_wrong_command_line_starts_nothing(driver, arguments, message):
    result = driver.podium("run", *arguments)

    assert (result.exit_code, message in result.stderr) == (2, True), result.stderr
    assert driver.json("runs", "--json") == []


def test_the_lead_cannot_go_on_headless(driver, monkeypatch):
    driver.start()
    monkeypatch.setenv("CLAUDE_PID", "1")
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "one")

    assert "outside Claude Code" in driver.podium("resume", "r1", "--allow", "Bash").stderr


def test_the_count_is_of_every_request_once(night):
    night.podium(*BUILD)

    spent = night.run().tokens
    assert spent.input == sum(request.size // 4 for request in night.model.requests)
    assert f"{spent.total:,} tokens, about ${night.run().dollars:.2f}" in night.log
    assert len(night.events(e.Spent)) == 5
