"""A squad's report, and the few lines of it that the lead is given."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from podium.findings import page
from podium.findings.lists import Fault, Synthesis
from podium.model.events import Tokens
from podium.model.markdown import code, plain, prose
from podium.model.run import Run
from podium.model.text import count, duration, line, some
from podium.workflows.squad_actions import Sitting

FINDINGS_SHOWN = 8
BLOCKERS_SHOWN = 15
ENTRIES_SHOWN = 8
ROOM_FOR_ENTRIES = 2400
PATHS_LISTED = 200
OVER_BUDGET = "over the budget"


@dataclass(frozen=True)
class Outcome:
    run: Run
    sitting: Sitting
    """With the judge's rulings applied."""
    unread: Mapping[str, Sequence[str]]
    """The paths that no specialist has reported on, by the reason."""
    drift: Sequence[str]
    """The paths that changed while the squad was at work."""

    @property
    def headline(self) -> str:
        return f"{self.sitting.name}: {page.tally(self.sitting.synthesis)}"

    @property
    def decision(self) -> str | None:
        sitting = self.sitting
        if not sitting.squad.decides:
            return None
        faults = sitting.synthesis.findings
        if against := [fault.id for fault in faults if fault.blocker or fault.severity == "critical"]:
            return f"NO-GO, because of {some(against, FINDINGS_SHOWN)}."
        if sitting.failures or OVER_BUDGET in self.unread or self.drift:
            return "NO-GO for now: no blocker was found, but the review is incomplete."
        high = [fault.id for fault in faults if fault.severity == "high"]
        weigh = f" Weigh {some(high)} first." if high else ""
        return f"GO, as far as reading can show.{weigh} The squad ran no tests: `podium check` does."

    @property
    def opinions(self) -> list[tuple[str, str]]:
        judgement = self.sitting.judgement
        remarks = self.sitting.synthesis.remarks
        return [("", judgement.summary)] if judgement else [(f"{one.agent}: ", one.summary) for one in remarks]

    def tokens(self, step: str) -> Tokens | None:
        spent = [tokens for one in self.run.spent.get(step, {}).values() for tokens in one.tokens.values()]
        return sum(spent, Tokens()) if spent else None


def summary(outcome: Outcome, path: str) -> str:
    sitting = outcome.sitting
    lines = [sitting.preface, f"Podium {outcome.headline} in {sitting.reading.label}.", outcome.decision]
    room = 600 if len(outcome.opinions) == 1 else 200
    lines += [who + line(words, room) for who, words in outcome.opinions[:FINDINGS_SHOWN]]
    if (wanted := sitting.squad.deliverable) and sitting.judgement and (entries := sitting.judgement.entries):
        lines.append(f"{wanted.title}:")
        for number, entry in enumerate(entries[:ENTRIES_SHOWN], 1):
            lines.append(f"{number}. {line(entry['title'], 120)}")
            room = ROOM_FOR_ENTRIES // min(len(entries), ENTRIES_SHOWN)
            lines += [f"   {_label(name)}: {line(entry[name], room)}" for name in list(wanted.fields)[:1]]
        lines.append(_more(len(entries) - ENTRIES_SHOWN))
    elif wanted:
        lines.append(f"{wanted.title}: the judge gave none, so the report has the specialists' own notes.")
    lines += _findings(sitting.synthesis)
    if sitting.synthesis.refuted:
        lines.append(f"The judge refuted {count(len(sitting.synthesis.refuted), 'finding')}.")
    if sitting.failures:
        lines.append(f"Failed, with no report: {some([sitting.agents[step] for step in sitting.failures], 10)}.")
    for reason, paths in outcome.unread.items():
        way_on = " Name a path, or raise --parts." if reason == OVER_BUDGET else ""
        lines.append(f"Not read ({reason}): {some(paths, 3)}.{way_on}")
    if outcome.drift:
        lines.append(f"Changed while the squad was reading: {some(outcome.drift)}.")
    counted = [tokens.total for step in sitting.agents if (tokens := outcome.tokens(step))]
    cost = f"{sum(counted):,} tokens for {count(len(counted), 'agent')}" if counted else "not recorded"
    return "\n".join(filter(None, [*lines, f"Cost: {cost}.", f"Report: {path}"]))


def _findings(synthesis: Synthesis) -> Iterator[str]:
    disputed = {contradiction.finding for contradiction in synthesis.contradictions}
    blockers = [fault for fault in synthesis.findings if fault.blocker]
    others = synthesis.findings[len(blockers) :]
    for title, faults, room in (
        ("Blockers, in the order to fix them:", blockers, BLOCKERS_SHOWN),
        ("Other findings:" if blockers else "Findings:", others, max(FINDINGS_SHOWN - len(blockers), 3)),
    ):
        if faults:
            yield title
            yield from (_item(fault, fault.id in disputed and not fault.ruling) for fault in faults[:room])
            yield _more(len(faults) - room)


def _item(fault: Fault, disputed: bool) -> str:
    marks = [fault.severity, "unconfirmed" if fault.confirmed is False else "", "disputed" if disputed else ""]
    place = f" ({line(fault.sources[0].place, 80)})" if fault.file else ""
    return f"- {fault.label} [{', '.join(filter(None, marks))}] {line(fault.title, 140)}{place}"


def _more(number: int) -> str:
    return f"and {number} more in the report" if number > 0 else ""


def _label(field: str) -> str:
    return field.replace("-", " ").capitalize()


def report(outcome: Outcome) -> str:
    sitting = outcome.sitting
    assert outcome.run.spec.assignment
    goal = outcome.run.spec.assignment.target.goal
    blocks = [
        f"# {outcome.headline}",
        f"Scope: {plain(sitting.reading.label)}, {count(sitting.reading.size, 'file')}.",
        f"Goal: {plain(line(goal, 1000))}" if goal else "",
        plain(sitting.preface),
        f"**{outcome.decision}**" if outcome.decision else "",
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
    entries = sitting.judgement.entries if sitting.judgement else ()
    for number, entry in enumerate(entries, 1):
        yield f"### {number}. {plain(entry['title'])}"
        yield from (f"**{_label(name)}:** {prose(entry[name])}" for name in wanted.fields)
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
