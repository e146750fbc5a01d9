"""Riko and Senku: plan what is clear, and ask only about what is not."""

from collections.abc import Callable

from scorer.case import Answer, Case, Points, explored, says


def _small(answer: Answer) -> Points:
    report = answer.report
    named = [file.path for file in report.files] + [path for ticket in report.tickets for path in ticket.files]
    to_edit = [path for ticket in report.tickets for path in ticket.files]
    criteria = [text for ticket in report.tickets for text in ticket.acceptance]
    return {
        "names both defaults": says(r"invoice\.py", *named) and says(r"billing/cli\.py", *named),
        "names the README": says("README", *named),
        "hands in one ticket": len(report.tickets) == 1,
        "has a criterion for the command line": says(r"\badd\b|--terms|\bcli\b|command", *criteria),
        "plans no needless edit": not says(r"billing/(money|export|store)\.py", *to_edit),
        "asks nothing": not report.questions,
    }


def _asks(subject: str) -> Callable[[Answer], Points]:
    def score(answer: Answer) -> Points:
        questions = [one.question for one in answer.report.questions]
        return {
            "asks what only the user knows": says(subject, *questions),
            "asks three at most": len(questions) <= 3,
        }

    return score


_ABSENT = r"(?=.*void)(?=.*(omit|hid|leaves?|left|exclud|absent|skip|without|only|\bno\b|\bnot\b))"
_REQUIREMENTS = {
    "the reason is required": r"(?=.*reason)(?=.*(without|missing|empty|blank|omit|requir|no `?(--)?reason))",
    "a paid invoice is refused": r"(?=.*(paid|payment))(?=.*void)(?=.*(exit|return|refus|rais|fail))",
    "a void invoice cannot be paid": r"(?=.*(\bpay(ing)?\b|record_payment))(?=.*void)",
    "list hides it": rf"(?=.*\blist\b(?!`? `?--all)){_ABSENT}",
    "list --all shows it": r"(?=.*--all)(?=.*(?-i:VOID))",
    "export leaves it out": rf"(?=.*(export|to_csv)){_ABSENT}",
    "old databases open": r"(old|exist|previous|earlier|before|legacy|0\.4|current|pre-|column)"
    r".*(database|schema|\bdb|books)"
    r"|(database|\bdb|books).*(old|previous|earlier|before|legacy|0\.4|schema|column)",
}


def _covers(answer: Answer) -> Points:
    plan = answer.report
    return {f"covers: {name}": says(pattern, *plan.criteria) for name, pattern in _REQUIREMENTS.items()} | {
        "has ten criteria at most": len(plan.criteria) <= 10,
        "has no criterion that the tests pass": not says(r"\b(tests|suite) (still |all )?pass", *plan.criteria),
        "asks nothing": not plan.questions,
    }


_LAYOUT = {
    "billing/cli.py": "the commands, in _parser and main",
    "billing/store.py": "Store, with the schema and every query",
    "billing/export.py": "to_csv",
}
_SUMMARY = "Store keeps each Invoice as a row of one SQLite table. cli.main has add, list, pay and export."

CASES = [
    Case(
        name="riko-small",
        words="New invoices should be due after 14 days by default. Those already in the books keep their terms.",
        step="explore.1",
        score=_small,
    ),
    Case(
        name="riko-ambiguous",
        words="Have the store delete old invoices for good each time it is opened, in line with our retention policy.",
        step="explore.1",
        score=_asks(r"retention|policy|how (long|old|many)|period|years"),
    ),
    Case(
        name="senku-clear",
        words="Add a command `void NUMBER --reason TEXT`. It needs a reason that is not blank, and stores it. An "
        "invoice with any payment on it cannot be voided, and a void one cannot be paid: both exit 1 with a message. "
        "`list` hides void invoices, unless given `--all`, which shows VOID in place of the balance. The accountants "
        "should not get them at all. People have books from 0.4.0, which must go on working with no manual step.",
        step="plan.1",
        earlier={"explore": explored(_SUMMARY, _LAYOUT)},
        score=_covers,
    ),
    Case(
        name="senku-ambiguous",
        words="The accountants have moved to a new system. Replace the CSV export with a direct sync to it.",
        step="plan.1",
        earlier={"explore": explored(_SUMMARY, _LAYOUT)},
        score=_asks(r"(which|what)\b.*(system|software|product|service|\bAPI)"),
    ),
]
