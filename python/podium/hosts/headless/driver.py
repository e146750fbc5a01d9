"""Take a run to its end or its next pause: hand the steps that are due to an executor, and file what comes back."""

import queue
import threading
import time
from collections.abc import Callable, Sequence
from concurrent import futures
from contextlib import ExitStack, suppress
from typing import Any

from msgspec import Struct

from podium.engine.intake import InvalidReport
from podium.engine.live import Live, opened
from podium.engine.offer import lines_of, offer, unheard
from podium.git.repo import Repo
from podium.hosts.claude import agent_hooks
from podium.hosts.headless import budget, casting, jobs, outage
from podium.hosts.headless.jobs import Failure, Outcome
from podium.model import events as e
from podium.model.errors import UserError, explained
from podium.model.locks import locked
from podium.model.text import clock, line
from podium.workflows.actions import Ask, Step

TICK_SECONDS = 0.25
LONGEST_SLEEP_SECONDS = 10
Show = Callable[[Live, Sequence[str]], object]
"""Is given the run after each change, with the lines that the user has not had."""


class _Flight(Struct, frozen=True):
    step: Step[Any]
    future: futures.Future[Outcome]
    began: float
    stop: threading.Event
    held: ExitStack


class Driver:
    def __init__(self, repo: Repo, id: str, owner: e.Owner, executor: futures.Executor, width: int, show: Show) -> None:
        self.repo, self.id, self.owner, self.executor, self.width, self.show = repo, id, owner, executor, width, show
        self.flights: dict[str, _Flight] = {}
        self.inbox: queue.SimpleQueue[jobs.Note] = queue.SimpleQueue()
        self.bell = threading.Event()
        self.corrections: dict[str, str] = {}
        self.outage = outage.Outage()
        self.lines: list[str] = []
        self.warned: set[str] = set()

    def drive(self, terms: e.Terms) -> Live:
        """Whatever stops it, every job is stopped and filed first."""
        try:
            self.lines.append(f"Run {self.id}. {budget.in_words(terms)}")
            while True:
                self.bell.clear()
                with opened(self.repo, self.id) as live:
                    self._take_in(live)
                    self._move_on(live)
                self.show(live, self.lines)
                self.lines = []
                if not self.flights and not self._is_on(live):
                    break
                self._sleep(live)
        except KeyboardInterrupt:
            pass
        finally:
            live = self._wind_down()
        return live

    def _is_on(self, live: Live) -> bool:
        return live.status == "running" and live.run.owner == self.owner

    def _sleep(self, live: Live) -> None:
        """Until a job has something to say, another process has changed the run, or a time has come."""
        now = time.time()
        times = (self.outage.until, live.run.terms.deadline or 0, now + LONGEST_SLEEP_SECONDS)
        alarm = min(moment for moment in times if moment > now - TICK_SECONDS)
        while not self.bell.wait(TICK_SECONDS):
            if time.time() >= alarm or live.journal.length(self.id) > len(live.run.events):
                return

    def _wind_down(self) -> Live:
        for flight in self.flights.values():
            flight.stop.set()
        if self.flights:
            with suppress(OSError):  # the terminal may be gone
                self.show(Live(self.repo, self.id), ["Stopping the steps that are under way..."])
        futures.wait([flight.future for flight in self.flights.values()])
        with opened(self.repo, self.id) as live:
            self._take_in(live)
            if live.run.owner == self.owner:
                live.abandon_steps("it was stopped")
                if live.status == "running":
                    live.pause("It was interrupted. Everything is kept.")
        self.show(live, self.lines)
        return live

    def _take_in(self, live: Live) -> None:
        landed = [flight for flight in self.flights.values() if flight.future.done()]
        while not self.inbox.empty():
            self._note(live, note := self.inbox.get())
            if isinstance(note, e.Conversed) and note.step in self.flights:
                self.outage.answered(self.flights[note.step].began)
        for flight in landed:
            with flight.held:
                self._file(live, flight)
            del self.flights[flight.step.id]
        live.advance()

    def _note(self, live: Live, note: jobs.Note) -> None:
        live.append(note)
        if isinstance(note, e.Delayed) and note.until > note.at:
            self.lines.append(f"Waiting until {clock(note.until)}: {note.reason}")

    def _file(self, live: Live, flight: _Flight) -> None:
        id, outcome = flight.step.id, _outcome_of(flight)
        self.lines += [f"Claude Code: {line(text, 500)}" for text in outcome.warnings if text not in self.warned]
        self.warned.update(outcome.warnings)
        if id not in live.run.attempts or live.run.owner != self.owner:
            return
        for call in outcome.denied:
            live.append(e.Unasked("permission", f"{call}, in {id}"))
        for path in outcome.rescued:
            live.append(e.Unasked("file", line(path, 400)))
        if outcome.failure:
            self._fail(live, flight, outcome.failure)
        elif outcome.assessment:
            live.record(id, outcome.assessment)
        else:
            try:
                live.report(id, outcome.message, outcome.denied)
            except InvalidReport as error:
                if id in live.run.attempts:
                    self.corrections[id] = casting.correction(outcome.message, error)

    def _fail(self, live: Live, flight: _Flight, failure: Failure) -> None:
        id = flight.step.id
        if failure.cause == "stop" or (flight.stop.is_set() and failure.cause != "outage"):
            live.lose(id, "it was stopped", counts=False)
        elif failure.cause == "outage":
            live.lose(id, "the model was out of reach", counts=False)
            before = self.outage.until
            if not self.outage.strike(id, flight.began, time.time(), failure.resets_at):
                live.pause(f"The model is still out of reach: {line(failure.reason)}")
            elif self.outage.until > before:
                self._note(live, e.Delayed(self.outage.until, line(failure.reason)))
        elif agent_hooks.replace_model(live, id, failure.reason):
            pass
        elif failure.cause == "machine":
            live.lose(id, "the run was paused", counts=False)
            live.pause(f"Step {id} could not be done. {line(failure.reason, 600)}")
        else:
            live.lose(id, failure.reason)

    def _move_on(self, live: Live) -> None:
        reached = budget.reached(live.run)
        if live.run.owner == self.owner:
            live.take_defaults()
            budget.enforce(live, budget.binding(reached, live.steps()))
        for id, flight in self.flights.items():
            if id not in live.run.attempts or budget.binding(reached, [flight.step]):
                flight.stop.set()
        if live.run.owner == self.owner and (news := unheard(live)):
            self.lines += news.values()
            live.append(e.Announced(tuple(news)))
        if not self._is_on(live):
            return
        due = offer(live)
        steps = [step for step in due.waiting if step.id in self.corrections] + due.steps
        # A step that keeps failing is not the one to find out whether the model is back.
        steps.sort(key=lambda step: self.outage.failures[step.id])
        for step in steps:
            if self._may_start(step):
                self._start(live, step)

    def _may_start(self, step: Step[Any]) -> bool:
        if step.id in self.flights or len(self.flights) >= self.width:
            return False
        agents = [flight.began for flight in self.flights.values() if isinstance(flight.step, Ask)]
        return not isinstance(step, Ask) or self.outage.admits(time.time(), agents)

    def _start(self, live: Live, step: Step[Any]) -> None:
        job = casting.job_of(live, step, correction := self.corrections.pop(step.id, ""))
        self.lines += [] if correction else lines_of(live, step)
        held, stop = ExitStack(), threading.Event()
        if isinstance(step, Ask):
            live.start(step)
        else:
            held.enter_context(locked(live.lock_of(step.id)))
            live.append(e.Began(step.id, locked=True))
        future = self.executor.submit(jobs.perform, job, jobs.Wire(self._send, stop.is_set))
        self.flights[step.id] = _Flight(step, future, time.time(), stop, held)
        future.add_done_callback(lambda _: self.bell.set())

    def _send(self, note: jobs.Note) -> None:
        self.inbox.put(note)
        self.bell.set()


def _outcome_of(flight: _Flight) -> Outcome:
    try:
        return flight.future.result()
    except (UserError, OSError) as error:
        return Outcome(failure=Failure(explained(error), "machine"))
    except Exception as error:
        return Outcome(failure=Failure(f"{type(error).__name__}: {error}", "machine"))
