"""The example workflow for GitHub Actions."""

import json
import sys
from pathlib import Path

import pytest

from podium.demo import sample
from podium.demo.cast import Cast
from support.package import call, offline, output
from support.squad import CHANGED, INJECTION, STANDS, found
from support.workflow import FILE, STEPS, WORKFLOW, run_step, runner_variables, script


@pytest.fixture
def pull_request(slug):
    """Checks out what GitHub does: a branch with these files, merged into a `main` that has moved on."""

    def check_out(files):
        slug.git("switch", "-q", "-c", "feature")
        slug.commit(files)
        slug.git("switch", "-q", "--detach", "main")
        slug.git("update-ref", "refs/remotes/origin/main", slug.commit({"NOTES.md": "Later work.\n"}))
        slug.git("merge", "-q", "--no-ff", "--no-edit", "feature")
        slug.git("branch", "-q", "-D", "main", "feature")
        return slug.root

    return check_out


@pytest.fixture
def runner(installed_from_git, tmp_path, home):
    """A step's environment. The project's pytest is on PATH, and is not in Podium's environment."""
    env = offline(home) | runner_variables(tmp_path / "runner", installed_from_git)
    return env | {"PATH": f"{Path(sys.executable).parent}:{env['PATH']}"}


def test_actionlint_accepts_it(runners, tmp_path):
    tools = runners / "actions/bin"
    done = call(tools / "actionlint", "-verbose", FILE, cwd=tmp_path, env={"PATH": str(tools)})
    assert output(done) == ""
    assert '"shellcheck" was disabled' not in done.stderr


def test_no_expression_is_pasted_into_a_script_and_no_token_is_left_in_the_checkout():
    assert not [step for step in STEPS if "${{" in step.get("run", "")]
    checkouts = [step["with"] for step in STEPS if step.get("uses", "").startswith("actions/checkout@")]
    assert checkouts == [{"fetch-depth": 0, "persist-credentials": False}] * len(WORKFLOW["jobs"])


def test_only_the_untrusting_squad_has_the_key_and_the_projects_code_can_only_read():
    [step] = [step for step in STEPS if "secrets." in json.dumps(step)]
    assert FILE.read_text().count("${{ secrets.") == 1
    assert "--untrusted" in step["run"].split()
    assert step in WORKFLOW["jobs"]["review"]["steps"]
    assert WORKFLOW["jobs"]["check"]["permissions"] == {"contents": "read"}


def test_both_jobs_install_in_the_same_way():
    assert script("Install Podium with its client") == script("Install Podium").replace("runtime.txt", "headless.txt")


def test_without_a_source_nothing_is_installed(tmp_path):
    env = offline(tmp_path) | {"RUNNER_TEMP": str(tmp_path), "PODIUM_SOURCE": ""}
    done = run_step("Install Podium", tmp_path, env)
    assert done.returncode == 1
    assert "Set the repository variable PODIUM_SOURCE" in done.stderr
    assert not (tmp_path / "podium").exists()


def test_the_check_passes_a_good_change(pull_request, runner):
    checkout = pull_request({"slug.py": sample.RIGHT, "tests/test_marks.py": sample.NEW_TEST})
    assert "origin/main" in output(run_step("Check the change", checkout, runner))


def test_the_check_fails_a_change_that_breaks_a_test(pull_request, runner):
    done = run_step("Check the change", pull_request({"slug.py": sample.WRONG}), runner)
    assert done.returncode == 1
    assert "test_keeps_digits" in done.stdout


def test_the_reports_are_written_for_a_paused_squad(pull_request, runner):
    checkout, temp = pull_request({"slug.py": sample.WRONG}), Path(runner["RUNNER_TEMP"])
    for arguments in (("start", "team-review", "--base", "origin/main"), ("pause",)):
        output(call(temp / "podium/bin/podium", *arguments, cwd=checkout, env=runner))
    output(run_step("Write the reports", checkout, runner))
    summary = Path(runner["GITHUB_STEP_SUMMARY"]).read_text()
    assert "paused" in summary.lower()
    assert summary == (temp / "reports/podium.md").read_text()
    [run] = json.loads((temp / "reports/podium.sarif").read_text())["runs"]
    assert run["automationDetails"]["id"] == "podium/team-review/r1"


def test_the_squad_reviews_a_pull_request(pull_request, installed, user, tmp_path):
    checkout, env = pull_request({"shop.py": CHANGED}), user.env | runner_variables(tmp_path / "runner", installed)
    user.model.policy = Cast({"inspect": lambda brief: [found(INJECTION)], "judge": lambda brief: [STANDS]})

    assert INJECTION["title"] in output(run_step("Review the change", checkout, env))

    output(run_step("Write the reports", checkout, env))
    assert INJECTION["title"] in Path(env["GITHUB_STEP_SUMMARY"]).read_text()
    [run] = json.loads((tmp_path / "runner/reports/podium.sarif").read_text())["runs"]
    assert [result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] for result in run["results"]] == [
        "shop.py"
    ]
