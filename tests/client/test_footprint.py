"""What Podium adds to the requests of a session."""

import json

import pytest

from podium.demo import sample
from podium.demo.server import call, say
from support.stage import PLUGIN, TEAMS


def bare_request(stage):
    flags, stage.flags = stage.flags, stage.flags[len(PLUGIN) :]
    stage.headless("Hello")
    stage.flags = flags
    return stage.cast.lead.requests.pop().size


def test_unrelated_session_gains_under_2000_bytes_and_podium_writes_nothing(stage):
    bare = bare_request(stage)
    requests = []

    def chat(request):
        requests.append(request)
        return [say("Done.")] if request.turn else [call("Bash", command="ls")]

    stage.cast.lead = chat

    assert stage.headless("Hello") == "Done."
    assert requests[0].size - bare < 2000
    assert not stage.project.repo.home.exists()
    # The launcher would have made the shim.
    assert [path.name for path in (stage.home / ".local/share/podium").iterdir()] == ["envs"]


def test_prompt_and_dispatches_add_under_12_kb_to_each_request_of_the_lead(stage):
    bare = bare_request(stage)
    stage.cast.parts["implement"] = sample.implement_and_check

    stage.headless(env=TEAMS)

    assert stage.status() == "verified"
    last = stage.cast.lead.requests[-1]
    blocks = [block for message in last.messages if message["role"] == "user" for block in message["content"]]
    replies = sum(len(json.dumps(block)) for block in blocks if block["type"] == "tool_result")
    assert last.size - replies - bare < 12_000


@pytest.mark.parametrize("prompt", ["How does /team-orchestrate work?", 'The README says "/backlog tickets.md".'])
def test_talk_of_a_command_starts_nothing_and_the_model_is_offered_no_build(stage, prompt):
    stage.headless(prompt)

    (request,) = stage.cast.lead.requests
    assert not any(f"podium:{name}" in json.dumps(request.body) for name in ("team-orch", "orchestrate", "backlog"))
    assert not stage.project.repo.home.exists()
    assert stage.project.git("status", "--porcelain", "--ignored") == ""
