"""An agent that ignores the size in its brief."""

import json

import pytest

from support.squad import CHANGED, SKIPPED, STANDS, found, lens_of
from support.stage import TEAMS

MODES = {
    "headless": None,
    "subagents": ((), {}),
    "auto": (("--permission-mode", "auto"), {}),
    "in-process": (("--teammate-mode", "in-process"), TEAMS),
    "panes": (("--teammate-mode", "tmux"), TEAMS),
}


@pytest.mark.parametrize("mode", MODES)
def test_a_long_report_is_kept_whole_and_stays_out_of_the_lead(stage, mode):
    stage.project.git("checkout", "-q", "-b", "search")
    stage.project.commit({"shop.py": CHANGED})
    long = SKIPPED | {"detail": "amiss " * 100, "blocks": ["goal"]}
    stage.cast.parts["judge"] = lambda brief: [STANDS]
    stage.cast.parts["inspect"] = lambda brief: [
        found(*(long | {"file": f"{lens_of(brief.step)}/{n}.py"} for n in range(50))),
        "Reported.",
    ]
    if MODES[mode]:
        with stage.terminal(*MODES[mode][0], env=MODES[mode][1]) as terminal:
            terminal.type("/team-review")
            terminal.wait_for("To fix the blockers", timeout=60)
    else:
        stage.headless("/team-review")

    requests = stage.cast.lead.requests
    assert requests[-1].size - requests[0].size < 30_000
    assert "200 blockers" in stage.run().ending.summary
    assert "amiss" not in json.dumps(requests[-1].messages)
