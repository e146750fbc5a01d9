"""A run as Markdown: for a build, a receipt to paste into a pull request."""

import os
from collections.abc import Iterable, Iterator, Sequence

from podium.engine.live import Live
from podium.findings import page
from podium.model.markdown import code, plain, prose
from podium.model.places import REPORT_FILE
from podium.model.record import Attacked, Item, Names, Work
from podium.model.text import count, duration
from podium.views import privacy, wording
from podium.views.view import View, view_of
from podium.workflows import costs

NAMES_SHOWN = 20


def markdown(live: Live, output: os.stat_result | None = None) -> str:
    """A squad that has finished has written its own."""
    written = live.folder / REPORT_FILE
    if live.status == "done" and written.exists():
        return privacy.cleaned(written.read_text(encoding="utf-8").rstrip(), live)
    return "\n\n".join(filter(None, _blocks(view_of(live, output))))


def _blocks(view: View) -> Iterator[str]:
    yield f"# {wording.verdict(view)}: {plain(wording.title(view))}"
    yield from (f"> {plain(alert.text)}" for alert in view.alerts)
    facts = [f"Podium {code('/' + view.command)}, run {view.run}", duration(view.seconds)]
    facts += [f"{code(view.branch)} at {code(view.commit[:12])}"] if view.branch and view.commit else []
    yield " · ".join([*facts, *wording.tallies(view)])
    yield plain(view.reason or "")
    yield wording.PARTIAL if view.is_partial else ""
    yield from map(plain, view.lead)
    yield f"Take the work with {code(view.next_step)}." if view.next_step else ""
    yield from _listed(f"## {wording.TOLD}", map(plain, view.told))
    if view.work:
        yield from _work(view.work, "## {}")
    yield from _listed("## Attacks", map(_attack, view.attacks))
    for chapter in view.chapters:
        yield f"## {plain(chapter.title)}"
        for passage in chapter.passages:
            yield (f"**{plain(passage.label)}:** " if passage.label else "") + prose(passage.text)
    yield from _listed("## Todos" if view.workflow == "team" else "## Tickets", map(_ticket, view.tickets))
    for ticket in view.tickets:
        if ticket.work:
            yield f"### {plain(ticket.id)}: {plain(ticket.title)}"
            yield from _work(ticket.work, "**{}**")
    yield from page.sections(wording.synthesis(view))
    yield from _listed("## Notes", map(plain, view.notes))
    yield from costs.section(view.costs, view.seconds)


def _listed(heading: str, items: Iterable[str]) -> Iterator[str]:
    if lines := [f"- {item}" for item in items]:
        yield from (heading, "\n".join(lines))


def _work(work: Work, heading: str) -> Iterator[str]:
    criteria = (
        f"**{one.standing}:** {plain(one.text)}" + (f"\n  - {plain(one.evidence)}" if one.evidence else "")
        for one in work.criteria
    )
    yield from _listed(heading.format("Criteria"), criteria)
    yield from _listed(heading.format("Evidence"), _evidence(work))
    wrong, old = (
        heading.format(wording.stale(work, name)) for name in ("Still wrong", "Failing before the change too")
    )
    yield from _listed(wrong, (f"{code(p.id)}: {plain(p.detail)}" for p in work.problems))
    yield from _listed(old, filter(None, [_names(work.old_failures)]))
    weakenings = (
        f"{code(one.id)}: {plain(one.detail)}\n  - "
        + (f"**Accepted:** {plain(one.waiver)}" if one.waiver else "**Not accepted**")
        for one in work.weakenings
    )
    yield from _listed(heading.format(wording.stale(work, "Weakenings")), weakenings)
    yield from _listed(heading.format("Overrides"), work.overrides)
    yield from _listed(heading.format("Worth knowing"), map(plain, work.notes))


def _evidence(work: Work) -> Iterator[str]:
    yield f"Tree {code(work.tree)}, after {count(work.iterations, 'iteration')}"
    for check in work.checks:
        word, detail = wording.check(work, check)
        yield f"**{word}:** {code(check.command)} ({plain(detail)})"
    for label, names in (
        (wording.stale(work, "New tests"), work.new_tests),
        (wording.stale(work, "Fixed tests"), work.fixed_tests),
        ("Files", Names(work.files)),
    ):
        if names:
            yield f"{label}: {_names(names)}"
    if work.review:
        yield f"Review: {plain(work.review)}"


def _names(names: Names) -> str:
    shown = names.names[:NAMES_SHOWN]
    return _codes(shown) + (f" and {len(names) - len(shown):,} more" if len(names) > len(shown) else "")


def _codes(names: Sequence[str]) -> str:
    return ", ".join(map(code, names))


def _attack(attack: Attacked) -> str:
    claim = f"**{attack.standing}:** {attack.id} {plain(attack.finding.title)}"
    why = plain(attack.reason) or code(attack.test)
    return f"{claim} ({attack.finding.severity}, round {attack.round}, {plain(attack.attacker)}): {why}"


def _ticket(ticket: Item) -> str:
    facts = [code((ticket.commit or "")[:8]), f"after {_codes(ticket.depends_on)}" if ticket.depends_on else ""]
    said = "; ".join(filter(None, facts))
    entry = f"**{ticket.status}:** {code(ticket.id)} {plain(ticket.title)}" + (f" ({said})" if said else "")
    return entry + (f"\n  - {plain(ticket.obstacle)}" if ticket.obstacle else "")
