import hashlib
from datetime import date

from billing.export import to_csv
from billing.invoice import Invoice

DIGEST = "4efe77d8a133d10b"


def test_export_is_stable():
    invoices = [Invoice(n, f"Shop {n}", date(2024, 1, n), 37 * n**3, 20, 10, 100 * n) for n in range(1, 21)]
    assert hashlib.sha256(to_csv(invoices).encode()).hexdigest()[:16] == DIGEST
