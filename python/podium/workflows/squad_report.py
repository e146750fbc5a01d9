"""A squad's whole report, as Markdown."""

from collections import Counter
from collections.abc import Iterator, Sequence

from podium.findings import page
from podium.model.markdown import code, plain, prose
from podium.model.text import count, line
from podium.workflows import costs
from podium.workflows.squad_actions import Sitting
from podium.workflows.squad_outcome import Outcome, field_label

PATHS_LISTED = 200


def report(outcome: Outcome) -> str:
    sitting, run = outcome.sitting, outcome.run
    assert run.spec.assignment
    goal = run.spec.assignment.target.goal
    blocks = [
        f"# {outcome.headline}",
        plain(outcome.scope),
        f"Goal: {plain(line(goal, 1000))}" if goal else "",
        plain(sitting.preface),
        f"**{outcome.decision}**" if outcome.decision else "",
        *(plain(who + words) for who, words in outcome.opinions),
        *_deliverable(sitting),
        *page.sections(sitting.synthesis),
        *_coverage(outcome),
        *costs.section(costs.by_agent(run, sitting.agents), run.events[-1].at - run.began),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _deliverable(sitting: Sitting) -> Iterator[str]:
    if not (wanted := sitting.squad.deliverable):
        return
    yield f"## {plain(wanted.title)}"
    entries = sitting.judgement.texts if sitting.judgement else ()
    for number, entry in enumerate(entries, 1):
        yield f"### {number}. {plain(entry['title'])}"
        yield from (f"**{field_label(name)}:** {prose(entry[name])}" for name in wanted.fields)
    if not entries:
        yield "The judge gave none. The specialists' own notes are below."


def _coverage(outcome: Outcome) -> Iterator[str]:
    sitting = outcome.sitting
    yield "## Who read what"
    lines = []
    for lens, portions in sitting.read.items():
        files = {path for portion in portions for path, _, _ in portion.pieces}
        verb = "was given" if len(portions) == len(sitting.reading.portions[lens]) else "reported on"
        if portions or verb == "was given":
            lines.append(f"- {lens} {verb} {len(files)} of {count(sitting.reading.size, 'file')}.")
        for one in sitting.synthesis.remarks:
            said = (one.summary, *one.notes) if sitting.judgement else one.notes
            lines += [f"  - {plain(text)}" for text in said if one.agent == lens]
    lines += [f"- **{sitting.agents[step]} failed.** {plain(why)}" for step, why in sitting.failures.items()]
    yield "\n".join(lines)
    yield outcome.omission
    for reason, paths in outcome.unread.items():
        yield f"Not read ({reason}): {_paths(paths)}"
    if outcome.drift:
        yield f"Changed while the squad was reading: {_paths(outcome.drift)}"


def _paths(paths: Sequence[str]) -> str:
    if len(paths) <= PATHS_LISTED:
        return ", ".join(map(code, paths))
    folders = Counter("/".join(path.split("/")[:-1][:2]) or "." for path in paths)
    largest = ", ".join(f"{code(name + '/')} ({size:,})" for name, size in folders.most_common(PATHS_LISTED // 4))
    return f"{len(paths):,} files, most of them in {largest}. `unread.txt`, beside this report, names each."
