"""What a brief leaves out can be read under the client's own permission checks."""

import pytest

from podium.demo import sample
from support.long_briefs import LAST_CRITERION, LONG_TICKET, reader


@pytest.mark.parametrize(
    ("flags", "folder"),
    [("", ""), ("--isolate ", ""), ("", "tests")],
    ids=["in place", "in a worktree", "in a subfolder"],
)
def test_a_subagent_reads_what_its_brief_leaves_out_without_a_prompt(stage, flags, folder):
    stage.cast.parts |= {"plan": lambda brief: [sample.PLAN | {"tickets": [LONG_TICKET]}], "implement": reader}

    stage.headless(f"/orchestrate {flags}{sample.TASK}", cwd=stage.project.root / folder)

    assert LAST_CRITERION in stage.brief("implement.1").replies[0]
    assert stage.stream[-1]["permission_denials"] == []
