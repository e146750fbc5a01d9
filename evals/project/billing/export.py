import csv
import io

from billing.money import format_amount


def to_csv(invoices):
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(["number", "customer", "due", "total", "balance"])
    for one in invoices:
        writer.writerow([one.number, one.customer, one.due, format_amount(one.total), format_amount(one.balance)])
    return out.getvalue()
