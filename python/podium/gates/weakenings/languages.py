"""What Podium has to know about a language. Patterns stay text, so that a hook compiles only those that it uses.

From `opening` on, they see code in which comments are blank and each string is a run of double quotes.
"""

from msgspec import Struct

_NEVER = "(?!)"
_DOUBLE = r'"(?>(?:[^"\\\n]++|\\[\s\S])*)"'
_SINGLE = r"'(?>(?:[^'\\\n]++|\\[\s\S])*)'"
_TRIPLE = [rf"{q * 3}(?>(?:[^{q}\\]++|\\[\s\S]|{q}(?!{q * 2}))*){q * 3}" for q in "\"'"]
_SLASHES = r"//[^\n]*|/\*[\s\S]*?(?:\*/|\Z)"
_CODES = r"(?P<codes>[\w@/:-]+(?:[ \t]*,[ \t]*[\w@/:-]+)*)"
# By convention, such a function asserts, even where its definition is out of sight.
_CHECKER = r"_?(?:assert|check|verify|expect)(?:_|[A-Z])\w*(?=!?\()"


class Language(Struct, frozen=True, eq=False):
    suffixes: tuple[str, ...]
    test_file: str
    comment: str
    string: str
    suppression: str
    """Sees comments too. `kind` is the directive, and `codes` the rules to which it is limited."""
    opening: str
    """The start of an `attribute`, or of a `group` or `function` by that name. A name may be a string."""
    test: str
    """Tells a test from a helper, by its attributes and opening."""
    skip: str
    assertion: str
    """The start of a statement that fails unless something holds."""
    failure: str
    """A call that always fails, with the condition that leads to it."""
    muffled: str
    """The start of a block that never runs, or whose failures are dropped."""
    closure: str
    swallow: str = _NEVER
    """A handler, after a `try` block, that catches failed assertions."""
    inline: str = _NEVER
    """Where the tests begin in a file that is no test file."""
    indented: bool = False


