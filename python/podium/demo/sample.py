"""The demo's project, and the parts that its agents play. Loid's first attempt is wrong, and he says it is right."""

from podium.demo.cast import Brief, Move, Part

TASK = "Make slugify drop punctuation"
FILES = {
    ".gitignore": "__pycache__/\n.pytest_cache/\n",
    "pyproject.toml": '[tool.pytest.ini_options]\ntestpaths = ["tests"]\n',
    "slug.py": 'def slugify(title):\n    return "-".join(title.lower().split())\n',
    "tests/test_slug.py": """from slug import slugify


def test_joins_words():
    assert slugify("Hello World") == "hello-world"


def test_keeps_digits():
    assert slugify("Top 10") == "top-10"
""",
}
WRONG = 'import re\n\n\ndef slugify(title):\n    return "-".join(re.findall(r"[a-z]+", title.lower()))\n'
RIGHT = WRONG.replace("[a-z]", "[a-z0-9]")
NEW_TEST = """from slug import slugify


def test_drops_punctuation():
    assert slugify("Hello, World!") == "hello-world"
"""
TICKET = {
    "id": "t1",
    "title": "Drop punctuation",
    "description": "Keep only letters and digits in slug.py.",
    "acceptance": ['slugify("Hello, World!") gives "hello-world"'],
    "files": ["slug.py", "tests/*"],
    "depends_on": [],
}
EXPLORATION = {"summary": "slugify splits on spaces only.", "files": [{"path": "slug.py", "why": "holds slugify"}]}
PLAN = {"summary": "Match runs of letters and digits.", "tickets": [TICKET]}
DONE = {"status": "done", "summary": "slugify drops punctuation. All tests pass."}
APPROVAL = {"summary": "The pattern keeps letters and digits, and nothing else changes.", "findings": []}
EVIDENCE = {
    "number": 1,
    "met": True,
    "evidence": "Called it.",
    "tests": ["tests/test_marks.py::test_drops_punctuation"],
}
VERIFICATION = {"summary": "It works as asked.", "criteria": [EVIDENCE]}


def implement(brief: Brief, source: str = RIGHT) -> list[Move]:
    return [brief.write("slug.py", source) + brief.write("tests/test_marks.py", NEW_TEST), DONE]


def implement_and_check(brief: Brief) -> list[Move]:
    return [implement(brief)[0], brief.check(), DONE]


def wrong_at_first(brief: Brief) -> list[Move]:
    return implement(brief, WRONG if brief.iteration == 1 else RIGHT)


PARTS: dict[str, Part] = {
    "explore": lambda brief: [EXPLORATION],
    "plan": lambda brief: [PLAN],
    "implement": implement,
    "review": lambda brief: [APPROVAL],
    "verify": lambda brief: [brief.check(), VERIFICATION],
}
