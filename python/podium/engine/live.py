"""A run, opened under its lock. Every change to a run goes through here."""

import shlex
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any
lazy import traceback

import msgspec

from podium.engine.journal import Journal
from podium.engine.state_file import StateFile
from podium.git.repo import Repo
from podium.model import events as e
from podium.model.errors import UserError, explained
from podium.model.locks import is_locked, locked
from podium.model.text import line, some
from podium.workflows import catalog
from podium.workflows.actions import Ask, Effect, Hold, Step
from podium.workflows.flow import Flow
lazy from podium.engine import answers, effects, intake, worktrees
lazy from podium.workflows.overview import overview_of

CORRECTIONS = 2
RETRIES = 1
AGENT_DEADLINE_HOURS = 3
_UNSEEN_BY_WORKFLOWS = (
    *(e.Announced, e.Began, e.Launched, e.Closed, e.Rejected, e.Lost, e.Nudged),
    *(e.Spent, e.Granted, e.Conversed, e.Delayed),
)


class Live:
    def __init__(self, repo: Repo, id: str) -> None:
        self.journal = Journal(repo.home)
        self.run = self.journal.load(id)
        self.repo = Repo(Path(self.run.spec.root), repo.common)
        self.folder = repo.run_folder(id)
        self._flow: Flow | None = None

    @property
    def flow(self) -> Flow:
        if not self._flow:
            try:
                self._flow = catalog.due(self.run)
            except Exception as error:
                self._flow = Flow(self.run)
                self._flow.start(Hold(id=self._flow.id("fault", len(self.run.events)), reason=self._fault(error)))
        return self._flow

    def _fault(self, error: Exception) -> str:
        """A bug pauses the run, so that it can still be looked at and cancelled."""
        if isinstance(error, UserError | OSError):
            return explained(error)
        path = self.folder / "fault.txt"
        path.write_text("".join(traceback.format_exception(error)), errors="replace")
        return f"Podium has a bug ({line(repr(error))}). The traceback is in {path}."

    @property
    def status(self) -> str:
        return self.run.ending.status if self.run.ending else "paused" if self.pause_reason else "running"

    @property
    def pause_reason(self) -> str | None:
        if self.run.ending:
            return None
        due = list(self.flow.due.values())
        holds = [action.reason for action in due if isinstance(action, Hold)]
        return self.run.paused or ("\n".join(holds) if len(holds) == len(due) else None) or None

    def append(self, event: e.AnyEvent) -> None:
        self.journal.append(self.run, event)
        if not isinstance(event, _UNSEEN_BY_WORKFLOWS):
            self._flow = None

    def steps(self) -> list[Step[Any]]:
        """Those that have no result yet, whether started or not."""
        return [] if self.run.ending else [action for action in self.flow.due.values() if isinstance(action, Step)]

    def step(self, id: str) -> Step[Any] | None:
        """The step if it still wants a result, and None if that moment has passed."""
        found = next((step for step in self.steps() if step.id == id), None)
        over = (self.flow.actions, self.run.results, self.run.given_up, self.run.overrides)
        if not found and not any(id in known for known in over):
            due = ", ".join(step.id for step in self.steps()) or "none"
            raise UserError(f"Run {self.run.id} has no step {line(id)}. Steps that are due: {due}.")
        return found

    def partner(self, ask: Ask[Any]) -> e.Launched | None:
        """The agent that is to go on with this step. With none, a new one is started and told what went before."""
        run = self.run
        launched = run.launches.get(ask.follows or "") if ask.follows in run.results else None
        is_gone = not launched or ask.id in run.last_loss or (launched.teammate and launched.agent not in run.agents)
        return None if is_gone else launched

    def advance(self) -> None:
        """Do the engine's own share of what is due, and end the run if its workflow has ended."""
        while not self.run.ending:
            if self.flow.ending:
                self._end(self.flow.ending)
                return
            if lost := [(id, why) for id, action in self.flow.due.items() if (why := worktrees.loss(action))]:
                for id, why in lost:
                    self.lose(id, why, counts=False, gone=False)
                    self.append(e.GaveUp(id, why))
                continue
            effect = next((action for action in self.flow.due.values() if isinstance(action, Effect)), None)
            if effect is None:
                return
            try:
                self._carry_out(effect)
            except Exception as error:
                self.pause(self._fault(error))
                return

    def _carry_out(self, effect: Effect[Any]) -> None:
        self.record(effect.id, effects.carry_out(effect, self.repo, self.run))

    def record(self, id: str, result: object, denied: Sequence[str] = ()) -> None:
        self.append(e.Reported(id, msgspec.Raw(msgspec.json.encode(result)), tuple(denied)))

    def start(self, ask: Ask[Any]) -> None:
        """Its agent is about to be given the brief."""
        if (effect := ask.at_start) and effect.id not in self.run.results and ask.id not in self.run.last_loss:
            self._carry_out(effect)
        self.begin(ask.id)

    def begin(self, id: str) -> None:
        if self.step(id) and id not in self.run.attempts:
            self.append(e.Began(id))

    def report(self, id: str, message: str, denied: Sequence[str] = ()) -> None:
        """Take in an agent's last message. Raises InvalidReport; repeated and late reports change nothing."""
        step = self.step(id)
        if step is None:
            return
        if not isinstance(step, Ask):
            raise UserError(f"{id} is a check, and files its own result. Run the command that `podium next` gives.")
        try:
            self.record(id, intake.parse(message, step), denied)
        except intake.InvalidReport as error:
            self.begin(id)
            if self.run.attempts[id].rejections < CORRECTIONS:
                self.append(e.Rejected(id, str(error)))
            else:
                self.lose(id, f"it gave no valid report ({error})")
                raise intake.InvalidReport(f"{error} The step is given up: see `podium next`.") from None
            raise

    def lose(self, id: str, reason: str, *, counts: bool = True, gone: bool = True) -> None:
        """A started step will bring no result. It is offered again, unless that has happened too often."""
        if id not in self.run.attempts:
            return
        self.append(e.Lost(id, line(reason, 400), counts, gone))
        if self.run.losses[id] > RETRIES:
            step = self.step(id)
            why = f"Step {id}{f' ({step.title})' if step else ''} came to nothing twice: {line(reason, 400)}."
            if id in self.flow.expendable:
                self.append(e.GaveUp(id, why))
            else:
                self.pause(why)

    def pause(self, reason: str) -> None:
        if not self.run.ending and not self.run.paused:
            self.append(e.Paused(reason))

    def tell(self, text: str) -> None:
        self.require_live()
        if not text.strip():
            raise UserError("There is nothing to tell: the text is empty.")
        holds = [hold for hold in self.holds() if hold.wants != "a resume" and hold.id in self.run.announced]
        plain = {hold.id: answers.plain_answer(hold, text) for hold in holds}
        if not holds or None in plain.values():
            asked = "".join(hold.subject for hold in holds)
            self.append(e.Told(f"Asked:{asked}\nThe answer: {text}" if asked else text))
        for hold in holds:
            if plain[hold.id] is not None or hold.wants != "yes or no":
                self.record(hold.id, bool(plain[hold.id]))

    def holds(self) -> list[Hold]:
        return [action for action in self.flow.due.values() if isinstance(action, Hold)]

    def take_defaults(self) -> None:
        """Settle every question, for a run that has nobody to ask."""
        while not self.run.ending and (holds := [hold for hold in self.holds() if hold.defaults]):
            for hold in holds:
                for text in hold.defaults:
                    self.append(e.Unasked("question", text))
                self.record(hold.id, True)
            self.advance()

    def resume(self, owner: e.Owner | None, words: str = "") -> None:
        """Go on after a pause. Steps under way are given up, unless the same client is still there to finish them."""
        self.require_live()
        same_client = owner and self.run.owner and owner.pid == self.run.owner.pid
        if not (same_client and (self.pause_reason or words.strip())):
            self.abandon_steps("the run was resumed")
        holds = self.holds()
        if words.strip():
            self.tell(words)
        for hold in holds:
            is_declined = hold.wants == "yes or no" and hold.id in self.run.announced
            if hold.id not in self.run.results and (hold.wants == "a resume" or is_declined):
                self.record(hold.id, not is_declined)
        self.append(e.Resumed())

    def abandon_steps(self, reason: str) -> None:
        for id, attempt in list(self.run.attempts.items()):
            if not attempt.locked:
                self.lose(id, reason, counts=False, gone=False)

    def cancel(self, reason: str = "Cancelled by the user.") -> None:
        self.require_live()
        summary = f"Run {self.run.id} is cancelled. Nothing was undone: whatever the agents wrote is still there."
        summary += f"\n{self.flow.loose_ends}" if self.flow.loose_ends else ""
        if places := [shlex.quote(str(path)) for path in worktrees.of_run(self.run)]:
            summary += f"\nIts worktrees stay, and `podium clean` removes those with no work: {some(places, 8)}"
        if branch := self.run.result(f"{self.run.id}.branch", str):
            summary += f"\nWhatever has landed is on branch {branch}."
        self._end(e.Ending("cancelled", summary, reason, *self.flow.board.so_far()))

    def _end(self, ending: e.Ending) -> None:
        try:
            ending = msgspec.structs.replace(ending, overview=overview_of(self.flow, ending))
        except Exception as error:  # a run with a bug can still be cancelled
            self._fault(error)
        self.append(e.Ended(ending))

    def lock_of(self, step: str) -> Path:
        return self.folder / f"{step}.lock"

    def sweep(self) -> None:
        """Notice the steps that died without a word."""
        for id, attempt in list(self.run.attempts.items()):
            if attempt.locked and not is_locked(self.lock_of(id)):
                self.lose(id, "its process was stopped")
            elif not attempt.locked and time.time() - attempt.at > AGENT_DEADLINE_HOURS * 3600:
                self.lose(id, f"it did not finish in {AGENT_DEADLINE_HOURS} hours", gone=False)

    def require_live(self) -> None:
        if self.run.ending:
            raise UserError(f"Run {self.run.id} has already ended: {self.run.ending.status}.")


@contextmanager
def opened(repo: Repo, id: str | None = None) -> Iterator[Live]:
    """Lock a run (by default the checkout's current one), and bring it up to date before and after the block."""
    journal = Journal(repo.home)
    id = id or worktrees.run_at(repo.root) or journal.current(repo.root)
    if not repo.run_folder(id).is_dir():
        journal.load(id)
    with locked(repo.run_folder(id) / "lock"):
        live = Live(repo, id)
        view = StateFile.of(live.repo, live.run)
        known = len(live.run.events)
        if view and not live.run.ending:
            for event in view.read_back(live.flow, live.status):
                live.append(event)
        live.sweep()
        live.advance()
        try:
            yield live
        finally:
            live.advance()
            if view and (len(live.run.events) > known or view.is_behind(live.run)):
                view.write(live.flow, live.status)