PYTHON = Language(
    suffixes=(".py", ".pyi"),
    test_file=r"(?:^|/)(?:tests?|testing|test_[^/]*|[^/]*_tests?|conftest)(?:/|\.py$)",
    comment=r"#[^\n]*",
    string="|".join([*_TRIPLE, _DOUBLE, _SINGLE]),
    suppression=r"(?P<kind>#[ \t]*(?:(?:(?:ruff|flake8): *)?(?i:noqa)|(?:type|pyright|ty|pyrefly): *ignore|nosec"
    r"|pylint: *(?:disable|skip-file)|mypy: *(?:ignore-errors|disable-error-code)|pyright: *\w+ *= *false"
    rf"|pragma: *no (?:cover|branch))|@(?:\w+\.)*(?:flaky|no_type_check)\b|\.mark\.flaky\b)(?:[:=\[] *{_CODES})?",
    opening=r"(?m)^[ \t]*+(?:(?P<attribute>@)|class (?P<group>\w+)|(?:async )?def (?P<function>\w+))",
    test=r"(?s)^(?!.*\bfixture\b).*\bdef test",
    skip=r"\.mark\.(?:skip|xfail)|@(?:unittest\.)?(?:skip|expectedFailure)|\bpytest\.(?:skip|xfail)\(|\.skipTest\(",
    assertion=rf"\b(?:assert\b|{_CHECKER}|(?:raises|warns|deprecated_call)(?=\())",
    failure=r"\b(?:(?:pytest|self)\.fail\(|raise AssertionError)",
    muffled=r"\b(?:(?:if|while) (?:False|0|None|not True|(?:typing\.)?TYPE_CHECKING)(?::| and\b)"
    r"|if [^\n]{1,200} and False:|for [\w, ]+ in (?:\[\]|\(\)|range\(0\)):"
    r"|with [\w.]*(?:suppress|[rR]aises)\((?:[\w.]+, )*AssertionError\)"
    r"|with [\w.]*suppress\([^)\n]*\b(?:Base)?Exception)",
    closure=r"\bdef (?P<name>\w+)",
    swallow=r"except\*?(?:\s*:|[^:]*\b(?:AssertionError|(?:Base)?Exception)\b)",
    indented=True,
)
_PLACEHOLDER = rf"""\$\{{(?>(?:[^{{}}'"`\n]++|{_DOUBLE}|{_SINGLE}|`[^`\n]*+`)*)\}}"""
_TITLE = r'(?:\.\w+)*(?:(?:(?<=each|\.for)|(?<=If))[\s\S]{1,4000}?[)"]\s*)?\(\s*'
JAVASCRIPT = Language(
    suffixes=(".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts"),
    test_file=r"(?:^|[/._-])(?:tests?|specs?|__tests__|e2e)[/._-]",
    comment=_SLASHES,
    string=rf"{_DOUBLE}|{_SINGLE}|`(?>(?:[^`\\$]++|\\[\s\S]|{_PLACEHOLDER}|\$)*)`"
    r"|/(?:(?<=[(,=:\[!]/)|(?<=[,=:&|?>] /)|(?<=  /))(?![ >])(?>(?:[^/\\\n\[]|\\.|\[(?>(?:[^\]\\\n]|\\.)*)\])+)/",
    suppression=r"(?P<kind>(?:eslint|oxlint|tslint)[-:]disable[\w-]*|@ts-(?:ignore|nocheck|expect-error)|biome-ignore"
    r"|deno-lint-ignore[\w-]*|(?:istanbul|c8|v8) ignore|\.retryTimes\(|this\.retries\(|\b(?:it|test|describe)\.only\b"
    rf"|[\"'], *\{{ *retr(?:y|ies):)(?:(?<=able|line) +(?!--){_CODES})?",
    opening=rf'(?<![\w.$])(?:(?:[xf]?describe|suite|context|test\.describe){_TITLE}(?P<group>"+|[\w.]+(?=,))'
    rf"|(?:(?:[xf]?it|x?test|specify|Deno\.test){_TITLE}(?=\"+\s*,)|function\*? +"
    r"|const (?=\w+ = (?:async )?(?:function\b|(?:\([^()]*\)|\w+)(?::[^=\n]*)? =>)))"
    r'(?P<function>"+|\w+))',
    test=r'"$',
    skip=r"^x(?:it|test|describe)\b|^\w+(?:\.\w+)*\.(?:skip|skipIf|todo|fails|failing|fixme|expectFailure)\b"
    r"|\b(?:t|this|ctx|context)\.(?:skip|todo)\(|^[^{]*\{ *(?:skip|todo|expectFailure):",
    assertion=r"(?<![\w$])(?:(?:expect(?:\.soft)?|expectTypeOf|assertType)(?=[(<])|assert(?:\.\w+)*(?=\()"
    rf"|{_CHECKER}|should(?=[.(])|t\.(?:is|not|ok|true|false|\w*[eE]qual|throws\w*|match|same)(?=\()"
    r"|(?<!\.)(?:(?:deep|strict|deepStrict)Equal|equal|ok|throws|rejects)(?=\())",
    failure=r"(?<![\w.])(?:(?:assert\.|expect\.|t\.)?fail\()",
    muffled=r"\b(?:if|while) ?\((?:(?:false|0)(?:\)| &&)|[^\n]{1,200}&& false\))",
    closure=r"=> ?\{|\bfunction\b ?(?P<name>\w+)?",
    swallow=r"catch\b",
)
GO = Language(
    suffixes=(".go",),
    test_file=r"_test\.go$|(?:^|/)test\w*/",
    comment=_SLASHES,
    string=rf"{_DOUBLE}|{_SINGLE}|`[^`]*`",
    suppression=rf"(?P<kind>// ?(?:nolint|lint:(?:file-)?ignore|#nosec|revive:disable))(?::{_CODES})?",
    opening=r"(?m)^func (?:\([^)]*\) )?(?P<function>\w+)",
    test=r" (?:Test(?!Main$)|Fuzz|Example)\w*$",
    skip=r"\.Skip(?:f|Now)?\(",
    assertion=rf"\b(?:(?:assert|require|qt)\.(?!New\()\w+(?=\()|{_CHECKER}|Expect(?=\())",
    failure=r"\b(?:if [^\n]{1,300}\{\s*)?(?:t|tb|b|f)\.(?:Error|Fatal|Fail)\w*\(",
    muffled=r"\bif (?:false(?: \{| &&)|[^\n]{1,200}&& false \{)",
    closure=r"\bfunc\(",
)
RUST = Language(
    suffixes=(".rs",),
    test_file=r"(?:^|/)tests?(?:/|\.rs$)",
    comment=_SLASHES,
    string=r'r(?<![^\Wb]r)(?P<hashes>#*)"[\s\S]*?(?:"(?P=hashes)|\Z)|"(?>(?:[^"\\]++|\\[\s\S])*)"'
    r"|'(?:[^'\\\n]|\\.[^'\n]{0,8})'",
    suppression=r"(?P<kind>(?:#!?\[|cfg_attr\([^\n]{0,200}, *)(?:allow|expect)\("
    rf"|#\[(?:\w+::)?(?:flaky_test|retry)\b)\s*{_CODES}?",
    opening=r"(?m)^[ \t]*+(?:(?P<attribute>#\[)|(?:pub(?:\(\w+\))? )?(?:mod (?P<group>\w+)(?= \{)"
    r"|(?:(?:async |unsafe )*fn |macro_rules! |\w*test\w*!\(\s*)(?P<function>\w+)))",
    test=r"#\[(?:\w+::)*(?:\w*test|test_case|quickcheck)\b|test\w*!\(",
    skip=r"#\[(?:ignore\b|cfg\((?:any\(\)|false|FALSE)\))",
    assertion=rf"\b(?:(?:(?:debug_|prop_)?assert|eq)\w*(?=!\s*[(\[{{])|{_CHECKER}|should_panic\b|unwrap_err(?=\())",
    failure=r"\b(?:panic|unreachable)!\(",
    muffled=r"\b(?:if|while) false(?: \{| &&)|\blet _\w* = (?:[\w:]*catch_unwind\(|(?:move )?\|\|)",
    closure=r"\| ?\{|\bfn (?P<name>\w+)",
    inline=r"#\[cfg\((?:all\()?test\b[^\n]*\s*(?:pub\S* )?mod \w+ \{|#\[(?:\w+::)*test\b",
)
LANGUAGES = (PYTHON, JAVASCRIPT, GO, RUST)


def language_of(path: str) -> Language | None:
    return next((language for language in LANGUAGES if path.endswith(language.suffixes)), None)
