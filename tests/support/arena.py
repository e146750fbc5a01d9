"""Attacks on the demo's project. Its usual fix loses accented letters."""

from podium.demo import sample

FIXED = sample.RIGHT.replace("[a-z0-9]", r"[^\W_]")
HEAD = "from slug import slugify\n"
ACCENTS = '\n\ndef test_accents():\n    assert slugify("Café") == "café"\n'
EMPTY = '\n\ndef test_empty():\n    assert slugify("") == ""\n'
LANDING, PASSING = "tests/test_attack_accents.py", "tests/test_attack_empty.py"


def claim(test, title="Accents are lost", severity="high"):
    return {"title": title, "severity": severity, "fix": "Keep them.", "test": test}


def attacks(*claims):
    return {"summary": "I tried.", "findings": list(claims)}


LANDS = attacks(claim(f"{LANDING}::test_accents"))
MISSES = attacks(claim(f"{PASSING}::test_empty", "An empty title crashes"))
