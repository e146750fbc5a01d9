"""What a headless run settled without the user, for its closing page and its report."""

from msgspec.structs import replace

from podium.model.events import Ending, Unasked
from podium.model.record import Record
from podium.model.run import Run
from podium.model.text import section

SHOWN = 20
_TOPICS = {
    "question": ("Questions that took their defaults:", "Took its default"),
    "permission": ("Calls that were refused for want of permission:", "Permission refused"),
    "file": ("Files that agents left outside git on a worker, and that no check relied on:", "Left outside git"),
}


def with_unasked(ending: Ending, run: Run) -> Ending:
    unasked = dict.fromkeys((event.topic, event.text) for event in run.events if isinstance(event, Unasked))
    if not unasked:
        return ending
    sections = [
        section(heading, (text for kind, text in unasked if kind == topic), limit=SHOWN)
        for topic, (heading, _) in _TOPICS.items()
    ]
    record = ending.record or Record()
    return replace(
        ending,
        summary="\n\n".join([ending.summary, *("\n".join(lines) for lines in sections if lines)]),
        record=replace(record, notes=(*record.notes, *(f"{_TOPICS[topic][1]}: {text}" for topic, text in unasked))),
    )
