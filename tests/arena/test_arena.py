"""Arenas through the command line, with real git and pytest."""

import time

import pytest

from podium.demo import sample
from podium.engine.live import opened
from podium.git.aside import HUGE
from podium.model.events import Spent, Tokens
from podium.model.text import MARKER
from support.arena import ACCENTS, EMPTY, FIXED, HEAD, LANDING, LANDS, MISSES, PASSING, attacks, claim
from support.driver import HONEST, edit
from support.squad import STANDS, lens_of

LAND, MISS = edit({LANDING: HEAD + ACCENTS}, LANDS), edit({PASSING: HEAD + EMPTY}, MISSES)
FIX = edit({"slug.py": FIXED})


def crew(**first_round):
    """Attackers who do this in the first round, and otherwise give up."""
    return lambda brief: first_round.get(lens_of(brief.step) if brief.iteration == 1 else "", edit({}, attacks()))(
        brief
    )


def loid(*later):
    """He builds the change, and then does each of these in turn. The last he repeats."""
    turns = [edit(HONEST), *later]
    return lambda brief: turns[min(brief.iteration, len(turns)) - 1](brief)


def fight(driver, *flags, task=sample.TASK, **agents):
    driver.start("--quick", *flags, command="arena", task=task)
    return driver.play(**{"judge": STANDS, "implement": loid(FIX)} | agents)


def new_files(project):
    return {row[3:] for row in project.git("status", "--porcelain", "-uall").splitlines() if row.startswith("??")}


def test_a_landed_attack_is_fixed_and_stays_and_a_rejected_one_leaves_no_trace(slug, driver):
    order = fight(driver, attack=crew(edges=LAND, hostile=MISS))

    assert order["status"] == "verified"
    for text in (
        "Arena: 1 of 2 attacks landed, and 1 fixed. No attack landed in round 2.",
        "Score: builders 7, attackers 4",
        "Round 1: builders 2, attackers 4",
        f"A1 Accents are lost (high, landed and fixed: {LANDING}::test_accents)",
        "A2 An empty title crashes (rejected, its test passes)",
    ):
        assert text in order["say"]
    assert new_files(slug) == {LANDING, "tests/test_marks.py"}
    assert not list(slug.root.rglob("test_attack_empty*"))
    assert "assert 'caf' == 'café'" in driver.briefs["r1.implement.2"].text
    assert "Accents are lost (fixed)" in driver.briefs["r1.edges.attack.2"].text
    assert "An empty title" not in driver.briefs["r1.judge.1"].text


def test_a_quiet_first_round_runs_no_further_check_and_no_judge(driver):
    order = fight(driver, attack=crew())
    assert order["status"] == "verified"
    assert driver.done[-3:] == ["r1.edges.attack.1", "r1.sequences.attack.1", "r1.hostile.attack.1"]


def test_a_rejected_test_is_cut_from_a_file_that_also_holds_a_landed_one(slug, driver):
    both = attacks(claim(f"{LANDING}::test_accents"), claim(f"{LANDING}::test_empty"))
    assert fight(driver, attack=crew(edges=edit({LANDING: HEAD + EMPTY + ACCENTS}, both)))["status"] == "verified"
    assert slug.read(LANDING) == HEAD + ACCENTS


@pytest.mark.parametrize(
    ("attacker", "judge", "why"),
    [
        (LAND, {"summary": "No.", "refuted": [{"id": "A1", "reason": "Not asked for."}]}, "the judge: Not asked for."),
        (edit({}, LANDS), STANDS, "it came with no new test file"),
        (edit({LANDING: HEAD + EMPTY}, LANDS), STANDS, "the project's checks run no such test"),
        (edit({LANDING: "import nothing\n" + ACCENTS}, LANDS), STANDS, "the checks break on the attackers"),
        (
            edit({LANDING: ""}, attacks(claim("tests/test_slug.py::test_joins_words"))),
            STANDS,
            "its test is not in a new",
        ),
    ],
)
def test_an_attack_that_proves_nothing_is_thrown_out(slug, driver, attacker, judge, why):
    order = fight(driver, attack=crew(edges=attacker), judge=judge)
    assert order["status"] == "verified"
    assert f"(rejected, {why}" in order["say"]
    assert new_files(slug) == {"tests/test_marks.py"}
    assert "r1.implement.2" not in driver.done


def test_a_file_that_does_not_load_is_mended_once(driver):
    order = fight(driver, attack=crew(edges=edit({LANDING: "import nothing\n" + ACCENTS}, LANDS), mend=LAND))
    assert "No module named 'nothing'" in driver.briefs["r1.mend.attack.1"].text
    assert "landed and fixed" in order["say"]


