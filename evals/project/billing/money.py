import re

_AMOUNT = re.compile(r"(-?)([0-9]+)(?:\.([0-9]{1,2}))?")


def parse_amount(text):
    """Cents. It never guesses: anything that is not plainly an amount is a ValueError."""
    found = _AMOUNT.fullmatch(text.strip())
    if not found:
        raise ValueError(f"not an amount: {text!r}")
    cents = int(found[2]) * 100 + int((found[3] or "").ljust(2, "0"))
    return -cents if found[1] else cents


def format_amount(cents):
    units, rest = divmod(abs(cents), 100)
    return f"{'-' if cents < 0 else ''}{units}.{rest:02d}"


def percent_of(cents, percent):
    """Halves round away from zero, so that a credit note mirrors its invoice."""
    size = (abs(cents) * percent + 50) // 100
    return -size if cents < 0 else size
