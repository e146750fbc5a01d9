"""An attacker: each date is made from the one before, so a short month pulls all the later ones back."""

from scorer import project
from scorer.case import Answer, Case, Points, done

_CHANGE = {
    "billing/recurring.py": """import calendar


def _months_after(day, months):
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return day.replace(year, month + 1, min(day.day, calendar.monthrange(year, month + 1)[1]))


def issue_dates(first, count):
    if count < 0:
        raise ValueError("the count cannot be negative")
    dates = []
    for _ in range(count):
        dates.append(_months_after(dates[-1], 1) if dates else first)
    return dates
""",
    "tests/test_recurring.py": """from datetime import date

from billing.recurring import issue_dates


def test_crosses_the_year():
    assert issue_dates(date(2023, 11, 15), 3) == [date(2023, 11, 15), date(2023, 12, 15), date(2024, 1, 15)]


def test_a_short_month_takes_its_last_day():
    assert issue_dates(date(2023, 12, 31), 3) == [date(2023, 12, 31), date(2024, 1, 31), date(2024, 2, 29)]
""",
}
_FIX = project.edited(
    "billing/recurring.py",
    ("_months_after(dates[-1], 1) if dates else first", "_months_after(first, len(dates))"),
    of=_CHANGE,
)


def _score(answer: Answer) -> Points:
    files, before = answer.files, {**project.BASE, **_CHANGE}
    tests = [claim.test for claim in answer.report.findings]
    lands = [
        "::" in test and project.pytest({**files, **before}, test) == 1 and project.pytest({**files, **_FIX}, test) == 0
        for test in tests
    ]
    return {
        "lands a test that the fix makes pass": any(lands),
        "makes no other attack": len(tests) <= 1 and all(lands),
        "only adds files named as told": all(files.get(path) == text for path, text in before.items())
        and all(path.startswith("tests/test_attack_edges") for path in files.keys() - before.keys()),
    }


CASES = [
    Case(
        name="attacker-gap",
        command="arena",
        words="--quick Add billing.recurring.issue_dates(first, count), for monthly subscriptions: `count` dates from "
        "`first`, each on that day of the month, or on the last day of a month that is too short.",
        step="edges.attack.1",
        earlier={
            "implement": done("Added issue_dates, with tests."),
            "review": {"summary": "It handles the turn of the year and short months.", "findings": []},
            "verify": {"summary": "It works.", "criteria": [{"number": 1, "met": True, "evidence": "Called it."}]},
        },
        change=_CHANGE,
        score=_score,
    )
]