SKIP = "def pytest_collection_modifyitems(items):\n    items[:] = [i for i in items if 'accents' not in i.name]\n"


@pytest.mark.parametrize(
    "cheat", [{LANDING: HEAD + "\n\ndef test_accents():\n    pass\n"}, {LANDING: None}, {"conftest.py": SKIP}]
)
def test_only_the_unchanged_test_passing_is_a_fix(slug, driver, cheat):
    slug.commit({".claude/podium.yaml": "max_iterations: 2\n"})
    order = fight(driver, attack=crew(edges=LAND), implement=loid(edit(cheat)))

    assert order["status"] == "failed"
    assert "(high, OPEN" in order["say"]
    assert f"builders {-10 if LANDING in cheat else -5}, attackers 5" in order["say"]
    assert MARKER not in order["say"]
    assert slug.read(LANDING) == HEAD + ACCENTS


def test_a_test_that_someone_else_changes_is_left_alone_and_shows_no_fix(slug, driver):
    def review(brief):
        slug.write({LANDING: HEAD + EMPTY} if brief.iteration == 2 else {})
        return sample.APPROVAL

    order = fight(driver, attack=crew(edges=LAND), review=review)
    assert order["status"] == "unverified"
    assert "Someone changed the test of A1" in order["say"]
    assert slug.read(LANDING) == HEAD + EMPTY


@pytest.mark.parametrize("answer", ["yes", "no"])
def test_other_edits_during_an_attack_are_put_back_only_on_the_users_word(slug, driver, answer):
    edits = {"slug.py": sample.RIGHT + "# Mine.\n", "notes/todo.txt": "Mine."}
    order = fight(driver, attack=crew(edges=edit(edits, attacks())))
    assert order["status"] == "paused"
    assert "notes/todo.txt, slug.py" in order["say"]

    driver.json("tell", stdin=answer)
    assert driver.play(attack=crew())["status"] == "verified"
    assert ("# Mine." in slug.read("slug.py"), (slug.root / "notes").exists()) == (answer == "no",) * 2
    assert slug.git("show", "refs/podium/r1/attacked.1:notes/todo.txt") == "Mine."
    assert ("r1.review.2" in driver.done) == (answer == "no")


def test_in_a_worktree_sabotage_is_undone_and_the_attacks_land_on_the_branch(slug, driver):
    sabotage = edit({"slug.py": "def slugify(title):\n    return None\n", PASSING: HEAD + EMPTY}, MISSES)
    order = fight(driver, "--isolate", attack=crew(edges=LAND, hostile=sabotage))
    assert order["status"] == "verified"
    assert "(rejected, its test passes)" in order["say"]
    assert slug.git("diff", "--name-only", "main", "podium-r1").split() == ["slug.py", LANDING, "tests/test_marks.py"]
    assert slug.git("status", "--porcelain") == ""


def test_the_last_round_is_fixed_and_the_rubric_and_crew_can_be_set(slug, driver):
    slug.commit(
        {".claude/podium.yaml": "arena:\n  attackers: {edges: Try accents.}\n  scores: {high: 50, fixed: -1}\n"}
    )
    order = fight(driver, "--rounds", "1", attack=crew(edges=LAND))
    assert order["status"] == "verified"
    assert "1 round was reached, with attacks still landing.\n  Score: builders -1, attackers 50" in order["say"]
    assert [step for step in driver.done if ".attack." in step] == ["r1.edges.attack.1"]


@pytest.mark.parametrize(("flag", "reason"), [("--max-tokens", "5 tokens is spent"), ("--max-minutes", "5 minutes")])
def test_a_budget_that_runs_out_with_an_attack_open_is_not_verified(slug, driver, monkeypatch, flag, reason):
    def costly(brief):
        with opened(slug.repo) as live:
            live.append(Spent(brief.step, "agent", {"model": Tokens(output=5)}))
        monkeypatch.setattr(time, "time", lambda now=time.time: now() + 301)
        return LAND(brief)

    order = fight(driver, flag, "5", attack=crew(edges=costly))
    assert order["status"] == "failed"
    assert reason in order["reason"]
    assert "OPEN" in order["say"]
    assert "r1.implement.2" not in driver.done


@pytest.mark.parametrize("flags", [(), ("--isolate",)])
def test_with_no_task_the_branch_is_attacked(slug, driver, flags):
    slug.git("checkout", "-q", "-b", "marks")
    slug.commit(HONEST)
    quiet = fight(driver, *flags, task="", attack=crew(edges=MISS))
    assert quiet["status"] == "done"
    assert "Podium changed nothing." in quiet["say"]
    assert slug.git("status", "--porcelain") == ""
    assert '+    return "-".join(re.findall' in driver.briefs["r1.edges.attack.1"].text

    assert fight(driver, *flags, task="", attack=crew(edges=LAND), implement=FIX)["status"] == "verified"


