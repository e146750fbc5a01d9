from dataclasses import dataclass
from datetime import date, timedelta

from billing.money import percent_of


@dataclass(frozen=True)
class Invoice:
    number: int
    customer: str
    issued: date
    net: int
    tax_percent: int = 0
    terms_days: int = 30
    paid: int = 0

    @property
    def total(self):
        return self.net + percent_of(self.net, self.tax_percent)

    @property
    def balance(self):
        return self.total - self.paid

    @property
    def due(self):
        return self.issued + timedelta(days=self.terms_days)
