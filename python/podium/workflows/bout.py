"""One round of attacks: the crew adds tests, the runner and a judge sort them, and only those that land stay."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from msgspec.structs import replace

from podium.git.names import is_attack, is_test
from podium.model.checks import Assessment, Problem
from podium.model.text import count, line, some
from podium.workflows.actions import Ask, Hold
from podium.workflows.arena_actions import Attack, Attacks, Freeze, ListAdded, PutBack, Refereeing, Try
from podium.workflows.flow import Flow
from podium.workflows.watch import Watch

R = TypeVar("R")
ROLE = "attacker"


class Bout:
    def __init__(self, flow: Flow, watch: Watch, number: int, context: Mapping[str, Any]) -> None:
        self.flow, self.watch, self.number, self.context = flow, watch, number, context
        watch.site = replace(watch.site, final=False)
        self.start = watch.look("before-attack", number).snapshot
        self.files: list[str] = []
        """The attackers' new test files."""

    def fight(self, lenses: Mapping[str, str], numbered_from: int) -> list[Attack]:
        self.flow.say(f"Round {self.number}: {some(lenses, 10)} attack side by side...")
        asks = [
            self._ask(self.flow.id(name, "attack", self.number), f"{name} attacks", Attacks, name=name, lens=lens)
            for name, lens in lenses.items()
        ]
        reports = zip(lenses, self.flow.all(*asks), strict=True)
        claims = [(name, claim) for name, report in reports for claim in report.findings]
        attacks = [
            Attack(id=f"A{number}", round=self.number, lens=name, claim=claim)
            for number, (name, claim) in enumerate(claims, numbered_from)
        ]
        self._collect("attacked", attacks)
        if self.files and attacks:
            attacks = self._judged(self._tried(attacks))
        else:
            attacks = [replace(attack, rejected="it came with no new test file") for attack in attacks]
        return self._settled(attacks)

    def _collect(self, label: str, attacks: Sequence[Attack]) -> None:
        """Take in the new tests. Whatever else has changed is put back, unless it is the user's."""
        flow, watch, earlier = self.flow, self.watch, self.files
        touched = watch.look(label, self.number, adopt=True).touched
        added = flow.do(ListAdded(id=flow.id(f"{label}-added", self.number), site=watch.site, since=self.start))
        named = [attack.claim.test.partition("::")[0].removeprefix("./") for attack in attacks]
        self.files = [
            path
            for path in added
            if is_attack(path) or (is_test(path) and any(f"/{name}".endswith(f"/{path}") for name in named))
        ]
        if not (strays := [path for path in touched if path not in (*self.files, *earlier)]):
            return
        question = (
            f"These files changed while the attackers worked, who may only add tests: {some(strays, 20)}. "
            "Answer yes to put them back. Otherwise they are taken to be your edits, and stay."
        )
        hold = Hold(id=flow.id(f"{label}-hold", self.number), reason=question, asks=True)
        if watch.site.isolated or flow.do(hold):
            self._put_back(f"{label}-strays", strays)
            flow.say(f"Put back, as attackers may only add tests: {some(strays)}")
        else:
            watch.disown(strays)

    def _tried(self, attacks: Sequence[Attack]) -> list[Attack]:
        flow, watch = self.flow, self.watch
        flow.say(f"Running {count(len(attacks), 'attack')} with the project's checks...")
        assessment = watch.assess("attack-check", self.number)
        if flaws := self._flaws(assessment):
            # A file that lands is frozen, so nobody could mend it later.
            flow.say("Some attack tests do not load or do not pass the linters. Sending them back once...")
            flow.do(self._ask(flow.id("mend", "attack", self.number), "An attacker mends", Attacks, flaws=flaws))
            self._collect("mended", attacks)
            assessment = watch.assess("attack-recheck", self.number)
            flaws = self._flaws(assessment)
        names = [attack.claim.test for attack in attacks]
        trials = flow.do(Try(id=flow.id("trial", self.number), site=watch.site, assessment=assessment, names=names))
        tried: list[Attack] = []
        for attack in attacks:
            trial = trials.get(attack.claim.test)
            if flaw := flaws.get(trial.path if trial else attack.claim.test.partition("::")[0]):
                why = f"its file breaks the checks: {line(flaw[0].detail, 120)}"
            elif not trial:
                why = "the project's checks run no such test"
            elif trial.path not in self.files:
                why = "its test is not in a new file"
            elif trial.outcome != "failed":
                why = "its test passes" if trial.outcome == "passed" else "its test is skipped"
            else:
                why = "another attack has the same test" if any(other.trial == trial for other in tried) else ""
            tried.append(replace(attack, trial=trial, rejected=why or None))
        return tried

    def _flaws(self, assessment: Assessment) -> dict[str, list[Problem]]:
        """What the checks hold against the attackers' files, other than that a test fails."""
        found = defaultdict(list)
        for problem in assessment.problems:
            if (path := problem.id.partition(": ")[0]) in self.files:
                found[path].append(problem)
        return found

    def _judged(self, attacks: Sequence[Attack]) -> list[Attack]:
        standing = {attack.id: attack for attack in attacks if not attack.rejected}
        if not standing:
            return list(attacks)

        def objection(report: Refereeing) -> str | None:
            unknown = [ruling.id for ruling in report.refuted if ruling.id not in standing]
            return f"There is no attack {some(unknown)}. The ids are {some(standing, 30)}." if unknown else None

        self.flow.say(f"{count(len(standing), 'attack test')} failed. Delegating to the judge...")
        ruling = self.flow.do(
            Ask[Refereeing](
                id=self.flow.id("judge", self.number),
                kind="judge",
                title="The judge",
                role="specialist",
                model=self.flow.model("judge"),
                template="referee",
                context={**self.context, "attacks": list(standing.values()), "start": self.start.tree},
                site=self.watch.site,
                returns=Refereeing,
                objection=objection,
            )
        )
        reasons = {one.id: f"the judge: {line(one.reason, 300)}" for one in ruling.refuted}
        return [replace(attack, rejected=attack.rejected or reasons.get(attack.id)) for attack in attacks]

    def _settled(self, attacks: Sequence[Attack]) -> list[Attack]:
        kept = defaultdict(list)
        for attack in attacks:
            if attack.trial and not attack.rejected:
                kept[attack.trial.path].append(attack.trial.test)
        if spare := [path for path in self.files if path not in kept]:
            self._put_back("rejected", spare)
        if kept:
            self.watch.look("before-freeze", self.number)
            self.flow.do(Freeze(id=self.flow.id("freeze", self.number), site=self.watch.site, tests=kept))
            self.watch.look("frozen", self.number, adopt=True)
        tree = self.watch.look("after-attack", self.number).snapshot.tree
        return [replace(attack, tree="" if attack.rejected else tree) for attack in attacks]

    def _put_back(self, label: str, paths: Sequence[str]) -> None:
        self.watch.look(f"before-{label}", self.number)
        self.flow.do(PutBack(id=self.flow.id(label, self.number), site=self.watch.site, to=self.start, paths=paths))
        self.watch.look(f"after-{label}", self.number, adopt=True)

    def _ask(self, id: str, title: str, returns: type[R], **context: Any) -> Ask[R]:
        return Ask(
            id=id,
            kind="attack",
            title=title,
            role=ROLE,
            model=self.flow.model(ROLE),
            template="attack",
            context={**self.context, **context},
            site=self.watch.site,
            returns=returns,
        )
