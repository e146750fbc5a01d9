"""Tell a number that differs in every run, such as a timing, from one that the change altered. Pure.

No pattern can, so a failure that differs from the base's only in numbers is run again on the same files.
"""

from msgspec.structs import replace

from podium.gates.receipt import Case, Receipt
from podium.model.checks import Check


def suspects(receipt: Receipt, base: Receipt) -> list[Check]:
    old = [case for case in base.cases if case.figures]
    wordings, signatures = {case.figures[0] for case in old}, {case.signature for case in old}

    def is_suspect(case: Case) -> bool:
        return bool(case.figures) and case.figures[0] in wordings and case.signature not in signatures

    failing = {result.check for result in base.results if result.state != "green"}
    return [
        result.check for result in receipt.results if result.check in failing and any(map(is_suspect, result.cases))
    ]


def blanked(receipt: Receipt, again: Receipt) -> Receipt:
    """The outcomes stay those of the first run."""
    second = {case.id: case.figures for case in again.cases if case.figures}

    def blank(case: Case) -> Case:
        other = second.get(case.id)
        if not other or other[:1] != case.figures[:1]:
            return case
        return replace(case, figures=tuple(a if a == b else "" for a, b in zip(case.figures, other, strict=True)))

    results = tuple(replace(result, cases=tuple(map(blank, result.cases))) for result in receipt.results)
    return replace(receipt, results=results)


def is_alike(was: Case, now: Case) -> bool:
    if was.signature == now.signature:
        return True
    pairs = zip(was.figures, now.figures, strict=False)
    return bool(was.figures) and "" in now.figures and all(old == new for old, new in pairs if old and new)
