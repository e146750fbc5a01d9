"""Choose one specialist for a request, or a squad where two independent signals call for it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from msgspec import Struct

from podium.model.events import Ending
from podium.model.squad import Squad
from podium.model.text import line, some
from podium.workflows.actions import Ask, Site, TakeStock
from podium.workflows.flow import Flow
from podium.workflows.reports import Report
from podium.workflows.squad import ROLE, convene

SIGNALS_FOR_A_SQUAD = 2
GENERALIST = "code-reviewer"
_WORD = re.compile(r"[\u2e80-\u9fff]|\w+")  # in Chinese and Japanese, no space marks where a word ends


class Signal(Struct, frozen=True):
    squad: str
    signal: str
    words: str


class Triage(Report, frozen=True):
    specialist: str = GENERALIST
    signals: tuple[Signal, ...] = ()


class Choice(NamedTuple):
    name: str
    squad: Squad
    why: str


def route(flow: Flow) -> Ending:
    assignment = flow.spec.assignment
    assert assignment
    snapshot = flow.do(TakeStock(id=flow.id("base"))).snapshot
    flow.board.enter("routing")
    flow.say("Podium route: reading the request...", *flow.spec.notices)
    ask = Ask[Triage](
        id=flow.id("route", 1),
        kind="route",
        title="The router",
        role=ROLE,
        model=flow.model("router"),
        template="route",
        context={"assignment": assignment},
        site=Site(directory=flow.spec.root, checks=(), base=snapshot, last=snapshot),
        returns=Triage,
        objection=lambda triage: (
            None
            if triage.specialist in assignment.lenses
            else f"There is no specialist {line(triage.specialist, 40)!r}. Name one from the brief."
        ),
    )
    choice = choose(flow.do(ask), flow.spec.task, assignment.squads)
    return convene(flow, choice.name, choice.squad, choice.why, {ask.id: "router"})


def choose(triage: Triage, request: str, squads: Mapping[str, Squad]) -> Choice:
    text = _spaced(request)
    known = [s for s in triage.signals if s.squad in squads and s.signal in squads[s.squad].signals]
    shown = [s for s in known if _spaced(s.words).strip() and _spaced(s.words) in text]
    fired = {name: _independent([s for s in shown if s.squad == name], text) for name in (s.squad for s in shown)}
    best = max(fired, key=lambda name: len(fired[name]), default=None)
    dropped = [s for s in triage.signals if s not in shown]
    aside = f" Not counted, being unknown or not in your words: {_listed(dropped)}." if dropped else ""
    if best and len(fired[best]) >= SIGNALS_FOR_A_SQUAD:
        why = f"Routed to the squad {best}, since {len(fired[best])} of its signals fired: {_listed(fired[best])}."
        return Choice(best, squads[best], why + aside)
    lacking = f"`/squad {best}` has only {_listed(fired[best])}" if best else "the request has none"
    why = f"Routed to one specialist, {triage.specialist}: {line(triage.summary).rstrip('.')}."
    rule = f" A squad needs {SIGNALS_FOR_A_SQUAD} independent signals, and {lacking}."
    return Choice(triage.specialist, Squad((triage.specialist,)), why + rule + aside)


def _independent(signals: Sequence[Signal], text: str) -> list[Signal]:
    """Those of different kinds that rest on different words. Short quotes go first, as they leave room for more."""
    kept: dict[str, tuple[Signal, range]] = {}
    for signal in sorted(signals, key=lambda signal: len(signal.words)):
        start = text.index(_spaced(signal.words))
        span = range(start, start + len(_spaced(signal.words)) - 1)
        if not any(span.start < other.stop and other.start < span.stop for _, other in kept.values()):
            kept.setdefault(signal.signal, (signal, span))
    return [signal for signal, _ in sorted(kept.values(), key=lambda pair: pair[1].start)]


def _spaced(text: str) -> str:
    """Its words with a space on each side, so that case, punctuation and parts of words count for nothing."""
    return f" {' '.join(_WORD.findall(text.casefold()))} "


def _listed(signals: Iterable[Signal]) -> str:
    return some([f'{line(s.signal, 40)} ("{line(s.words, 80)}")' for s in signals])
