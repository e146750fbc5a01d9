"""A squad's whole report, as Markdown."""

from collections import Counter
from collections.abc import Iterator, Sequence

from podium.findings import page
from podium.model.events import Tokens
from podium.model.markdown import code, plain, prose
from podium.model.text import count, duration, line
from podium.workflows.squad_actions import Sitting
from podium.workflows.squad_outcome import Outcome, field_label

PATHS_LISTED = 200


def report(outcome: Outcome) -> str:
    sitting = outcome.sitting
    assert outcome.run.spec.assignment
    goal = outcome.run.spec.assignment.target.goal
    blocks = [
        f"# {outcome.headline}",
        f"Scope: {plain(sitting.reading.label)}, {count(sitting.reading.size, 'file')}.",
        f"Goal: {plain(line(goal, 1000))}" if goal else "",
        plain(sitting.preface),
        f"**{outcome.decision.words}**" if outcome.decision else "",
        *(plain(who + words) for who, words in outcome.opinions),
        *_deliverable(sitting),
        *page.sections(sitting.synthesis),
        *_coverage(outcome),
        *_cost(outcome),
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
        lines.append(f"- {lens} was given {len(files)} of {count(sitting.reading.size, 'file')}.")
        for one in sitting.synthesis.remarks:
            said = (one.summary, *one.notes) if sitting.judgement else one.notes
            lines += [f"  - {plain(text)}" for text in said if one.agent == lens]
    lines += [f"- **{sitting.agents[step]} failed.** {plain(why)}" for step, why in sitting.failures.items()]
    yield "\n".join(lines)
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


def _cost(outcome: Outcome) -> Iterator[str]:
    def row(name: str, models: str, tokens: Tokens | None, time: str) -> str:
        parts = (tokens.input, tokens.cache_write, tokens.cache_read, tokens.output) if tokens else ()
        cells = [f"{number:,}" for number in parts] or ["not recorded", "", "", ""]
        return f"| {' | '.join([name, models, *cells, time])} |"

    run, agents = outcome.run, outcome.sitting.agents
    rows = ["| agent | model | input | cache write | cache read | output | time |", "|---|---|--:|--:|--:|--:|--:|"]
    for step, name in agents.items():
        models = sorted({model for one in run.spent.get(step, {}).values() for model in one.tokens})
        result = run.results.get(step)
        time = duration(result.event.at - result.began) if result and result.began < result.event.at else ""
        rows.append(row(name, plain(", ".join(models)), outcome.tokens(step), time))
    counted = list(filter(None, map(outcome.tokens, agents)))
    rows.append(
        row("**all**", "", sum(counted, Tokens()) if counted else None, duration(run.events[-1].at - run.began))
    )
    yield "## Cost"
    if counted:
        yield from ("\n".join(rows), "Tokens are from the client's records. The lead's are not among them.")
    else:
        yield "Not recorded: Podium counts tokens in its hooks, and those did not run."
