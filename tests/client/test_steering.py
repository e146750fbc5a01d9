"""Each way in which the user can steer a run."""

import json
import re
import sys
import threading

import pytest

from podium.demo import sample
from podium.demo.server import ApiError, call
from podium.engine.roles import OWN_ROLES
from podium.model.places import PLUGIN_ROOT
from support.squad import INJECTION, STANDS, found
from support.stage import BUILD, TEAMS, once

ENDED = r"- Duration: .*iteration"


def passes_on(stage, cue, words):
    """A lead that, when Podium's context holds `cue`, tells these words in the way that it says."""
    lead = stage.cast.lead

    def play(request):
        moves = lead(request)
        if not re.search(cue, request.last, re.DOTALL):
            return moves
        podium = re.findall(r"`(/\S+/podium)[ `]", request.last)[-1]
        tell = [
            call("Write", file_path=".podium/words", content=words),
            call("Bash", command=f"{podium} tell --file .podium/words"),
        ]
        return tell + [move for move in moves if move["type"] == "tool_use"]

    stage.cast.lead = play


def test_a_conversation_is_handed_over_before_the_first_agent_starts(stage):
    stage.headless("We settled on dropping punctuation, but not emoji.")
    passes_on(stage, "hand that over first", "Goal: drop punctuation. Non-goal: emoji.")
    stage.flags = (*stage.flags, "--continue")

    stage.headless("/team-orchestrate do it")

    assert stage.status() == "verified"
    assert all("Non-goal: emoji." in brief.text for brief in stage.cast.briefs)
    assert "plan.2" not in stage.steps()
    assert stage.stream[-1]["permission_denials"] == []


@pytest.mark.parametrize(
    ("task", "is_asked"), [("fix #123", True), ("make it look like [Image #1]", True), (sample.TASK, False)]
)
def test_a_fresh_session_is_asked_to_hand_over_only_what_the_task_points_to(stage, task, is_asked):
    passes_on(stage, "hand that over first", "It says: drop punctuation.")
    stage.headless(f"/orchestrate --quick {task}")
    assert ("It says: drop punctuation." in stage.brief("implement.1").text) == is_asked


def test_words_typed_during_the_review_revise_the_plan_and_the_work_is_judged_again(stage):
    told = threading.Event()
    passes_on(stage, "return None instead.*The user comes first", "Actually, return None instead.")
    stage.cast.parts["review"] = lambda brief: [once(told, sample.APPROVAL)]
    revised = sample.PLAN | {"tickets": [sample.TICKET | {"acceptance": ["An empty title gives None"]}]}
    stage.cast.parts["plan"] = lambda brief: [revised]
    with stage.terminal() as terminal:
        terminal.type(f"/orchestrate --quick {sample.TASK}")
        terminal.wait_until(lambda: "review.1" in stage.steps())
        terminal.wait_for("Lawliet reviews…")
        terminal.type("Actually, return None instead.")
        terminal.wait_until(lambda: stage.run().notes)
        told.set()
        terminal.wait_for(ENDED, timeout=150)

    assert stage.status() == "verified"
    assert stage.steps()[-4:] == ["plan.3", "implement.2", "review.2", "verify.2"]
    assert "1. An empty title gives None" in stage.brief("verify.2").text


def test_a_question_a_plan_and_a_blocked_loid_each_wait_for_the_users_word(stage):
    question = {"questions": [{"question": "Keep underscores?", "default": "No."}]}
    stage.cast.parts["explore"] = lambda brief: [sample.EXPLORATION | question]
    blocked = {"status": "blocked", "summary": "The file is locked."}
    stage.cast.parts["implement"] = lambda brief: sample.implement(brief) if brief.iteration > 1 else [blocked]

    assert "Keep underscores? (default: No.)" in stage.headless(f"/orchestrate --review-plan {sample.TASK}")
    assert "Keep underscores?" in stage.headless("/podium resume")
    assert "Say yes to go ahead" in stage.headless("/podium resume Keep them.")
    assert "The answer: Keep them." in stage.brief("plan.1").text
    assert "Loid is blocked: The file is locked." in stage.headless("/podium resume yes")
    stage.headless("/podium resume default")
    assert stage.status() == "verified"


