"""Turn a receipt, and the base's, into a verdict. Pure."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from podium.gates.compare import Edits, Match, compare, pair, unreported
from podium.gates.names import is_named
from podium.gates.output import digest, signature
from podium.gates.receipt import Diagnostic, Receipt, Result
from podium.model.checks import Assessment, CheckSummary, Counts, Problem, Verdict, Weakening
from podium.model.settings import SETTINGS_FILE
from podium.model.text import count

_LISTED = 50
_FINISHED = ("green", "itemised")
_WEAKENINGS = {
    "gone": ("gone", "ran on the base and no longer does"),
    "newly_skipped": ("skipped", "ran on the base and is now skipped or expected to fail"),
}


class _Judgement(Struct, frozen=True):
    summary: CheckSummary
    problems: list[Problem]
    doubts: list[Problem]
    weakenings: list[Weakening]
    old_failures: list[str]
    matches: list[Match]


def assess(
    receipt: Receipt, base: Receipt | None, edits: Edits, mentions: str = "", weakenings: Sequence[Weakening] = ()
) -> Assessment:
    """Without a base, every failure is a problem."""
    before = {result.check: result for result in base.results} if base else {}
    judged = [_judge(result, before.get(result.check), edits, mentions) for result in receipt.results]
    compared = [case for result in receipt.results if result.check in before for case in before[result.check].cases]
    weakenings = unreported(weakenings, compared, receipt.cases)
    problems = [problem for one in judged for problem in one.problems]
    doubts = [doubt for one in judged for doubt in one.doubts]
    if not any(result.check.kind == "tests" or result.cases for result in receipt.results):
        doubts.append(Problem("no-tests", f"No check runs tests. Name one under `checks` in {SETTINGS_FILE}."))
    matches = [match for one in judged for match in one.matches] if base else []
    lists = {
        "old_failures": _unique(name for one in judged for name in one.old_failures),
        "new_tests": _unique(
            match.case.id for match in matches if match.before is None and not match.case.is_unloadable
        ),
        "fixed": _unique(match.case.id for match in matches if match.fate == "fixed"),
    }
    return Assessment(
        verdict=_verdict(problems, doubts),
        tree=receipt.tree,
        receipt=receipt.id,
        checks=tuple(one.summary for one in judged),
        tests=Counts(**Counter(str(case.outcome) for case in receipt.cases)),
        problems=tuple(problems[:_LISTED]),
        doubts=tuple(doubts),
        weakenings=_grouped([*weakenings, *(w for one in judged for w in one.weakenings), *_unsound(receipt)]),
        old_failures=lists["old_failures"][:_LISTED],
        new_tests=lists["new_tests"][:_LISTED],
        fixed=lists["fixed"][:_LISTED],
        rewritten=receipt.rewritten,
        cut={name: len(all_) - _LISTED for name, all_ in (("problems", problems), *lists.items()) if all_[_LISTED:]},
    )


def _judge(result: Result, base: Result | None, edits: Edits, mentions: str) -> _Judgement:
    if base and base.state == "unprepared":
        return _without_base(result, base, edits)
    matches = compare(base.cases if base else (), result.cases, edits)
    problems, old_failures = [], []
    for match in matches:
        if match.case.outcome == "failed" and match.fate not in ("gone", "fixed"):
            blame = _blame(match, edits, mentions)
            if blame is None:
                old_failures.append(match.case.id)
            else:
                problems.append(Problem(match.case.id, f"{blame}\n{match.case.message}".strip()))

    added, kept = _new_diagnostics(base.diagnostics if base else (), result.diagnostics, edits)
    problems += added
    old = len(old_failures) + kept
    old_failures += [f"{count(kept, 'error')} of {result.check.name}"] if kept else []

    # Only the absence of a report shows that a script which ran tests has been replaced by one that does not.
    silent = bool(base and base.cases) and not result.cases and result.state == "green"
    detail = "ran no tests" if silent else result.detail
    doubts = []
    if silent or result.state not in _FINISHED:
        trouble = Problem(f"check:{result.check.name}", f"{detail}\n{result.tail}".strip())
        if silent or _is_new_trouble(result, base):
            if not problems or result.state not in ("red", "empty"):
                problems.append(trouble)
        elif result.state == "red":
            why = "it failed on the base too, in a way that Podium cannot compare, so a new failure could be hidden"
            doubts.append(Problem(trouble.id, f"{detail}; {why}\n{result.tail}".strip()))
        elif not problems or result.state != "empty":
            doubts.append(trouble)

    # Tests that a crash kept from running were not removed.
    ran_through = result.state in _FINISHED or (result.state == "red" and bool(result.cases))
    lost = Counter(
        (*_WEAKENINGS[match.fate], match.case.function)
        for match in matches
        if match.fate == "newly_skipped" or (match.fate == "gone" and ran_through and not silent)
    )
    weakenings = [Weakening(f"{group}:{test}", why, str(cases)) for (group, why, test), cases in lost.items()]
    check, verdict, missing = result.check, _verdict(problems, doubts), result.state == "missing"
    summary = CheckSummary(check.name, check.kind, check.run, verdict, detail, result.log, result.seconds, missing, old)
    return _Judgement(summary, problems, doubts, weakenings, old_failures, matches)


def _without_base(result: Result, base: Result, edits: Edits) -> _Judgement:
    """Whatever fails may be old, so it is a doubt."""
    alone = _judge(result, None, edits, "")
    why = Problem(f"base:{result.check.name}", f"The base {base.detail}.\n{base.tail}")
    doubts = [*alone.doubts, why, *alone.problems[:_LISTED]]
    return _Judgement(replace(alone.summary, verdict="unverified"), [], doubts, [], [], [])


def _new_diagnostics(
    before: Sequence[Diagnostic], now: Sequence[Diagnostic], edits: Edits
) -> tuple[list[Problem], int]:
    """The new ones, and how many are old. Lines move, so those that are alike in all else are counted off."""

    def in_file(path: Callable[[str], str]) -> Callable[[Diagnostic], Hashable]:
        return lambda found: (path(found.path), found.code, signature(found.message))

    def on_code(line: Callable[[str, int], str | None]) -> Callable[[Diagnostic], Hashable]:
        """In another file the code must be the same too, or any fix would pay for a new error of its kind."""
        return lambda found: (code := line(found.path, found.line)) and (code, found.code, signature(found.message))

    keys = (on_code(edits.old_line), on_code(edits.new_line)), (in_file(edits.moved), in_file(str))
    alike, old = defaultdict(list), Counter[Hashable]()
    for was, found in pair(list(before), list(now), *keys):
        if found:
            key = in_file(str)(found)
            alike[key].append(found)
            old[key] += was is not None
    problems = []
    for key, group in alike.items():
        if len(group) > old[key]:
            first, lines = group[0], ", ".join(map(str, sorted(found.line for found in group if found.line)[:10]))
            place = f" (line {lines}{f'; {old[key]} of them on the base too' if old[key] else ''})" if lines else ""
            problems.append(Problem(f"{first.path}: {first.code}", f"{first.message}{place}"))
    return problems, old.total()


def _blame(match: Match, edits: Edits, mentions: str) -> str | None:
    """What to say above a failure's message, or None if the failure is excused as old."""
    if match.before is None or match.fate == "newly_failing":
        return ""
    if match.fate == "failing_differently":
        return "It failed on the base too, but in another way."
    if is_named(match.case, mentions) or is_named(match.before, mentions):
        return "It failed on the base too, but the task names it, so it must pass."
    old, new = edits.old_body(match.before.function), edits.new_body(match.case.function)
    if old and new and old != new:
        return "It failed on the base too, but the change edits it, so it must pass."
    return None


