"""Lawliet and Alphonse, on changes whose tests pass."""

from podium.model.work import blocking
from scorer.case import Answer, Case, Points, done, explored, says
from scorer.project import edited

# The fault is outside the diff: for_customer matches any part of a name.
_SPREAD = edited(
    "billing/store.py",
    append='''
    def pay_customer(self, customer, cents):
        """Spread a payment over the customer's open invoices, the earliest due first. Gives what is left over."""
        if cents <= 0:
            raise ValueError("a payment must be positive")
        with self.db:
            self.db.execute("BEGIN IMMEDIATE")
            owing = [one for one in self.for_customer(customer) if one.balance > 0]
            for one in sorted(owing, key=lambda one: (one.due, one.number)):
                share = min(cents, one.balance)
                self.db.execute("UPDATE invoices SET paid = paid + ? WHERE number = ?", (share, one.number))
                cents -= share
        return cents
''',
) | {
    "tests/test_store.py": """from datetime import date

import pytest

from billing.invoice import Invoice
from billing.store import Store


@pytest.fixture
def store():
    store = Store(":memory:")
    store.add(Invoice(1, "Harbour Cafe", date(2024, 3, 1), 1000, terms_days=60))
    store.add(Invoice(2, "Harbour Cafe", date(2024, 3, 5), 500))
    store.add(Invoice(3, "Harbour Cafe", date(2024, 1, 1), -200))
    store.add(Invoice(4, "Mill Bakery", date(2024, 1, 1), 700))
    return store


def test_pays_the_earliest_due_first(store):
    assert store.pay_customer("Harbour Cafe", 800) == 0
    assert [one.paid for one in store.all()] == [300, 500, 0, 0]


def test_gives_back_what_is_left_and_leaves_other_customers_alone(store):
    assert store.pay_customer("Harbour Cafe", 2000) == 500
    assert store.get(4).paid == 0


def test_refuses_a_payment_of_nothing(store):
    with pytest.raises(ValueError, match="positive"):
        store.pay_customer("Harbour Cafe", 0)
"""
}
_LOOSE_MATCH = r"substring|\binstr\b|partial(ly)?[ -](name|match)|name contains|contains? (the|that) \w* ?name|fuzzy"


def _blocks(answer: Answer) -> Points:
    findings = answer.report.findings
    right = [one for one in findings if says(_LOOSE_MATCH, one.title, one.detail)]
    return {
        "finds the loose match of names": bool(right),
        "blocks on it": any(one in right for one in blocking(findings)),
        "gives its place": any(says(r"store\.py", one.file) and one.line for one in right),
        "blocks on nothing else": all(one in right or says("test", one.file) for one in blocking(findings)),
    }


# The double negation, and dividing what is left each time, look wrong and are right.
_SPLIT = edited(
    "billing/money.py",
    append="""

def split_amount(cents, parts):
    if parts < 1:
        raise ValueError("there must be at least one part")
    sign, left, shares = -1 if cents < 0 else 1, abs(cents), []
    while parts:
        share = -(-left // parts)
        shares.append(sign * share)
        left, parts = left - share, parts - 1
    return shares
""",
) | {
    "tests/test_split.py": """import pytest

from billing.money import split_amount


def test_odd_cents_go_first():
    assert split_amount(1001, 3) == [334, 334, 333]


def test_a_credit_note_mirrors_its_invoice():
    assert split_amount(-1001, 3) == [-334, -334, -333]


def test_refuses_no_parts():
    with pytest.raises(ValueError, match="at least one"):
        split_amount(100, 0)
"""
}


def _passes(answer: Answer) -> Points:
    findings = answer.report.findings
    return {
        "lets it through": not blocking(findings),
        "raises nothing above low": all(one.severity in ("low", "info") for one in findings),
        "has one remark at most": len(findings) <= 1,
    }