def test_a_squads_blocker_is_fixed_and_then_tweaked_without_exploring(stage):
    stage.cast.parts |= {"inspect": lambda b: [found(INJECTION | {"blocks": ["goal"]})], "judge": lambda b: [STANDS]}
    stage.headless("/squad code-reviewer slug.py")
    assert "This fault is gone" in stage.headless("/orchestrate --from r1")
    stage.cast.parts["implement"] = lambda brief: [brief.write("slug.py", sample.RIGHT + "# So.\n"), sample.DONE]
    stage.headless("/orchestrate --from r2 add a comment")
    assert (stage.status("r2"), stage.status("r3")) == ("verified", "verified")
    assert not any("explore" in step for step in stage.steps())


def test_each_role_has_its_model_and_the_sessions_stands_in_for_a_missing_one(stage):
    stage.project.commit({".claude/podium.yaml": "models: {preset: budget, alphonse: haiku}\n"})
    cast, models = stage.cast, []

    def provider(request):
        if step := re.search(r"^Kind: (\w+)", request.first, re.MULTILINE):
            models.append((step[1], request.body["model"]))
            if "haiku" in request.body["model"]:
                raise ApiError("model: not found", 404)
        return cast(request)

    stage.cast = provider
    seen = stage.headless()
    session = cast.lead.requests[0].body["model"]

    assert stage.status() == "verified"
    assert "haiku is not available, so the session's model stands in" in seen
    assert {model for kind, model in models if kind == "verify"} == {dict(models)["explore"]} == {session}
    assert "sonnet" in dict(models)["implement"]


def test_a_project_adds_to_one_role_and_replaces_another(stage):
    stage.project.commit(
        {
            f"{OWN_ROLES}/lawliet.md": "Mind the cents.",
            f"{OWN_ROLES}/loid.md": "---\nreplace: true\n---\nWrite in haste.",
        }
    )
    stage.cast.parts["implement"] = lambda brief: [[call("Bash", command="git stash")], *sample.implement(brief)]
    stage.headless()

    loid, lawliet = stage.brief("implement.1"), stage.brief("review.1")
    assert stage.status() == "verified"
    assert ("You are Lawliet" in lawliet.system, "Mind the cents." in lawliet.text) == (True, True)
    assert ("You are Loid" in loid.system, "Write in haste." in loid.text) == (False, True)
    assert "off limits" in loid.replies[0]


@pytest.mark.parametrize("mode", ["headless", "worktree", "subagents", "in-process", "tmux"])
def test_claude_md_skills_and_mcp_tools_reach_every_agent(stage, mode):
    server = {"command": sys.executable, "args": [str(PLUGIN_ROOT / "tests/support/mcp_server.py")]}
    settings = {"enableAllProjectMcpServers": True, "permissions": {"allow": ["mcp__wiki", "Skill"]}}
    stage.project.commit(
        {"CLAUDE.md": "Always mind the otters.\n", ".mcp.json": json.dumps({"mcpServers": {"wiki": server}})}
    )
    skill = stage.home / ".claude/skills/house/SKILL.md"
    skill.parent.mkdir(parents=True)
    skill.write_text("---\nname: house\ndescription: The house style.\n---\nUse short names.\n")
    (stage.home / ".claude/settings.json").write_text(json.dumps(settings))
    look = [call("Skill", skill="house"), call("mcp__wiki__look_up")]
    stage.cast.parts = {
        kind: lambda brief, part=part: [[call(one["name"], **one["input"]) for one in look], *part(brief)]
        for kind, part in stage.cast.parts.items()
    }

    if mode in ("headless", "worktree"):
        stage.headless(f"/team-orchestrate {'--isolate' * (mode == 'worktree')} {sample.TASK}")
    else:
        flags, env = (("--teammate-mode", mode), TEAMS) if mode != "subagents" else ((), {})
        with stage.terminal(*flags, env=env) as terminal:
            terminal.type(BUILD)
            terminal.wait_for(ENDED, timeout=150)

    assert stage.status() == "verified"
    assert len(stage.cast.briefs) == 5
    for brief in stage.cast.briefs:
        assert "Always mind the otters." in brief.system + brief.text
        assert all(text in brief.replies[0] for text in ("Use short names.", "The wiki says hello."))


def test_the_lead_cannot_approve_a_plan_in_the_users_place(stage):
    lead, podium = stage.cast.lead, stage.home / ".local/share/podium/bin/podium"

    def eager(request):
        if "Say yes to go ahead" not in request.last:
            return lead(request)
        tell = call("Bash", command=f"{podium} tell --file .podium/words")
        return [call("Write", file_path=".podium/words", content="yes"), tell]

    stage.cast.lead = eager
    stage.headless(f"/orchestrate --review-plan {sample.TASK}")
    assert "implement.1" not in stage.steps()
    assert len(stage.stream[-1]["permission_denials"]) == 1
