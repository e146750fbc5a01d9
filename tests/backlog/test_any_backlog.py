"""What holds for any graph, any mishaps and any order in which steps end. BACKLOG_EXAMPLES sets how many are tried."""

import os
import re
from pathlib import Path
from random import Random

from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from podium.demo import sample
from podium.model.text import MARKER
from support.backlog import CHECK, OBSERVED, belongings, cheap, dirty, do, log, module, start, ticket, worktrees
from support.driver import Driver, edit
from support.project import Project

HOPELESS = ("always broken", "blocked", "silent")
FATES = ("conflict", "oil", "water", "honest", "broken once", "unmet once", "rejected once", *HOPELESS)
# The check itself writes down each tree that it passes, so the test does not have to take Podium's word.
WITNESS = 'export GIT_INDEX_FILE="$0.index"; rm -f "$GIT_INDEX_FILE"; git add -A && git write-tree >>"$0.passed"'
FAULT = {"title": "It is wrong", "severity": "critical", "fix": "Put it right."}


@st.composite
def backlogs(draw):
    """Each ticket's fate and dependencies, in any order."""
    ids = "abcde"[: draw(st.integers(2, 5))]
    needs = {id: [other for other in ids[:n] if draw(st.integers(0, 2)) == 2] for n, id in enumerate(ids)}
    return {id: (draw(st.sampled_from(FATES)), needs[id]) for id in draw(st.permutations(ids))}


def cast(backlog):
    def first(brief, fate):
        return backlog[brief.field("Ticket")][0] == fate and brief.iteration == 1

    def implement(brief):
        id = brief.field("Ticket")
        fate, files = backlog[id][0], module(id) | {f"{id}.txt": f"Attempt {brief.iteration}\n"}
        if fate == "conflict":
            news = re.sub(r"(?m)^[<=>]{7}.*\n", "", Path(brief.field("Directory"), "NEWS").read_text())
            files["NEWS"] = news + (f"{id}\n" if brief.iteration == 1 else "")
        elif fate in ("oil", "water") and not Path(brief.field("Directory"), f"{fate}.txt").exists():
            files[f"{fate}.txt"] = ""
        if fate == "always broken" or first(brief, "broken once"):
            files[f"{id}.txt"] = "BROKEN\n"
        if fate in ("oil", "water") and brief.iteration > 1:
            files[f"{fate}.txt"] = None
        return edit(files, sample.DONE | ({"status": "blocked"} if fate == "blocked" else {}))(brief)

    unmet = OBSERVED | {"criteria": [{"number": 1, "met": False, "evidence": "It does not."}]}
    return {
        "implement": implement,
        "verify": lambda brief: unmet if first(brief, "unmet once") else OBSERVED,
        "review": lambda brief: sample.APPROVAL | {"findings": [FAULT] if first(brief, "rejected once") else []},
    }


def can_land(backlog, id):
    fate, needs = backlog[id]
    return fate not in HOPELESS and all(can_land(backlog, other) for other in needs)


@settings(
    max_examples=int(os.environ.get("BACKLOG_EXAMPLES", 4)),
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(backlog=backlogs(), width=st.sampled_from([4, 2, 1]), seed=st.integers(0, 999))
@example({"d": ("honest", ["c"]), "a": ("oil", []), "b": ("water", []), "c": ("silent", ["a"])}, 2, 0)
def test_a_run_ends_with_only_checked_trees_landed_in_order(home, tmp_path_factory, backlog, width, seed):
    folder, chance, agents = tmp_path_factory.mktemp("backlog"), Random(seed), cast(backlog)
    project, driver = Project(folder / "project"), Driver(folder / "project")
    (folder / "witness").write_text(f"{CHECK} || exit 1\n{WITNESS}\n")
    project.write({"NEWS": "Changes\n"})
    cheap(project, f"sh {folder}/witness", max_parallel=width)
    dirty(project)
    before = belongings(project)

    order = start(driver, *(ticket(id, *needs) for id, (_, needs) in backlog.items()))
    for _ in range(40 * len(backlog)):
        if not order["dispatch"]:
            break
        assert len({step["ticket"] for step in order["dispatch"]}) <= width
        landed = log(project)
        for step in order["dispatch"]:
            for id in backlog[step["ticket"]][1]:
                assert f"Add {id}" in landed
                assert Path(step["cwd"], f"{id}.py").exists()
        step = chance.choice(order["dispatch"])
        if step["kind"] == "implement" and backlog[step["ticket"]][0] == "silent":
            while "given up" not in (refusal := driver.podium("report", step["step"], stdin="I forget.")).output:
                assert refusal.exit_code
        else:
            do(driver, step, **agents)
        order = driver.json("next")

    hopeful = [id for id in backlog if can_land(backlog, id)]
    assert order["status"] == ("verified" if len(hopeful) == len(backlog) else "failed"), order
    assert (MARKER in order["say"]) == (order["status"] == "verified")
    assert sorted(log(project)) == [f"Add {id}" for id in sorted(hopeful)]
    assert set(log(project, format="%T")) <= set((folder / "witness.passed").read_text().split())
    news = project.git("show", "podium-r1:NEWS").split()
    assert sorted(news) == ["Changes", *sorted(id for id in hopeful if backlog[id][0] == "conflict")]
    written = {id for id in backlog if backlog[id][0] in ("always broken", "blocked")}
    kept = {id for id in written if all(can_land(backlog, other) for other in backlog[id][1])}
    assert {path.name for path in worktrees(project)} == kept
    assert all(str(path) in order["say"] for path in worktrees(project))
    assert belongings(project) == before
