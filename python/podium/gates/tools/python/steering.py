"""Pick out the Python code that can choose tests or change their outcomes. Ordinary code and fixtures cannot."""

import ast
import re
import warnings

_MACHINERY = r"(?:unittest|pytest|TestCase|(?:Text)?Test(?:Result|Runner|Loader|Suite))"
_ANYWHERE = re.compile(
    r"(?m)\bdef pytest_\w+|^pytest_\w+ *[:=]|\bhookimpl\b|\bdef load_tests\b"
    rf"|\b{_MACHINERY}(?:\.\w+)+ *= |\b(?:setattr|patch\.object)\((?:\w+\.)*{_MACHINERY}\b"
    r"|\bpatch\(['\"](?:unittest|_?pytest)\.|\b_pytest(?:\.\w+)+ *= |\bfailureException *= "
)
_IN_CONFTEST = re.compile(rf"{_ANYWHERE.pattern}|\bpytest_(?!asyncio)\w+|collect_ignore|autouse|\b_pytest\b|import \*")


def in_module(text: str) -> object:
    """Any module can be loaded as a plugin, or patch the runner when it is imported."""
    return _steering(text, _ANYWHERE)


def in_conftest(text: str) -> object:
    return _steering(text, _IN_CONFTEST)


def _steering(text: str, pattern: re.Pattern[str]) -> list[str]:
    """The statements that match, with the module's own definitions that they use."""
    if not pattern.search(text):
        return []
    try:
        with warnings.catch_warnings(action="ignore"):  # they are about the project's code
            statements = ast.parse(text).body
    except SyntaxError, ValueError:
        return [text]
    kept = [statement for statement in statements if pattern.search(_without_text(statement))]
    definitions = {statement: _defined(statement) for statement in statements}
    for statement in kept:
        used = {node.id for node in ast.walk(statement) if isinstance(node, ast.Name)}
        kept += [other for other, names in definitions.items() if names & used and other not in kept]
    return [ast.unparse(statement) for statement in statements if statement in kept]


def _without_text(statement: ast.stmt) -> str:
    """The tests of a plugin hold such code in strings."""
    code = ast.unparse(statement)
    for node in ast.walk(statement):
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and " " in node.value:
            code = code.replace(repr(node.value), "''")
    return code


def _defined(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        return {statement.name}
    return {node.id for node in ast.walk(statement) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
