"""Specialists read side by side, code joins what they find, and one judge tries to refute it."""

from collections.abc import Mapping
from typing import Any

from podium.model.events import Ending
from podium.model.faults import Synthesis
from podium.model.squad import Squad
from podium.model.text import count, line, some
from podium.workflows.actions import Ask, Site
from podium.workflows.flow import Flow
from podium.workflows.squad_actions import (
    Conclude,
    Gather,
    Inspection,
    Judgement,
    Portion,
    Reading,
    Sitting,
    Synthesize,
)
from podium.workflows.squad_record import unjoined, unjudged

ROLE = "specialist"


def squad(flow: Flow) -> Ending:
    assert flow.spec.assignment
    [(name, chosen)] = flow.spec.assignment.squads.items()
    flow.say(*flow.spec.notices)
    return convene(flow, name, chosen)


def convene(flow: Flow, name: str, squad: Squad, preface: str = "", earlier: Mapping[str, str] = {}) -> Ending:
    """`preface` opens the summary, and `earlier` names the agents of the steps that led here."""
    assert flow.spec.assignment
    goal = flow.spec.assignment.target.goal
    reading = flow.do(Gather(id=flow.id("gather"), squad=squad))
    if not reading.portions:
        unfit = f": {line(reading.outline, 400)}" if reading.size else ""
        advice = "Name a path, a range such as HEAD~3..HEAD, or a pull request such as #12."
        return Ending("done", f"{preface}\nNothing to read in {reading.label}{unfit}. {advice}".strip())
    site = Site(directory=flow.spec.root, checks=(), base=reading.checkout, last=reading.checkout)
    goal_words = "the user can do what their words are after" if goal else squad.goal
    context = {"squad": squad, "reading": reading, "task": goal, "goal_words": goal_words}

    flow.board.enter("inspection")
    seats = _seats(flow, site, context, reading)
    size = count(reading.size, "file")
    flow.say(*filter(None, [preface]), f"Podium {name}: reading {reading.label}, {size}.")
    flow.say(f"Delegating to {some([ask.title for _, _, ask in seats], 30)}...")
    agents = {**earlier, **{ask.id: ask.title for _, _, ask in seats}}
    flow.board.so_far = lambda: (None, unjoined(flow.run, [ask for _, _, ask in seats], agents))
    reports = flow.attempt(*(ask for _, _, ask in seats))
    heard = [(lens, portion, report) for (lens, portion, _), report in zip(seats, reports, strict=True) if report]
    if not heard:
        reason = f"No specialist gave a report. {next(iter(flow.run.given_up.values()))}"
        return Ending("failed", reason, reason, *flow.board.so_far())

    lists = [(lens, report) for lens, _, report in heard]
    synthesis = flow.do(Synthesize(id=flow.id("fan-in"), reading=reading, reports=lists))
    flow.board.so_far = lambda: (None, unjudged(synthesis, agents))
    judgement = None
    if squad.deliverable or synthesis.contradictions or any(fault.is_serious for fault in synthesis.findings):
        flow.board.enter("judgement")
        flow.say(f"{count(len(synthesis.findings), 'distinct finding')}. Delegating to the judge...")
        judge = _judge(flow, site, context, squad, synthesis)
        agents[judge.id] = "judge"
        [judgement] = flow.attempt(judge)

    read = {lens: [portion for other, portion, _ in heard if other == lens] for lens in reading.portions}
    left_out = {lens: sum(report.left_out for other, report in lists if other == lens) for lens in read}
    sitting = Sitting(name, squad, reading, synthesis, judgement, read, left_out, agents, flow.run.given_up, preface)
    conclusion = flow.do(Conclude(id=flow.id("report"), sitting=sitting))
    return Ending("done", conclusion.summary, record=conclusion.record)


def _seats(
    flow: Flow, site: Site, context: Mapping[str, Any], reading: Reading
) -> list[tuple[str, Portion, Ask[Inspection]]]:
    assert flow.spec.assignment
    return [
        (
            lens,
            portion,
            Ask[Inspection](
                id=flow.id(lens, "inspect", number),
                kind="inspect",
                title=lens if len(portions) == 1 else f"{lens} {number}/{len(portions)}",
                role=ROLE,
                model=flow.model(ROLE),
                template="inspect",
                context={**context, "name": lens, "lens": flow.spec.assignment.lenses[lens], "portion": portion},
                site=site,
                returns=Inspection,
                masked=True,
            ),
        )
        for lens, portions in reading.portions.items()
        for number, portion in enumerate(portions, 1)
    ]


def _judge(flow: Flow, site: Site, context: Mapping[str, Any], squad: Squad, synthesis: Synthesis) -> Ask[Judgement]:
    def objection(judgement: Judgement) -> str | None:
        if unknown := sorted(judgement.ids() - {fault.id for fault in synthesis.findings}):
            return f"There is no finding {some(unknown)}. Use the ids in the brief, such as F1."
        if both := sorted({ruling.id for ruling in judgement.refuted} & set().union(*judgement.duplicates)):
            return f"{some(both)} cannot be both refuted and a duplicate. A duplicate is still true."
        fields = ("title", *squad.deliverable.fields) if squad.deliverable else ()
        for number, entry in enumerate(judgement.texts, 1):
            if lacking := [field for field in fields if not entry.get(field, "").strip()]:
                return f"Entry {number} lacks {some(lacking)}."
        return None

    return Ask[Judgement](
        id=flow.id("judge", 1),
        kind="judge",
        title="The judge",
        role=ROLE,
        model=flow.model("judge"),
        template="judge",
        context={**context, "synthesis": synthesis},
        site=site,
        returns=Judgement,
        masked=True,
        objection=objection,
    )
