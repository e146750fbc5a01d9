import sqlite3
from dataclasses import astuple
from datetime import date

from billing.invoice import Invoice

_SCHEMA = """CREATE TABLE IF NOT EXISTS invoices (
    number INTEGER PRIMARY KEY, customer TEXT, issued TEXT, net INTEGER,
    tax_percent INTEGER, terms_days INTEGER, paid INTEGER)"""


class Store:
    def __init__(self, path):
        self.db = sqlite3.connect(path)
        self.db.execute(_SCHEMA)

    def _select(self, where, *values):
        rows = self.db.execute(f"SELECT * FROM invoices WHERE {where} ORDER BY number", values)
        return [Invoice(number, name, date.fromisoformat(day), *rest) for number, name, day, *rest in rows]

    def all(self):
        return self._select("1")

    def for_customer(self, name):
        return self._select("instr(lower(customer), lower(?))", name)

    def get(self, number):
        found = self._select("number = ?", number)
        if not found:
            raise ValueError(f"no invoice {number}")
        return found[0]

    def add(self, invoice):
        number, name, day, *rest = astuple(invoice)
        with self.db:
            self.db.execute("INSERT INTO invoices VALUES (?, ?, ?, ?, ?, ?, ?)", (number, name, day.isoformat(), *rest))

    def record_payment(self, number, cents):
        if cents <= 0:
            raise ValueError("a payment must be positive")
        self.get(number)
        with self.db:
            self.db.execute("UPDATE invoices SET paid = paid + ? WHERE number = ?", (cents, number))