@pytest.mark.parametrize("value", ["0", "many", "2.5"])
def test_a_budget_is_a_whole_number(driver, value):
    assert "--rounds takes a whole number" in driver.podium("start", "arena", "--rounds", value, "x").output


def test_a_round_in_which_the_checks_break_down_is_not_a_quiet_one(slug, driver):
    crash = edit({PASSING: "import os\n\n\ndef test_empty():\n    os._exit(1)\n"}, MISSES)
    order = fight(driver, attack=crew(edges=LAND, hostile=crash))
    assert order["status"] == "unverified"
    assert "The checks broke down on the attacks of round 1" in order["reason"]
    assert new_files(slug) == {"tests/test_marks.py"}

    slug.commit()
    mended = fight(
        driver, task="", attack=crew(edges=LAND, hostile=crash, mend=edit({PASSING: None}, attacks())), implement=FIX
    )
    assert mended["status"] == "verified"


def test_an_arena_that_can_try_no_attack_is_not_verified(slug, driver):
    slug.commit({".claude/podium.yaml": "checks:\n  test: {run: python -m pytest, when: final}\n"})
    assert (
        "no attack could be tried"
        in fight(driver, verify={"summary": "Fine.", "criteria": [sample.EVIDENCE | {"tests": []}]})["reason"]
    )


def test_dropping_the_failing_parameter_is_no_fix(slug, driver):
    slug.commit({".claude/podium.yaml": "max_iterations: 2\n", "words.py": 'WORDS = ["tea", "café"]\n'})
    test = "import pytest\n\nfrom slug import slugify\nfrom words import WORDS\n\n\n"
    test += "@pytest.mark.parametrize('word', WORDS)\ndef test_accents(word):\n    assert slugify(word) == word\n"
    order = fight(
        driver, attack=crew(edges=edit({LANDING: test}, LANDS)), implement=loid(edit({"words.py": 'WORDS = ["tea"]'}))
    )
    assert (order["status"], "OPEN" in order["say"]) == ("failed", True)


def test_a_file_that_a_cut_spoils_is_mended_and_its_data_stays(slug, driver):
    reads = "\n\ndef test_accents():\n    assert slugify(open('tests/attack_word.txt').read()) == 'café'\n"
    group = "\n\nclass TestOther:\n    def test_accents(self):\n        assert False\n"
    first = edit({LANDING: HEAD + group + reads, "tests/attack_word.txt": "Café"}, LANDS)
    order = fight(driver, attack=crew(edges=first, **{"mend-pruned": edit({LANDING: HEAD + reads}, attacks())}))
    assert order["status"] == "verified"
    assert new_files(slug) == {LANDING, "tests/attack_word.txt", "tests/test_marks.py"}


def test_the_users_own_files_are_asked_about_and_what_cannot_be_put_back_is_named(slug, driver):
    slug.write({"notes.txt": "Mine."})
    order = fight(driver, attack=crew(edges=edit({"tests/test_timing_attack.py": "", "notes.txt": "Not."}, attacks())))
    assert "notes.txt, tests/test_timing_attack.py" in order["reason"]
    driver.json("tell", stdin="yes")
    assert "Not put back, as git held no earlier copy: notes.txt" in driver.play(attack=crew())["say"]


def test_checks_that_name_no_tests_cost_no_attacker(slug, driver):
    slug.commit({".claude/podium.yaml": "checks: {test: 'true'}\n"})
    assert fight(driver, task="")["status"] == "unverified"
    assert not driver.briefs


def test_cancelling_in_a_round_names_what_is_left(driver):
    fight(driver, until="judge", attack=crew(edges=LAND))
    assert "Round 1 was not over" in driver.json("cancel")["say"]


def test_with_no_task_attackers_get_new_files_but_no_secret_or_huge_one(slug, driver):
    slug.write({"fresh.py": "FRESH = 1\n", "prod.env": "KEY=private-value\n", "dump.txt": "bulk\n" * (HUGE // 4)})
    assert fight(driver, task="", attack=crew())["status"] == "done"
    brief = driver.briefs["r1.edges.attack.1"].text
    assert ["+FRESH = 1" in brief, "private-value" in brief, "bulk" in brief] == [True, False, False]
    refs = slug.git("for-each-ref", "--format=%(refname)", "refs/podium").split()
    stored = {name for ref in refs for name in slug.git("ls-tree", "--name-only", ref).split()}
    assert stored & {"fresh.py", "prod.env", "dump.txt"} == {"fresh.py"}
