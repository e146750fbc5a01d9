"""The arena's rubric, and its part of the closing summary and of the record."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from podium.model.record import Attacked, Record
from podium.model.settings import SCORES
from podium.model.text import count, line, section
from podium.workflows.arena_actions import Attack, Standing

_STANDINGS: dict[Standing, str] = {"fixed": "landed and fixed", "open": "OPEN", "altered": "its test was changed"}


class Score(NamedTuple):
    builders: int
    attackers: int


def score(
    attacks: Sequence[Attack], standing: Mapping[str, Standing], tamperings: int, changes: Mapping[str, int]
) -> Score:
    """For one round. `changes` are the project's to the rubric."""
    points = {**SCORES, **changes}
    landed = [attack for attack in attacks if not attack.rejected]
    outcomes = ["fixed" if standing[attack.id] == "fixed" else "open" for attack in landed] or ["held"]
    return Score(
        builders=sum(points[outcome] for outcome in outcomes) + tamperings * points["tampered"],
        attackers=sum(points["rejected" if attack.rejected else attack.claim.severity] for attack in attacks),
    )


def tally(number: int, score: Score) -> str:
    return f"Round {number}: builders {score.builders}, attackers {score.attackers}"


def entry(attack: Attack, state: str) -> str:
    title = f"{attack.id} {line(attack.claim.title, 100)}"
    if attack.rejected or not attack.trial:
        return f"{title} (rejected, {attack.rejected})"
    return f"{title} ({attack.claim.severity}, {state}: {line(attack.trial.test)})"


def record(
    attacks: Sequence[Attack], standing: Mapping[str, Standing], scores: Sequence[Score], notes: Sequence[str]
) -> Record:
    entries = tuple(
        Attacked(
            id=attack.id,
            round=attack.round,
            attacker=attack.lens,
            finding=attack.claim,
            test=attack.trial.test if attack.trial else attack.claim.test,
            standing="rejected" if attack.rejected else standing.get(attack.id, "open"),
            reason=attack.rejected or "",
        )
        for attack in attacks
    )
    tallies = (tally(number, score) for number, score in enumerate(scores, 1))
    return Record(attacks=entries, notes=(*tallies, *filter(None, notes)))


def account(
    attacks: Sequence[Attack], standing: Mapping[str, Standing], scores: Sequence[Score], stopped: str | None
) -> list[str]:
    """Whatever is not fixed comes first, since the list is cut."""
    ranked = sorted(attacks, key=lambda attack: (bool(attack.rejected), standing.get(attack.id) == "fixed"))
    total = Score(sum(score.builders for score in scores), sum(score.attackers for score in scores))
    fixed = list(standing.values()).count("fixed")
    return [
        f"Arena: {len(standing)} of {count(len(attacks), 'attack')} landed, and {fixed} fixed. {stopped or ''}".strip(),
        f"  Score: builders {total.builders}, attackers {total.attackers}",
        *(f"  {tally(number, score)}" for number, score in enumerate(scores, 1)),
        *section("", (entry(attack, _STANDINGS[standing.get(attack.id, "open")]) for attack in ranked))[1:],
    ]
