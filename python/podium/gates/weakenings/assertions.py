"""Read what one function asserts, leaving out whatever cannot fail."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator

from msgspec import Struct

from podium.gates.weakenings.code import Code, is_constant, pattern

# Words that say how something is asserted, and so differ between styles, as opposed to what is asserted.
_STYLE = (
    r"\b(?:_?assert\w*|expect|require|should|to(?:[A-Z]\w*)?|be|not|is|in|if|self|pytest|t|raises|\w*[eE]qual\w*"
    r'|ok|True|False|None|true|false|null|nil|undefined|Errorf?|Fatalf?)\b|\b[rbuf]{1,2}(?=")|\b\d[\w.]*'
)
_INERT = r"\.to\w*|\.not\b|\(t,|\b(?:not|is|in|or|and|[Tt]rue|[Ff]alse|None|null|nil|undefined|\d[\w.]*)\b"
_EXACT = (
    r"[=!]=|\bis\b|(?<!partialDeepStrict)[eE]qual|\beq|_eq|assertIs(?:None)?\b|toBe(?:Null|Undefined)?\b|Snapshot"
    r"|\.(?:Nil|NoError|Len)\b"
)
_APPROXIMATE = (
    r"(?i)\b(?:(?:math|np|numpy)\.)?\w*(?:approx(?:imately)?(?:_eq)?|almost_?equals?|is_?close|allclose|assert_close"
    r"|closeTo|InDelta|InEpsilon|(?:relative|abs_diff|ulps)_eq)(?=!?\()"
)
_TOLERANCE = r"\b(?:abs|rel|[ar]tol|(?:abs|rel)_tol|delta|places|decimal|epsilon|max_relative) ?=(?!=)"
_NEGATION = r"\bnot\b|(?<![\w)\]])!(?!=)|!=|(?:[a-z.]Not|\bnot)[A-Z(]|_ne\b|(?:assert|\.)False\b|Falsy"
_ONE_OPERAND = r"(?:debug_)?assert(?:True|False|\.ok)?|ok"
_ALWAYS = (
    r"(?:\bor|\|\|)\s+(?:[Tt]rue|1)\s*(?:\)|$)|^[\s(!]*(?:[Tt]rue|1)\s+(?:or\b|\|\|)"
    r'|^\s+\([^()]*(?:\([^()]*\)[^()]*)*,\s*"+[\s,]*\)\s*$'  # A tuple is always true.
)
_EXPECTED = r"\b(?:want|expect)\w*[ \t]*(?::=|=(?![=>])|:(?!\s*\n))|\.(?:parametrize|each)\("
_LEAD = 200
_RETURN = r"\breturn\b(?: None| undefined| Ok\(\(\)\))?[ \t]*(?:[;}]|$)"


class Assertion(Struct, frozen=True):
    callee: str
    subject: tuple[str, ...]
    """The names and literals in it, whatever the style."""
    is_exact: bool
    is_negated: bool
    names: tuple[str, ...]
    slack: int
    """1 if it compares approximately, and 2 if it also sets the tolerance."""


class Claims(Struct, frozen=True):
    assertions: list[Assertion]
    calls: Counter[str]
    expected: Counter[str]
    """The literals in assertions, in tables of cases, and in variables that are named as expectations."""
    exits: int
    """How many times it may return with assertions still to come."""
    loops: int


def read_claims(whole: Code) -> Claims:
    code, language = _live(whole), whole.language
    assertions, places, ends, expected = [], [], set(), Counter[str]()
    stand_ins = {found[1] for found in code.find(r"\b(\w+) = (?:\w+\.)?approx\(")}
    for found in code.find(rf"(?P<failure>{language.failure})|{language.assertion}"):
        is_failure = bool(found["failure"])
        start, end = found.span() if is_failure else (found.start(), _operands_end(code, found))
        if not is_failure and _is_trivial(code, found, end):
            continue
        masked, values = code.masked[start:end], code.values(start, end)
        if is_failure and pattern(r"if (.+) != \1 \{").match(code.text, start, end):
            continue
        bare, slack = _without_slack(masked)
        words = pattern(r"\w+").findall(pattern(_STYLE).sub("", bare))
        slack = slack or int(not stand_ins.isdisjoint(words))
        subject = tuple(sorted([*words, *(value for value in values if not is_constant(value))]))
        is_negated = (len(pattern(_NEGATION).findall(masked)) + is_failure) % 2 == 1
        is_exact = not is_negated and not slack and bool(pattern(_EXACT).search(masked))
        assertions.append(Assertion(found[0], subject, is_exact, is_negated, tuple(sorted(words)), slack))
        expected.update(values)
        places.append(start)
        if is_failure:
            ends.add(code.statement_end(found.end() - 1))
    expected.update(_tabled(code))
    calls = Counter(pattern(r"\b(?!(?:it|test|func|function|parametrize)\b)(\w++)!?\(").findall(code.masked))
    loops = len(pattern(r"\b(?:for|forEach|each|parametrize|case)\b").findall(code.masked))
    return Claims(assertions, calls, expected, _exits(code, places, ends), loops)


def _without_slack(masked: str) -> tuple[str, int]:
    bare, approximations = pattern(_APPROXIMATE).subn("", masked)
    if not approximations:
        return masked, 0
    bare, tolerances = pattern(_TOLERANCE).subn("", bare)
    return bare, 2 if tolerances else 1


def _tabled(code: Code) -> Counter[str]:
    """The expectations that are written apart from the assertions."""
    values, end = Counter[str](), 0
    for found in code.find(_EXPECTED):
        if found.start() >= end:
            start = code.reach(found.end(), ",") if found[0] == ".parametrize(" else found.end()
            end = code.reach(start, r"\Z" if found[0].endswith("(") else r"[,;\n]")
            values.update(code.values(start, end))
            for label in pattern(r"\bids?=").finditer(code.masked, start, end):
                values.subtract(code.values(label.end(), code.reach(label.end(), ",")))
    return +values


def _operands_end(code: Code, found: re.Match[str]) -> int:
    """Where the assertion ends, or its message begins."""
    if code.language.indented and found[0] == "assert":
        return code.reach(found.end(), r"[,;]|\n(?<!\\\n)")
    bracket = pattern(r"!?\(").match(code.masked, found.end())
    if bracket and pattern(_ONE_OPERAND).fullmatch(found[0]):
        return code.reach(bracket.end(), ",")
    return code.statement_end(found.end())


def _is_trivial(code: Code, found: re.Match[str], end: int) -> bool:
    masked, text = code.masked[found.end() : end], code.text[found.end() : end]
    # What `mock.assert_called()` or `request.expect(200)` looks at comes before it.
    is_method = code.masked.endswith(".", 0, found.start()) and not code.masked.endswith("self.", 0, found.start())
    if is_method or found[0] == "should_panic":
        return False
    if not pattern(r"\w").search(pattern(_INERT).sub("", masked)):
        always_fails = pattern(r"[\s(!]*(?:[Ff]alse|0)[\s)]*").fullmatch(masked) and "False" not in found[0]
        return not (always_fails or "{" in text or pattern(r"\(\)|^\.").match(masked) or _is_helper(found[0]))
    if pattern(_ALWAYS).search(masked) or (found[0] == "expect" and code.closers.get(found.end()) == end):
        return True
    operands = "".join(text.split()).removeprefix("!").replace("(t,", "(").rstrip("),")
    sides = pattern(r"===?|\)\.to(?:Be|\w*Equal)\(").split(operands)
    if len(sides) == 1 and pattern(_EXACT).search(found[0]):
        parts = operands.split(",")
        sides = [",".join(parts[: len(parts) // 2]), ",".join(parts[len(parts) // 2 :])]
    return len(sides) == 2 and sides[0].strip("(),") == sides[1].strip("(),")


def _is_helper(callee: str) -> bool:
    """Such a function is given literals, and itself calls what it checks."""
    return not pattern(r"(?:debug_)?assert(?:_eq|_ne|[A-Z.]\w+)?|expect|require\.\w+|t\.\w+|ok|\w*[eE]qual").fullmatch(
        callee
    )


def _live(code: Code) -> Code:
    """With everything blank that never runs, or whose failure nobody sees."""
    masked, at = [], 0
    for start, end in sorted(_dead(code)):
        if end > at:
            start = max(start, at)
            masked += [code.masked[at:start], " " * (end - start)]
            at = end
    return Code(code.language, code.text, "".join(masked) + code.masked[at:]) if masked else code


def _dead(code: Code) -> Iterator[tuple[int, int]]:
    for found in code.find(code.language.muffled):
        yield found.start(), code.extent(found.start())
    yield from _swallowed(code)
    yield from _never_called(code)
    yield from _after_return(code)


def _swallowed(code: Code) -> Iterator[tuple[int, int]]:
    language = code.language
    for found in code.find(r"\btry\s*[:{]"):
        reaction = pattern(rf"\b(?:raise|throw)\b|\b(?:done|reject)\(\w|{language.assertion}|{language.failure}")
        at = end = code.block_end(found.start())
        while handler := pattern(r"\s*+(?=except\b|catch\b)").match(code.masked, at):
            start, at = handler.end(), max(code.block_end(handler.end()), handler.end() + 1)
            if pattern(language.swallow).match(code.masked, start) and not reaction.search(code.masked, start, at):
                yield found.start(), end


def _never_called(code: Code) -> Iterator[tuple[int, int]]:
    named = [found for found in code.find(code.language.closure) if found.groupdict().get("name")]
    mentions = Counter(pattern(r"\w+").findall(code.masked) if named else ())
    for found in named:
        # A decorator, a class, or a call that takes the function as its argument may run it.
        lead = code.masked[max(0, found.start() - _LEAD) : found.start()].removesuffix("async ").rstrip()
        is_handed_over = pattern(r"(?:[(,=:]|return|@[^\n]*|\n\s*\))\Z(?<!\):)").search(lead)
        if mentions[found["name"]] == 1 and not is_handed_over and not mentions.keys() & {"class", "impl"}:
            yield found.start(), code.block_end(found.start())


def _after_return(code: Code) -> Iterator[tuple[int, int]]:
    if code.language.indented:
        colon = code.reach(max(0, code.masked.find("def ")), ":")
        body = pattern(r":\s*\n([ \t]+)(?=\S)").match(code.masked, colon)
        if (
            body
            and (at := code.masked.find(f"\n{body[1]}return")) >= 0
            and pattern(r"\s+return\b").match(code.masked, at)
        ):
            yield code.statement_end(at + 1), len(code.masked)
        return
    end = 0
    for found in code.find(r"\breturn\b"):
        lead = code.masked[max(0, found.start() - _LEAD) : found.start()].rstrip()
        if found.start() >= end and not pattern(r"(?:\bif ?\(.*\)|\belse|=>|[|=])\Z|^\s*\) *\Z").search(
            lead.rpartition("\n")[2]
        ):
            start = code.statement_end(found.end())
            end = code.reach(start, r"\bcase\b|\bdefault:|\bfunction\b")
            yield start, end


def _exits(code: Code, assertions: list[int], after_failures: set[int]) -> int:
    returns = [found.start() for found in code.find(f"(?m){_RETURN}")]
    if not returns:
        return 0
    closures = [(found.start(), code.block_end(found.start())) for found in code.find(code.language.closure)][::-1]
    count, ends = 0, [len(code.masked) + 1]
    failed = {code.reach(end, r"[^\s;]") for end in after_failures}
    for at in returns:
        while closures and closures[-1][0] < at:
            ends.append(closures.pop()[1])
        while ends[-1] <= at:
            ends.pop()
        count += at not in failed and bisect_left(assertions, at) < bisect_left(assertions, ends[-1])
    return count