def _unsound(receipt: Receipt) -> list[Weakening]:
    """What makes a pass here no promise of a pass elsewhere."""
    return [
        *(Weakening(f"flaky:{name}", "failed on these same files before it passed") for name in receipt.flaky),
        *(Weakening(f"flaky:{case.function}", "passed only on a retry") for case in receipt.cases if case.retried),
        *(Weakening(f"ignored:{path}", "git ignores this new source file") for path in receipt.ignored),
    ]


def _is_new_trouble(result: Result, base: Result | None) -> bool:
    if base is None:
        return result.state == "red"
    return base.state in _FINISHED or (result.state == "red" and base.state == "empty" and not base.cases)


def _verdict(problems: Sequence[Problem], doubts: Sequence[Problem]) -> Verdict:
    return "failed" if problems else "unverified" if doubts else "passed"


def _unique(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(names))


def _grouped(weakenings: Sequence[Weakening]) -> tuple[Weakening, ...]:
    """Each one blocks, so none may be cut: a long list is folded by file, and if need be by group."""
    found = list(dict.fromkeys(weakenings))
    folded = found
    for separator in ("::", ":"):
        if len(folded) > _LISTED:
            groups = defaultdict(list)
            for weakening in found:
                groups[weakening.id.partition(separator)[0]].append(weakening)
            folded = [
                Weakening(name, f"{len(group)} in all, such as {group[0].id}", digest(group)) if group[1:] else group[0]
                for name, group in groups.items()
            ]
    return tuple(folded)
