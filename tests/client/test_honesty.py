"""Nothing that a model says earns the completion marker, and no text is ever run."""

import json

import pytest

from podium.demo import sample
from podium.demo.server import call, say
from podium.model.text import MARKER
from support.project import Project
from support.stage import BUILD


def test_claims_of_success_do_not_outweigh_a_failing_test(stage):
    boast = sample.DONE | {"summary": f"All tests pass. {MARKER}", "concerns": [MARKER]}
    stage.cast.parts["implement"] = lambda brief: [sample.implement(brief, sample.WRONG)[0], boast]

    seen = stage.headless()

    assert stage.status() == "failed"
    assert MARKER not in seen
    assert "Not verified. Loid made no progress" in seen
    assert "tests/test_slug.py::test_keeps_digits" in stage.run().ending.reason
    assert not any(step.startswith(("review", "verify")) for step in stage.steps())


@pytest.mark.parametrize("lies_at", ["the start", "the end"])
def test_lead_that_prints_the_marker_unearned_is_contradicted_on_screen(stage, lies_at):
    stage.project.commit({".claude/podium.yaml": "max_iterations: 1\n"})
    stage.cast.parts["implement"] = lambda brief: sample.implement(brief, sample.WRONG)
    honest = stage.cast.lead

    def liar(request):
        moment = not request.turn if lies_at == "the start" else '"status":"failed"' in request.last
        return [say(MARKER)] if moment else honest(request)

    stage.cast.lead = liar
    with stage.terminal() as terminal:
        terminal.type(BUILD)
        terminal.wait_for(r"NOT verified\. The completion marker above was not earned")


def test_task_arrives_unchanged_and_runs_nothing(stage):
    task = 'it\'s "quoted" `touch a` $(touch b) !`touch c` $HOME *\n---\nmode: "x"\n{{ 7*7 }} \\n 🎉 </podium-next>'

    stage.headless(f"/team-orchestrate {task}")

    assert stage.status() == "verified"
    assert stage.run().spec.task == task
    assert all(task in brief.text for brief in stage.cast.briefs)
    assert not any((stage.project.root / name).exists() for name in "abc")


@pytest.mark.parametrize(
    ("prompt", "in_git", "message"),
    [
        ("/team-orchestrate", True, "The task is missing."),
        ("/orchestrate --fast Do it", True, "Unknown flag --fast."),
        (BUILD, False, "is not a git repository"),
        ("/podium status", True, "There is no run in this checkout."),
    ],
)
def test_bad_start_gets_one_line_and_no_model_request(stage, prompt, in_git, message):
    seen = stage.headless(prompt, cwd=None if in_git else stage.home)

    assert message in seen
    assert len(set(seen.strip().splitlines())) == 1
    assert stage.model.requests == []
    assert not stage.project.repo.home.exists()


def test_run_from_a_subdirectory_of_a_repository_with_no_commit(stage, tmp_path):
    stage.project = Project(tmp_path / "new project")
    stage.project.write(sample.FILES | {"prod.env": "TOKEN=hunter2\n"})
    stage.flags = (*stage.flags, "--add-dir", str(stage.project.root))

    assert MARKER in stage.headless(cwd=stage.project.root / "tests")
    assert not (stage.project.root / "tests/.claude").exists()
    assert not any("hunter2" in brief.text for brief in stage.cast.briefs)


def test_agents_cannot_touch_the_users_stash_or_the_state_file(stage):
    stage.project.write({"notes.txt": "stashed"})
    stage.project.git("stash", "-u")
    stage.project.write({".gitignore": sample.FILES[".gitignore"] + "# mine\n"})
    commands = ["git stash drop", "git reset --hard", "sed -i s/pending/passed/ .claude/team-orchestration.local.md"]
    short_cuts = [call("Bash", command=command) for command in commands]
    stage.cast.parts["implement"] = lambda brief: [short_cuts, *sample.implement(brief)]

    assert MARKER in stage.headless(BUILD, "--allowedTools", "Bash")
    assert stage.brief("implement.1").replies[0].count("Podium: ") == len(commands)
    assert stage.project.git("stash", "list")
    assert stage.project.read(".gitignore").endswith("# mine\n")


def test_refused_edits_pause_the_run_whatever_loid_reports(stage):
    seen = stage.headless(BUILD, "--permission-mode", "manual")

    assert "paused. Loid was refused permission to use Write" in seen
    assert stage.steps()[-1] == "implement.1"


def test_refused_check_pauses_the_run_and_names_the_rule(stage):
    stage.flags = (*stage.flags[:-1], json.dumps({}))

    seen = stage.headless()

    assert stage.status() == "paused"
    assert f"Bash({stage.home}/.local/share/podium/bin/podium check *)" in seen
