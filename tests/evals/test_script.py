"""`scripts/evals` as a process, with the real client. Only the model is scripted."""

import subprocess

import pytest

from podium.demo.install import python_environment
from podium.demo.server import call
from podium.model.places import PLUGIN_ROOT
from support.night import Night

APPROVAL = {"summary": "It is right.", "findings": []}


@pytest.fixture
def night(slug, home):
    night, demo = Night(slug, home), python_environment("demo")
    (home / ".local/share/podium/envs" / demo.name).symlink_to(demo)
    with night.model:
        yield night


@pytest.fixture
def evals(night, tmp_path):
    def run(*arguments):
        command, env = ["sh", PLUGIN_ROOT / "scripts/evals", *arguments], night.env | {"TMPDIR": str(tmp_path)}
        return subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True, timeout=200)

    return run


def test_a_model_is_tried_corrected_and_scored(night, evals):
    trial = [call("Bash", command="python -m pytest -q")]
    night.cast.parts["review"] = lambda brief: [trial, "It is fine.", APPROVAL]
    done = evals("lawliet-clean", "lawliet-bug", "--model", "haiku")

    assert done.returncode == 1, done.stderr
    clean, bug = done.stdout.splitlines()[2:4]
    assert "| 5/5 | $" in clean
    assert "blocks on it" in bug
    assert "You are Lawliet" in night.cast.briefs[0].system
    assert "13 passed" in night.cast.briefs[0].replies[0]


def test_a_reply_is_scored_once_it_is_there_and_valid(evals, tmp_path):
    assert evals("prepare", "work", "router-single").returncode == 0
    assert "is not empty" in evals("prepare", "work").stderr
    assert "has a reply" in evals("score", "work").stdout

    [prompt] = tmp_path.glob("work/*/prompt.md")
    prompt.with_name("reply.txt").write_text("The optimizer.")
    assert "no JSON object" in evals("score", "work").stderr
    prompt.with_name("reply.txt").write_text('{"summary": "It is slow.", "specialist": "performance-optimizer"}')
    assert [evals("score", "work").returncode for _ in range(2)] == [0, 0]
