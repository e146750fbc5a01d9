"""One round of attacks: the crew adds tests, the runner and a judge sort them, and only those that land stay."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from podium.git.names import is_attack, is_test
from podium.model.checks import Assessment, Problem
from podium.model.text import count, line, some
from podium.workflows.actions import Ask, Hold
from podium.workflows.arena_actions import Attack, Attacks, ListAdded, Prune, PutBack, Refereeing, Try
from podium.workflows.flow import Flow
from podium.workflows.watch import Watch

ROLE = "attacker"


class Bout:
    def __init__(self, flow: Flow, watch: Watch, number: int, context: Mapping[str, Any]) -> None:
        self.flow, self.watch, self.number, self.context = flow, watch, number, context
        watch.site = replace(watch.site, final=False)
        self.start = watch.look("before-attack", number).snapshot
        self.files: list[str] = []
        """The attackers' new test files."""
        self.is_void = False
        """Whether the checks broke down, so that a sound attack may have gone unseen."""
        self.remarks: list[str] = []

    def fight(self, lenses: Mapping[str, str], numbered_from: int) -> list[Attack]:
        self.flow.say(f"Round {self.number}. Delegating to the attackers: {some(lenses, 10)}...")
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
            attacks = self._judged(self._tried("attack", attacks))
        else:
            attacks = [replace(attack, rejected="it came with no new test file") for attack in attacks]
        if self._prune("rejected", attacks):
            # A cut can leave an unused import or an empty class, in a file that is about to be frozen.
            attacks = self._tried("pruned", attacks)
            self._prune("spoilt", attacks)
        tree = self.watch.look("after-attack", self.number).snapshot.tree
        return [replace(attack, tree="" if attack.rejected else tree) for attack in attacks]

    def _collect(self, label: str, attacks: Sequence[Attack]) -> None:
        """Take in the new tests. Whatever else has changed is put back, unless it is the user's."""
        flow, watch, earlier = self.flow, self.watch, self.files
        touched = watch.look(label, self.number, adopt=True).touched
        added = flow.do(ListAdded(id=flow.id(f"{label}-added", self.number), site=watch.site, since=self.start))
        named = [attack.claim.test.partition("::")[0].removeprefix("./") for attack in attacks]
        self.files = [
            path
            for path in added
            if is_attack(path)
            or path in earlier
            or (is_test(path) and any(f"/{name}".endswith(f"/{path}") for name in named))
        ]
        if not (strays := [path for path in touched if path not in (*self.files, *earlier)]):
            return
        question = (
            f"These files changed while the attackers worked, and are no attack's test: {some(strays, 20)}. "
            "Answer just yes to put them all back, or no to keep them as your own edits."
        )
        hold = Hold(id=flow.id(f"{label}-hold", self.number), reason=question, wants="yes or no")
        if watch.site.isolated or flow.do(hold):
            watch.look(f"{label}-asked", self.number)
            put_back = PutBack(id=flow.id(f"{label}-strays", self.number), site=watch.site, to=self.start, paths=strays)
            strays = flow.do(put_back)
            watch.look(f"{label}-undone", self.number, adopt=True)
            self.remarks += [f"Not put back, as git held no earlier copy: {some(strays)}"] if strays else []
        watch.disown(strays)

    def _tried(self, label: str, attacks: Sequence[Attack]) -> list[Attack]:
        flow, watch = self.flow, self.watch
        flow.say("Running the project's checks, in which a sound attack fails...")
        assessment = watch.assess(f"{label}-check", self.number)
        if flaws := self._flaws(assessment):
            # A file that lands is frozen, so nobody could mend it later.
            flow.say("Some attack tests do not load, end or pass the linters. Sending them back once...")
            id = flow.id("mend" if label == "attack" else f"mend-{label}", "attack", self.number)
            flow.do(self._ask(id, "An attacker mends", Attacks, flaws=flaws))
            self._collect(f"{label}-mended", attacks)
            assessment = watch.assess(f"{label}-recheck", self.number)
            flaws = self._flaws(assessment)
        names = [attack.claim.test for attack in attacks]
        trials = flow.do(
            Try(id=flow.id(f"{label}-trial", self.number), site=watch.site, assessment=assessment, names=names)
        )
        self.is_void = self.is_void or any(map(_is_breakdown, assessment.problems))
        tried: list[Attack] = []
        for attack in attacks:
            trial = attack.trial if attack.rejected else trials.get(attack.claim.test)
            if flaw := flaws.get(trial.path if trial else attack.claim.test.partition("::")[0]):
                why = f"the checks break on the attackers' files: {line(flaw[0].detail, 120)}"
            elif not trial:
                why = "the project's checks run no such test"
            elif trial.path not in self.files:
                why = "its test is not in a new file"
            elif trial.outcome != "failed":
                why = "its test passes" if trial.outcome == "passed" else "its test is skipped"
            else:
                why = "another attack has the same test" if any(other.trial == trial for other in tried) else ""
            tried.append(replace(attack, trial=trial, rejected=attack.rejected or why or None))
        return tried

    def _flaws(self, assessment: Assessment) -> dict[str, list[Problem]]:
        """What the checks hold against the attackers' files, other than that a test fails."""
        found = defaultdict(list)
        for problem in assessment.problems:
            for path in self.files:
                if path == problem.id.partition(": ")[0] or _is_breakdown(problem):
                    found[path].append(problem)
        return found

    def _judged(self, attacks: Sequence[Attack]) -> list[Attack]:
        standing = {attack.id: attack for attack in attacks if not attack.rejected}
        if not standing:
            return list(attacks)

        def objection(report: Refereeing) -> str | None:
            unknown = [ruling.id for ruling in report.refuted if ruling.id not in standing]
            return f"There is no attack {some(unknown)}. The ids are {some(standing, 30)}." if unknown else None

        self.flow.say(f"{count(len(standing), 'attack')} made a test fail. Delegating to the judge...")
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

    def _prune(self, label: str, attacks: Sequence[Attack]) -> bool:
        """Take out all that has not landed. True if that changed a file that stays."""
        kept = defaultdict(list)
        for attack in attacks:
            if attack.trial and not attack.rejected:
                kept[attack.trial.path].append(attack.trial.test)
        if not self.files:
            return False
        self.watch.look(f"before-{label}", self.number)
        prune = Prune(id=self.flow.id(label, self.number), site=self.watch.site, files=self.files, tests=kept)
        self.files = self.flow.do(prune)
        return not kept.keys().isdisjoint(self.watch.look(f"after-{label}", self.number, adopt=True).touched)

    def _ask[R](self, id: str, title: str, returns: type[R], **context: Any) -> Ask[R]:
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


def _is_breakdown(problem: Problem) -> bool:
    """Whether a whole check hung, crashed or failed in a way that names no test."""
    return problem.id.startswith("check:")
