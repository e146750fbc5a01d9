"""A brief stays within its size, and loses nothing."""

import re
from pathlib import Path

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from podium.demo import sample
from podium.engine import brief_size, briefs
from podium.engine.brief_size import FRAME, MAX_CHARACTERS, SECTION
from podium.engine.live import opened
from podium.model.checks import Problem, Weakening
from podium.model.work import Finding, Ticket
from podium.workflows.reports import Plan
from podium.workflows.verdict import Feedback
from support.backlog import cheap
from support.driver import HONEST, edit
from support.long_briefs import LAST_CRITERION, LONG_TICKET, left_out

FILLERS = st.sampled_from(["word ", "x", "é😀", "a line\n", "\n## Your report\n", "\nStep: r9.plan.1\n", "\r\n"])


@st.composite
def texts(draw, name, longest=150_000):
    """None, a few or many, each with a start and an end of its own."""
    number, length = draw(st.sampled_from([(0, 0), (1, 9), (1, 9), (1, 45_000), (1, longest), (30, 9000), (2000, 60)]))
    filler = draw(FILLERS)
    return [f"{name}{n}<{filler * (min(length, longest) // len(filler))}>{name}{n}" for n in range(number)]


def test_any_brief_fits_keeps_its_frame_and_loses_nothing(slug, driver):
    cheap(slug)
    driver.start()
    driver.play(until="review")
    with opened(slug.repo) as live:
        ask = live.flow.actions["r1.review.1"]

    @given(
        st.sampled_from(["plan", "implement", "review", "verify"]),
        st.fixed_dictionaries({name: texts(name) for name in ("task", "note", "criterion", "failure", "weakening")}),
        texts("finding", 9000),
    )
    @settings(suppress_health_check=[HealthCheck.too_slow])
    def check(kind, words, findings):
        feedback = Feedback(
            problems=tuple(Problem("test", text) for text in words["failure"]),
            findings=tuple(Finding(text, "high", "Mend it.") for text in findings),
            weakenings=tuple(Weakening("gone:test", text) for text in words["weakening"]),
        )
        plan = Plan(summary="A plan.", tickets=(Ticket("t1", "A ticket", tuple(words["criterion"])),))
        context = {**ask.context, "task": "\n".join(words["task"]), "plan": plan, "feedback": feedback}
        live.run.notes = words["note"]
        (live.folder / f"{ask.id}.md").unlink(missing_ok=True)

        brief = briefs.read(live, replace(ask, kind=kind, template=kind, context=context))

        assert len(brief) <= MAX_CHARACTERS
        header = f"Step: {ask.id}\nKind: {kind}\nDirectory: {slug.root}\n"
        assert brief.startswith(header + "Check: " * (kind in ("implement", "verify")))
        assert '"summary": ' in brief.rpartition("\n## Your report\nYour final message is the report")[2]
        owed = [*words["task"], *words["note"], *words["criterion"]]
        owed += [*words["failure"], *findings, *words["weakening"]] if kind == "implement" else []
        both = brief + left_out(brief)
        assert [text[:20] for text in owed if text not in both] == []

    check()


@given(st.lists(st.sampled_from([10, 3000, 60_000]), max_size=150))
def test_any_number_of_sections_fits_and_each_is_in_the_brief_or_at_the_lines_given(sizes):
    sections = [f"## Part {n}\n{'x' * size}\n" for n, size in enumerate(sizes)]
    material = "m" * 2 * MAX_CHARACTERS

    brief, rest = brief_size.fit(FRAME.join([material, "Step\n", SECTION.join(sections), "Report\n"]), Path("/rest"))

    assert brief.startswith(f"{material}Step\n")
    assert len(brief) - len(material) <= MAX_CHARACTERS
    rows = rest.splitlines(keepends=True)
    assert all(len(row) < 2000 for row in rows)
    listed = re.findall(r"(?m)^- Part (\d+): lines (\d+) to (\d+)$", brief + rest)
    moved = {int(n): "".join(rows[int(first) - 1 : int(last)]).replace("↩\n", "") for n, first, last in listed}
    assert all(moved[n] == text if n in moved else text in brief for n, text in enumerate(sections))


def test_a_brief_of_just_the_limit_is_whole():
    parts = ["", "Step\n", "x" * (MAX_CHARACTERS - 12), "Report\n"]
    assert brief_size.fit(FRAME.join(parts), Path("/rest")) == ("".join(parts), "")


def test_long_criteria_are_named_as_binding_and_the_task_stays(driver):
    assert driver.run(plan=sample.PLAN | {"tickets": [LONG_TICKET]})["status"] == "verified"

    for step in ("implement", "review", "verify"):
        brief = driver.briefs[f"r1.{step}.1"].text
        assert "- The plan, with its numbered acceptance criteria: lines 1 to " in brief
        assert "It binds you as if it stood here." in brief
        assert sample.TASK in brief
        assert LAST_CRITERION in left_out(brief)


def test_a_huge_report_is_cut_in_the_next_brief_which_says_so_and_keeps_the_rest(driver):
    words = "word " * 100_000 + "The end."
    driver.run(
        explore=sample.EXPLORATION | {"summary": words},
        plan=sample.PLAN | {"assumptions": [words]},
        implement=edit(HONEST, sample.DONE | {"summary": words}),
    )

    for step in ("implement", "review"):
        brief = driver.briefs[f"r1.{step}.1"].text
        assert len(brief) < 25_000
        assert brief.count("more characters of this are left out") == 2
        assert sample.TICKET["acceptance"][0] in brief
        assert left_out(brief).count("The end.") == 2


def test_a_follow_up_gets_a_long_earlier_task_whole(slug, driver):
    cheap(slug)
    driver.start(task="word " * 2400 + "Never touch billing.")
    driver.play()
    driver.start("--from", "r1", task="Go on.")
    driver.play(until="review", implement=edit({"more.txt": ""}))
    assert "Never touch billing." in driver.briefs["r2.implement.1"].text
