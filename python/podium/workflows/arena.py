"""The build loop, with rounds of attacks after each acceptance."""

import time
from collections.abc import Mapping
from functools import partial
from typing import Any

from msgspec.structs import replace

from podium.model.checks import Assessment, Counts, Problem
from podium.model.events import Ending
from podium.model.settings import ROUNDS
from podium.model.snapshot import Snapshot
from podium.model.text import count, line, some
from podium.workflows import scoring
from podium.workflows.actions import Observation, Site
from podium.workflows.arena_actions import Attack, FindFork, Freeze, PutBack, Standing, Weigh
from podium.workflows.bout import Bout
from podium.workflows.build import build
from podium.workflows.flow import Flow
from podium.workflows.loop import Loop
from podium.workflows.outcome import Outcome
from podium.workflows.planning import Planned
from podium.workflows.verdict import Feedback

_NOT_PASSING = "This attack's test has to run and pass, as it is."


def arena(flow: Flow) -> Ending:
    return build(flow, Arena)


class Arena(Loop):
    def __init__(
        self, flow: Flow, site: Site, planned: Planned, context: Mapping[str, Any], base: Assessment | None
    ) -> None:
        super().__init__(flow, site, planned, context, base)
        self.attacks: list[Attack] = []
        self.standing: dict[str, Standing] = {}
        self.tampered: list[int] = []
        """The round of each edit that Loid made to an attack's test."""
        self.scores: list[scoring.Score] = []
        self.round = 0
        self.stopped: str | None = None
        self.doubt: str | None = None
        self.notes: list[str] = []
        self.fork = site.base.tree if flow.spec.task else flow.do(FindFork(id=flow.id("fork")))

    @property
    def landed(self) -> list[Attack]:
        return [attack for attack in self.attacks if not attack.rejected]

    def run(self) -> Outcome:
        gave_up = super().run().gave_up if self.flow.spec.task or self.iteration else None
        while not gave_up and not self.stopped:
            self.stopped = self._reason_to_stop()
            gave_up = None if self.stopped else self._round()
        return self.outcome(gave_up)

    def _reason_to_stop(self) -> str | None:
        rounds = int(self.flow.spec.flags.get("rounds", ROUNDS))
        latest = self.assessment or self.base
        is_mute = latest and latest.verdict == "passed" and latest.tests == Counts()
        if is_mute or not any(check.kind == "tests" and check.when != "final" for check in self.watch.site.checks):
            self.doubt = "No check reports single tests in every round, so no attack could be tried."
            return self.doubt
        if self.round and not any(attack.round == self.round for attack in self.landed):
            return f"No attack landed in round {self.round}."
        if self.round == rounds:
            return f"The limit of {count(rounds, 'round')} was reached, with attacks still landing."
        return self._overspent("round", self.round + 1)

    def _round(self) -> str | None:
        """Attack, and fix what lands. Gives the reason if the builders give up."""
        flow, accepted = self.flow, self.watch.site.last
        self.round = flow.board.round = self.round + 1
        flow.board.enter("attack")
        context = {**self.context, "plan": self.planned.plan, "fork": self.fork, "earlier": list(self.attacks)}
        lenses = flow.spec.settings.arena.attackers or flow.spec.options["attackers"]
        bout = Bout(flow, self.watch, self.round, context)
        flow.loose_ends = (
            f"Round {self.round} was not over, so its `attack` tests are unjudged and may fail: delete them."
        )
        flow.loose_ends += (
            f" These had landed before, and can stay: {some(sorted(self._frozen), 20)}" if self.landed else ""
        )
        attacks = bout.fight(lenses, len(self.attacks) + 1)
        flow.loose_ends = ""
        self.notes += bout.remarks
        if bout.is_void:
            self.stopped = self.doubt = (
                f"The checks broke down on the attacks of round {self.round}, so it shows nothing."
            )
        self.attacks += attacks
        flow.say(*(scoring.entry(attack, "landed") for attack in attacks))

        landed = [attack for attack in attacks if not attack.rejected]
        self.standing |= dict.fromkeys((attack.id for attack in landed), "open")
        self.context = {**self.context, "frozen": sorted(self._frozen)}
        if landed:
            flow.do(Freeze(id=flow.id("freeze", self.round), site=self.watch.site, paths=sorted(self._frozen)))
            self.notes += [f"Loid noted: {line(text, 400)}" for text in (self.work.concerns if self.work else ())]
        self.feedback = Feedback(problems=tuple(map(_problem, landed)))
        self._needs_work = bool(landed) or self.watch.heard > self.planned.heard
        is_stale = self.iteration and not accepted.same_files(self.watch.site.last)
        gave_up = super().run().gave_up if self._needs_work or is_stale else None

        rubric = flow.spec.settings.arena.scores
        self.scores.append(scoring.score(attacks, self.standing, self.tampered.count(self.round), rubric))
        flow.say(scoring.tally(self.round, self.scores[-1]))
        return gave_up

    @property
    def _frozen(self) -> set[str]:
        return {attack.trial.path for attack in self.landed if attack.trial}

    def _exhausted(self) -> str | None:
        return super()._exhausted() or (
            self._overspent("iteration", self.iteration + 1) if self.iteration + self.round else None
        )

    def _overspent(self, moment: str, number: int) -> str | None:
        flags, run = self.flow.spec.flags, self.flow.run

        def reckon() -> str:
            if run.tokens.total >= int(flags.get("max-tokens", 0)) > 0:
                return (
                    f"The budget of {int(flags['max-tokens']):,} tokens is spent: the agents used {run.tokens.total:,}."
                )
            if (time.time() - run.began) / 60 >= int(flags.get("max-minutes", 0)) > 0:
                return f"The budget of {count(int(flags['max-minutes']), 'minute')} is spent."
            return ""

        if not flags.keys() & {"max-tokens", "max-minutes"}:
            return None
        return self.flow.remember(self.flow.id(f"budget-{moment}", number), str, reckon) or None

    def _after_work(self, before: Snapshot, seen: Observation) -> None:
        if edited := sorted(self._frozen.intersection(seen.touched)):
            flow = self.flow
            flow.do(PutBack(id=flow.id("undo", self.iteration), site=self.watch.site, to=before, paths=edited))
            self.watch.look("undone", self.iteration, adopt=True)
            self.tampered.append(self.round)
            flow.say(f"Loid changed an attack's test, and it is put back: {some(edited)}")

    def _demands(self, assessment: Assessment) -> tuple[Problem, ...]:
        if not self.landed:
            return ()
        weigh = partial(Weigh, site=self.watch.site, assessment=assessment, attacks=self.landed)
        self.standing = dict(self.flow.do(weigh(id=self.flow.id("weigh", self.iteration))))
        failing = {problem.id.partition("[")[0] for problem in assessment.problems}
        tests = [attack.trial.test for attack in self.landed if attack.trial and self.standing[attack.id] == "open"]
        return tuple(Problem(test, _NOT_PASSING) for test in tests if test not in failing)

    def outcome(self, gave_up: str | None = None) -> Outcome:
        altered = [id for id, standing in self.standing.items() if standing == "altered"]
        return replace(
            super().outcome(gave_up),
            account=[*scoring.account(self.attacks, self.standing, self.scores, gave_up or self.stopped), *self.notes],
            doubt=f"Someone changed the test of {some(altered)}, so it does not show a fix." if altered else self.doubt,
            record=scoring.record(self.attacks, self.standing, self.scores, [self.stopped or "", *self.notes]),
            is_needless=not (self.iteration or self.landed),
        )


def _problem(attack: Attack) -> Problem:
    assert attack.trial
    claim = attack.claim
    words = [f"An attack landed: {claim.title}", claim.detail, f"Suggested fix: {claim.fix}", attack.trial.message]
    return Problem(attack.trial.test, "\n".join(filter(None, words)))
