"""A squad's record, of a whole sitting or of one that was cut short."""

from collections.abc import Iterator, Mapping, Sequence

from podium.model.faults import Synthesis
from podium.model.record import Alert, Chapter, Passage, Record
from podium.model.run import Run
from podium.model.text import count, some
from podium.model.work import Finding
from podium.workflows.actions import Ask
from podium.workflows.squad_actions import Inspection, Sitting
from podium.workflows.squad_outcome import Outcome, field_label


def record_of(outcome: Outcome) -> Record:
    sitting = outcome.sitting
    lead = [outcome.decision, sitting.preface, outcome.scope]
    notes = [f"{sitting.agents[step]} failed. {why}" for step, why in sitting.failures.items()]
    notes += [outcome.omission] if outcome.omission else []
    notes += [f"Not read ({reason}): {some(paths, 20)}" for reason, paths in outcome.unread.items()]
    notes += [f"Changed while the squad was reading: {some(outcome.drift, 20)}"] if outcome.drift else []
    failed = some([sitting.agents[step] for step in sitting.failures], 10)
    return Record(
        alerts=(Alert(outcome.shortfall, f"No report came from: {failed}.", is_failure=True),)
        if outcome.shortfall
        else (),
        lead=(*filter(None, lead), *(who + words for who, words in outcome.opinions)),
        synthesis=sitting.synthesis,
        chapters=tuple(_deliverable(sitting)),
        notes=tuple(notes),
        agents=dict(sitting.agents),
    )


def _deliverable(sitting: Sitting) -> Iterator[Chapter]:
    if (wanted := sitting.squad.deliverable) and sitting.judgement:
        for number, entry in enumerate(sitting.judgement.texts, 1):
            passages = tuple(Passage(field_label(name), entry[name]) for name in wanted.fields)
            yield Chapter(f"{wanted.title}, {number}: {entry['title']}", passages)


def unjoined(run: Run, asks: Sequence[Ask[Inspection]], agents: Mapping[str, str]) -> Record:
    """Quotes and details are left out, since only the fan-in masks the secrets that the quoted files hold."""
    reports = {ask.title: report for ask in asks if (report := run.result(ask.id, Inspection))}
    chapters = [
        Chapter(name, (Passage("", report.summary), *(Passage(f.severity, _claim(f)) for f in report.findings)))
        for name, report in reports.items()
    ]
    lead = f"{len(chapters)} of {count(len(asks), 'specialist')} reported. Nothing below is confirmed or judged."
    return Record(lead=(lead,), chapters=tuple(chapters), agents=dict(agents))


def _claim(finding: Finding) -> str:
    return f"{finding.title} ({finding.place})" if finding.place else finding.title


def unjudged(synthesis: Synthesis, agents: Mapping[str, str]) -> Record:
    return Record(lead=("The judge has not ruled on these findings.",), synthesis=synthesis, agents=dict(agents))
