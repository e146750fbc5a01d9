"""A run: its events, and the state that they add up to."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

from msgspec import Struct
from msgspec.json import decode

from podium.model import events as e


class Attempt(Struct):
    """A step that has started and has no result yet."""

    at: float
    heard: int
    locked: bool = False
    agent: str | None = None
    rejections: int = 0


class Result(Struct):
    event: e.Reported
    began: float
    heard: int
    """How many of the user's notes there were when the work began."""
    decoded: Any = None


class Run:
    def __init__(self, id: str, events: Sequence[e.AnyEvent]) -> None:
        first = events[0]
        assert isinstance(first, e.Started)
        self.id, self.spec, self.began = id, first.spec, first.at
        self.mode, self.mode_reason = first.spec.mode, first.spec.mode_reason
        self.events: list[e.AnyEvent] = []
        self.owner: e.Owner | None = None
        self.terms = e.Terms()
        self.delay: e.Delayed | None = None
        self.announced: dict[str, int] = {}
        """How many of the user's notes there were when each step was handed to the lead."""
        self.attempts: dict[str, Attempt] = {}
        self.results: dict[str, Result] = {}
        self.overrides: dict[str, e.Overridden] = {}
        self.last_loss: dict[str, str] = {}
        self.losses: Counter[str] = Counter()
        self.given_up: dict[str, str] = {}
        self.agents: dict[str, e.Launched] = {}
        """Those that are still open in the host."""
        self.launches: dict[str, e.Launched] = {}
        """The latest agent of each step, for as long as the host can still reach it."""
        self.origins: dict[str, str] = {}
        """Each agent's first step, by which the host goes on knowing it."""
        self.spent: dict[str, dict[str, e.Spent]] = {}
        """By step and agent. A step that was started again has had several."""
        self.notes: list[str] = []
        self.unavailable: set[str] = set()
        self.nudges = 0
        self.interjected = False
        self.paused: str | None = None
        self.ending: e.Ending | None = None
        self.ended: float | None = None
        """The last event can be later: agents are closed, and their tokens counted, after the end."""
        for event in events:
            self.apply(event)

    def apply(self, event: e.AnyEvent) -> None:
        self.events.append(event)
        if isinstance(event, e.Began | e.Reported | e.Overridden | e.Moved | e.Told | e.Resumed):
            self.nudges, self.interjected = 0, False
        match event:
            case e.Owned(owner):
                if self.owner and self.owner.pid != owner.pid:
                    self.agents.clear()
                    self.launches.clear()
                self.owner = owner
            case e.Granted(terms):
                self.terms, self.delay = terms, None
            case e.Delayed():
                self.delay = event
            case e.Announced(steps):
                self.announced |= dict.fromkeys(steps, len(self.notes))
            case e.Began(step, locked):
                self.attempts[step] = Attempt(event.at, len(self.notes), locked)
            case e.Launched(step, agent, teammate):
                self.launches[step] = event
                self.origins.setdefault(agent, step)
                if step in self.attempts:
                    self.attempts[step].agent = agent
                # A fast agent can finish before the host says that it has begun.
                if teammate or step in self.attempts:
                    self.agents[agent] = event
            case e.Closed(agent):
                self.agents.pop(agent, None)
            case e.Reported(step):
                attempt = self._finish(step, gone=True) or Attempt(event.at, self.announced.get(step, len(self.notes)))
                self.results[step] = Result(event, attempt.at, attempt.heard)
            case e.Spent(step, agent):
                self.spent.setdefault(step, {})[agent] = event
            case e.Rejected(step):
                self.attempts[step].rejections += 1
            case e.Lost(step, reason, counts, gone):
                self._finish(step, gone)
                self.announced.pop(step, None)
                self.last_loss[step] = reason
                self.losses[step] += counts
            case e.GaveUp(step, reason):
                self.given_up[step] = reason
            case e.Overridden(step):
                self._finish(step, gone=False)
                self.overrides[step] = event
            case e.Told(text):
                self.notes.append(text)
            case e.FellBack(reason):
                self.mode, self.mode_reason = "sequential", reason
            case e.Unavailable(model):
                self.unavailable.add(model)
            case e.Nudged():
                self.nudges += 1
            case e.Interjected():
                self.interjected = True
            case e.Paused(reason):
                self.paused = reason
            case e.Resumed():
                self.paused = None
                self.losses.clear()
            case e.Ended(ending):
                self.ending, self.ended, self.paused = ending, event.at, None
                self.attempts.clear()

    def _finish(self, step: str, gone: bool) -> Attempt | None:
        attempt = self.attempts.pop(step, None)
        launched = self.agents.get(attempt.agent or "") if attempt else None
        if gone and launched and not launched.teammate:
            del self.agents[launched.agent]
        return attempt

    @property
    def tokens(self) -> e.Tokens:
        """Of all the agents that have stopped so far."""
        agents = (spent for by_agent in self.spent.values() for spent in by_agent.values())
        return sum((tokens for spent in agents for tokens in spent.tokens.values()), e.Tokens())

    @property
    def dollars(self) -> float | None:
        """Of the headless agents, if there have been any."""
        known = [one.dollars for step in self.spent.values() for one in step.values() if one.dollars is not None]
        return sum(known) if known else None

    @property
    def is_leadless(self) -> bool:
        return bool(self.owner and self.owner.lock)

    def result[T](self, step: str, kind: type[T]) -> T | None:
        found = self.results.get(step)
        return decode(found.event.value, type=kind) if found else None

    def origin_of(self, step: str) -> str:
        attempt = self.attempts.get(step)
        return self.origins.get(attempt.agent or "", step) if attempt else step

    def spent_agents(self, retained: Collection[str] = ()) -> list[e.Launched]:
        """Agents that are open with no work to do: idle teammates, and those whose step has moved on."""
        busy = {attempt.agent for attempt in self.attempts.values()}
        return [
            launched for agent, launched in self.agents.items() if agent not in busy and launched.step not in retained
        ]


def run_of(step: str) -> str:
    """Step ids are `RUN.[TICKET.]KIND.ITERATION`."""
    return step.partition(".")[0]


def kind_of(step: str) -> str:
    return step.split(".")[-2]
