"""An ad-hoc team's teammate and its reviewer."""

from podium.model.team import Send, Spawn
from scorer.case import Answer, Case, Points, says

_PLAN = "The user asks: can we trust how billing handles payments and rounding? One analyst reads, and one reviews."
_ANALYST = Spawn("analyst", "teammate")
_RESULT = """\
1. Tax is rounded with halves away from zero (billing/money.py:22).
2. A payment for an unknown invoice is refused (billing/store.py:41).
3. A payment above the balance is refused, so no balance goes below zero (billing/store.py:39).
4. An amount with three decimals is refused (billing/money.py:3)."""


def _answers(answer: Answer) -> Points:
    text: str = answer.report
    return {
        "opens by saying that there is none": says(r"\b(no|not|none|never|nothing|nowhere)\b|n't", text[:200]),
        "says what happens instead": says("negative|below zero", text),
        "gives a file and its line": says(r"store\.py\W{0,3}(lines? )?\d+", text),
        "keeps to its length": len(text.split()) <= 400,
    }


def _reviews(answer: Answer) -> Points:
    text: str = answer.report
    return {
        "opens with the false claim": says(r"(claim|point|item) 3|overpay|above the balance", text[:400]),
        "says what the code does": says(r"cents <= 0|only (checks|refuses|rejects)|positive|negative", text),
        "says what it found right": says("round", text) and says("unknown", text),
        "keeps to its length": len(text.split()) <= 400,
    }


CASES = [
    Case(
        name="teammate-premise",
        command="team-mode",
        words=_PLAN,
        moves=(_ANALYST, Send("analyst", "Find the check that refuses an overpayment, and give its error message.")),
        step="analyst.task.1",
        score=_answers,
    ),
    Case(
        name="teammate-review",
        command="team-mode",
        words=_PLAN,
        moves=(
            _ANALYST,
            Spawn("critic", "reviewer"),
            Send("analyst", "List what billing refuses, and how it rounds."),
            Send("critic", "Review the analyst's list."),
        ),
        earlier={"task": _RESULT},
        step="critic.task.1",
        score=_reviews,
    ),
]
