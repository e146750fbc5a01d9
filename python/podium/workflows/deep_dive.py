"""Map a project from several sides at once, for later builds to start from."""

from podium.model.events import Ending
from podium.model.record import Chapter, Passage, Record
from podium.model.text import inert, line
from podium.workflows.actions import Ask, Site, TakeStock, WriteDeepDive
from podium.workflows.flow import Flow
from podium.workflows.reports import Exploration


def deep_dive(flow: Flow) -> Ending:
    angles: dict[str, str] = flow.spec.options["angles"]
    survey = flow.do(TakeStock(id=flow.id("base")))
    site = Site(directory=flow.spec.root, checks=flow.spec.checks, base=survey.snapshot, last=survey.snapshot)
    flow.say(f"Podium deep dive: Riko explores {', '.join(angles)} side by side...", *flow.spec.notices)
    asks = [
        Ask[Exploration](
            id=flow.id("explore", number),
            kind="explore",
            title=f"Riko explores {name}",
            role="riko",
            model=flow.model("riko"),
            template="deep_dive",
            context={"digest": survey.digest, "angle": angle},
            site=site,
            returns=Exploration,
        )
        for number, (name, angle) in enumerate(angles.items(), 1)
    ]
    flow.board.so_far = lambda: (None, _record(flow, dict(zip(angles, asks, strict=True))))
    found = dict(zip(angles, flow.all(*asks), strict=True))
    body = "\n\n".join(f"## {name.capitalize()}\n\n{_body(report)}" for name, report in found.items())
    path = flow.do(WriteDeepDive(id=flow.id("write"), of=site.base, body=body))
    lines = [
        f"Deep dive complete: {path}",
        *(f"- {name.capitalize()}: {line(report.summary, 240)}" for name, report in found.items()),
        "Start from it with /team-orchestrate --use-deep-dive <task>.",
    ]
    return Ending("done", "\n".join(lines), None, *flow.board.so_far())


def _record(flow: Flow, asks: dict[str, Ask[Exploration]]) -> Record:
    results = flow.run.results
    chapters = (
        Chapter(name.capitalize(), (Passage("", _body(results[ask.id].decoded)),))
        for name, ask in asks.items()
        if ask.id in results
    )
    return Record(chapters=tuple(chapters), agents={ask.id: f"Riko on {name}" for name, ask in asks.items()})


def _body(report: Exploration) -> str:
    conventions = (report.conventions,) if isinstance(report.conventions, str) else report.conventions
    items = [f"- `{file.path}`: {file.why}" for file in report.files] + [f"- {text}" for text in conventions]
    return inert("\n\n".join([report.summary, "\n".join(items)]).strip())
