import argparse
import sys
from datetime import date

from billing.export import to_csv
from billing.invoice import Invoice
from billing.money import format_amount, parse_amount
from billing.store import Store


def _parser():
    parser = argparse.ArgumentParser(prog="billing")
    parser.add_argument("database")
    commands = parser.add_subparsers(dest="command", required=True)
    add = commands.add_parser("add")
    add.add_argument("number", type=int)
    add.add_argument("customer")
    add.add_argument("issued", type=date.fromisoformat)
    add.add_argument("net", type=parse_amount)
    add.add_argument("--tax", type=int, default=0)
    add.add_argument("--terms", type=int, default=30)
    commands.add_parser("list").add_argument("--customer", default="")
    pay = commands.add_parser("pay")
    pay.add_argument("number", type=int)
    pay.add_argument("amount", type=parse_amount)
    commands.add_parser("export")
    return parser


def main(argv):
    args = _parser().parse_args(argv)
    store = Store(args.database)
    try:
        if args.command == "add":
            store.add(Invoice(args.number, args.customer, args.issued, args.net, args.tax, args.terms))
        elif args.command == "list":
            for one in store.for_customer(args.customer):
                print(one.number, one.customer, format_amount(one.balance), sep="\t")
        elif args.command == "pay":
            store.record_payment(args.number, args.amount)
        else:
            print(to_csv(store.all()), end="")
    except ValueError as error:
        print(f"billing: {error}", file=sys.stderr)
        return 1
    return 0
