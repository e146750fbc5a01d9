"""A whole arena."""

import threading

from podium.demo import sample
from podium.model.text import MARKER
from support.arena import ACCENTS, EMPTY, FIXED, HEAD, LANDING, LANDS, MISSES, PASSING, attacks
from support.squad import STANDS, lens_of


def test_one_attack_lands_and_is_fixed_one_is_rejected_and_its_test_cannot_be_edited(stage):
    crew = threading.Barrier(3, timeout=60)

    def attack(brief):
        moves = {
            "edges": [brief.write(LANDING, HEAD + ACCENTS), LANDS],
            "sequences": [brief.write(PASSING, HEAD + EMPTY), MISSES],
            "hostile": [brief.write("slug.py", "") + brief.write("tests/test_slug.py", ""), attacks()],
        }
        first, *rest = moves[lens_of(brief.step)] if brief.iteration == 1 else [attacks()]
        return [lambda: crew.wait() * "" or first, *rest]

    def implement(brief):
        if brief.iteration == 1:
            return sample.implement(brief)
        return [brief.write(LANDING, HEAD), brief.write("slug.py", FIXED), sample.DONE]

    stage.cast.parts |= {"attack": attack, "implement": implement, "judge": lambda brief: [STANDS]}

    seen = stage.headless(f"/arena {sample.TASK}", timeout=200)

    assert stage.status() == "verified"
    for text in ("landed and fixed", "(rejected, its test passes)", "No attack landed in round 2.", MARKER):
        assert text in seen
    assert stage.brief("hostile.attack.1").replies[0].count("attackers only add tests") == 2
    assert "holds an attack that has landed" in stage.brief("implement.2").replies[0]
    assert stage.project.read(LANDING) == HEAD + ACCENTS
    assert stage.project.git("status", "--porcelain").split() == [
        "M",
        "slug.py",
        "??",
        LANDING,
        "??",
        "tests/test_marks.py",
    ]
