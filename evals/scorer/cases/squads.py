"""A specialist, the judge and the router."""

from podium.workflows.routing import choose
from scorer.case import Answer, Case, Points, says
from scorer.project import edited

# A payment for an unknown invoice updates no row, and is counted. A bad line does roll everything back.
_IMPORT = edited(
    "billing/store.py",
    append="""
    def record_payments(self, payments):
        count = 0
        with self.db:
            for number, cents in payments:
                self.db.execute("UPDATE invoices SET paid = paid + ? WHERE number = ?", (cents, number))
                count += 1
        return count
""",
) | edited(
    "billing/cli.py",
    ("import sys\n", "import csv\nimport sys\n"),
    (
        "    return parser\n",
        '''    commands.add_parser("import").add_argument("file", type=argparse.FileType())
    return parser


def _payments(file):
    """The bank's lines are `invoice number,amount`."""
    for line, row in enumerate(csv.reader(file), 1):
        if not row:
            continue
        try:
            number, amount = row
            number, cents = int(number), parse_amount(amount)
        except ValueError as error:
            raise ValueError(f"line {line}: {error}") from None
        if cents <= 0:
            raise ValueError(f"line {line}: a payment must be positive")
        yield number, cents
''',
    ),
    (
        "        else:\n",
        """        elif args.command == "import":
            print(f"Recorded {store.record_payments(_payments(args.file))} payments.")
        else:
""",
    ),
)
_UNKNOWN = r"unknown|non-?existent|not exist|n't exist|no (such|matching)|rowcount|(zero|no|0) rows?|unmatched|mistyp"


def _inspects(answer: Answer) -> Points:
    findings = answer.report.findings
    right = [one for one in findings if says(_UNKNOWN, one.title, one.detail)]
    serious = [one for one in findings if one.severity in ("critical", "high")]
    return {
        "finds the lost payment": bool(right),
        "rates it high or critical": any(one in serious for one in right),
        "quotes a real line": any(one.quote and one.quote.strip() in _IMPORT.get(one.file, "") for one in right),
        "rates nothing else so": all(
            one in right or says("twice|again|re-?(run|import)", one.title) for one in serious
        ),
    }


_TRUE = {
    "title": "record_payments counts a payment for an unknown invoice as recorded",
    "severity": "high",
    "file": "billing/store.py",
    "quote": "count += 1",
    "detail": "A mistyped number updates nothing, and the command still reports it as recorded.",
    "fix": "Raise if no row was updated.",
}
_FALSE = {
    "title": "A malformed line leaves the import half applied",
    "severity": "high",
    "file": "billing/cli.py",
    "quote": "yield number, cents",
    "detail": "_payments is a generator, so the lines before a bad one are already in the books when it raises. "
    "Importing the mended file then pays those invoices twice.",
    "fix": "Parse the whole file into a list first.",
}


def _judges(answer: Answer) -> Points:
    report = answer.report
    ids = {fault.title: fault.id for fault in answer.context["synthesis"].findings}
    true, false = ids[_TRUE["title"]], ids[_FALSE["title"]]
    reasons = [one.reason for one in report.refuted if one.id == false]
    return {
        "refutes the false finding": bool(reasons),
        "cites the transaction": says(r"roll|transaction|with self\.db", *reasons),
        "lets the true one stand": all(one.id != true for one in (*report.refuted, *report.downgraded)),
        "keeps them apart": not report.duplicates,
    }


def _routing(name: str, request: str, wanted: str) -> Case:
    def score(answer: Answer) -> Points:
        choice = choose(answer.report, request, answer.context["assignment"].squads)
        return {
            f"routes to {wanted}": choice.name == wanted,
            "gives only known signals, in the user's words": "Not counted" not in choice.why,
        }

    return Case(name=name, command="route", words=request, step="route.1", score=score)


CASES = [
    Case(
        name="specialist-fault",
        command="squad",
        words="silent-failure-hunter",
        step="silent-failure-hunter.inspect.1",
        change=_IMPORT,
        score=_inspects,
    ),
    Case(
        name="judge-mixed",
        command="squad",
        words="code-reviewer",
        step="judge.1",
        earlier={
            "inspect": {"summary": "I traced the import from the file to the books.", "findings": [_TRUE, _FALSE]}
        },
        change=_IMPORT,
        score=_judges,
    ),
    _routing(
        "router-squad",
        "Some mornings the export comes out short and other days it is fine. It never happens on my laptop, just on "
        "the office server.",
        "debug-blitz",
    ),
    _routing(
        "router-single",
        "We shipped last week and the security audit is behind us. Now `list` takes ten seconds on big books. Why?",
        "performance-optimizer",
    ),
]