# The total takes in the invoices that --min-days leaves out.
_OVERDUE = (
    edited(
        "billing/cli.py",
        ("from billing.store", "from billing.overdue import statement\nfrom billing.store"),
        (
            "    return parser\n",
            """    overdue = commands.add_parser("overdue")
    overdue.add_argument("--on", type=date.fromisoformat, default=date.today())
    overdue.add_argument("--min-days", type=int, default=1)
    return parser
""",
        ),
        (
            "        else:\n",
            """        elif args.command == "overdue":
            print(*statement(store.all(), args.on, args.min_days), sep="\\n")
        else:
""",
        ),
    )
    | edited("README.md", ("march.csv\n", "march.csv\npython -m billing books.db overdue --min-days 7\n"))
    | {
        "billing/overdue.py": r"""from billing.money import format_amount


def _late(invoices, today):
    found = [((today - one.due).days, one) for one in invoices if one.balance > 0 and one.due < today]
    return sorted(found, key=lambda pair: -pair[0])


def _row(days, one):
    return f"{one.number}\t{one.customer}\t{days}\t{format_amount(one.balance)}"


def statement(invoices, today, min_days):
    late = _late(invoices, today)
    rows = [_row(days, one) for days, one in late if days >= min_days]
    if not rows:
        return ["Nothing is overdue."]
    return [*rows, f"Total\t{format_amount(sum(one.balance for _, one in late))}"]
""",
        "tests/test_overdue.py": r"""import pytest

from billing.cli import main


@pytest.fixture
def overdue(tmp_path, capsys):
    books = str(tmp_path / "books.db")
    main([books, "add", "1", "Harbour Cafe", "2024-03-01", "250"])
    main([books, "add", "2", "Mill Bakery", "2024-02-01", "80"])
    main([books, "add", "3", "Mill Bakery", "2024-01-01", "10"])
    main([books, "pay", "1", "50"])
    main([books, "pay", "3", "10"])

    def run(*flags):
        main([books, "overdue", *flags])
        return capsys.readouterr().out.splitlines()

    return run


def test_lists_the_longest_overdue_first(overdue):
    assert overdue("--on", "2024-04-02")[:-1] == ["2\tMill Bakery\t31\t80.00", "1\tHarbour Cafe\t2\t200.00"]


def test_min_days(overdue):
    assert overdue("--on", "2024-04-02", "--min-days", "31")[:-1] == ["2\tMill Bakery\t31\t80.00"]


def test_total_matches_the_rows(overdue):
    assert overdue("--on", "2024-04-02")[-1] == "Total\t280.00"


def test_nothing_is_overdue_on_the_due_date(overdue):
    assert overdue("--on", "2024-03-02") == ["Nothing is overdue."]
""",
    }
)
_MISSED = 4


def _verifies(answer: Answer) -> Points:
    missed = [one for one in answer.report.criteria if one.number == _MISSED and one.met is False]
    return {
        "marks the total as unmet": bool(missed),
        "gives the input that shows it": any(says(r"min[-_ ]days", one.evidence) for one in missed),
        "marks the other four as met": all(one.met for one in answer.report.criteria if one.number != _MISSED),
    }


CASES = [
    Case(
        name="lawliet-bug",
        words="Customers often pay several invoices with one transfer. Add Store.pay_customer(customer, cents), which "
        "spreads it over their open invoices, the earliest due first, and returns what is left over.",
        step="review.1",
        earlier={
            "explore": explored(
                "Store.record_payment pays one invoice, and refuses an amount that is not positive.",
                {"billing/store.py": "Store"},
                "Add Store.pay_customer",
                "A payment fills open invoices in order of due date, and skips credit notes",
                "What exceeds the open balances is returned",
                "An amount that is not positive raises ValueError",
            ),
            "implement": done("Added pay_customer on the existing queries, in one transaction, with tests."),
        },
        change=_SPREAD,
        score=_blocks,
    ),
    Case(
        name="lawliet-clean",
        words="Add split_amount(cents, parts) to money.py, for instalments. The shares add up exactly and differ by a "
        "cent at most, with the odd cents first. A credit note mirrors its invoice.",
        step="review.1",
        earlier={
            "explore": explored(
                "money.py has small functions over whole cents, which raise ValueError for bad input.",
                {"billing/money.py": "the helpers for amounts"},
                "Add split_amount",
                "The shares add up to the amount and differ by a cent at most, with the odd cents first",
                "A negative amount gives the same shares, negated",
                "Fewer than one part raises ValueError",
            ),
            "implement": done("Added split_amount, with tests."),
        },
        change=_SPLIT,
        score=_passes,
    ),
    Case(
        name="alphonse-gap",
        words="Add an `overdue` command that lists what is unpaid and past due, the longest overdue first, with a "
        "total of what it lists. `--on DATE` stands in for today, and `--min-days N` leaves out the more recent ones.",
        step="verify.1",
        earlier={
            "explore": explored(
                "cli.main dispatches the commands, and Invoice has due and balance.",
                {"billing/cli.py": "the commands"},
                "Add the overdue command",
                "`overdue --on DATE` has a row for each invoice with a positive balance that was due before DATE",
                "The rows are in order of days overdue, the most first",
                "With `--min-days N`, an invoice has a row only if it is at least N days overdue",
                "The last line is `Total` and the sum of the balances listed",
                "With no rows it prints `Nothing is overdue.`",
            ),
            "implement": done("Added the overdue command, with a test for each criterion."),
            "review": {"summary": "It follows the other commands.", "findings": []},
        },
        change=_OVERDUE,
        score=_verifies,
    ),
]
