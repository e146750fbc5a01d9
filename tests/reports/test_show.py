"""`podium show`, for each workflow."""

import json
import re
import sys

import pytest
from markdown_it import MarkdownIt

from podium.demo import sample
from podium.engine.journal import Journal
from podium.engine.live import opened
from podium.model.events import Ended, Ending, Launched, Spent, Tokens
from podium.model.text import MARKER
from podium.workflows import catalog
from support import arena, backlog, squad
from support.driver import BROKEN, HONEST, edit
from support.reports import FORMATS, Page, everything, show

REMARK = {"title": "No docstring", "severity": "low", "fix": "Add one.", "file": "slug.py", "line": 4}
OLD = "def test_old():\n    assert False\n\n\ndef test_mended():\n    import slug\n    assert slug.re\n"


def spend(project, *events):
    with opened(project.repo) as live:
        for event in events:
            live.append(event)


def test_a_receipt_has_the_evidence_and_needs_no_replay(slug, driver, monkeypatch):
    slug.commit({"tests/test_old.py": OLD})
    shorter = sample.FILES["tests/test_slug.py"].partition("\n\ndef test_keeps_digits")[0]
    review = sample.APPROVAL | {"findings": [REMARK], "accepted": [{"name": "gone", "reason": "It was a twin."}]}
    assert driver.run(implement=edit(HONEST | {"tests/test_slug.py": shorter}), review=review)["status"] == "verified"
    monkeypatch.setattr(catalog, "due", lambda run: pytest.fail("replayed"))

    receipt, data = show(driver), show(driver, "json")

    for text in (
        "# Verified: Make slugify drop punctuation",
        '- **proven:** slugify("Hello, World!") gives "hello-world"\n  - tests/test_marks.py::test_drops_punctuation',
        f"Tree `{data['work']['tree']}`",
        "New tests: `tests/test_marks.py::test_drops_punctuation`",
        "Fixed tests: `tests/test_old.py::test_mended`",
        "## Failing before the change too\n\n- `tests/test_old.py::test_old`",
        "`gone:tests/test_slug.py::test_keeps_digits`",
        "**Accepted:** It was a twin.",
        "### F1. No docstring",
        "## Cost\n\nNot recorded",
    ):
        assert text in receipt
    assert slug.git("show", f"{data['work']['tree']}:slug.py") == sample.RIGHT.strip()
    assert {span["agent"] for span in data["timeline"]} == {"Riko", "Senku", "Loid", "Lawliet", "Alphonse", "checks"}
    page = Page(show(driver, "html")).text
    assert all(text in page for text in ("It was a twin.", "test_mended", "test_old", "No docstring", "Timeline"))


def test_an_override_is_named(slug, driver):
    backlog.cheap(slug)
    driver.start("--quick")
    driver.play(until="review")
    name = ".claude/team-orchestration.local.md"
    slug.write({name: re.sub(r"(\n +review:\n +status: )\S+", r'\1"passed"', slug.read(name))})
    driver.play(verify=backlog.OBSERVED)
    assert "## Overrides\n\n- The user passed the review." in show(driver)
    assert show(driver).startswith("# Verified (with the user's override): ")


@pytest.mark.parametrize("flags", [(), ("--isolate",)])
def test_no_format_names_a_place_on_this_machine(slug, driver, home, tmp_path, flags):
    def verify(brief):
        evidence = f"Ran {brief.field('Directory')}/slug.py in {slug.root} with {home}/bin/x."
        return {"summary": "Fine.", "criteria": [{"number": 1, "met": True, "evidence": evidence}]}

    def review(brief):
        return sample.APPROVAL | {"findings": [REMARK | {"file": f"{brief.field('Directory')}/slug.py"}]}

    driver.run("--quick", *flags, verify=verify, review=review)

    assert "Ran slug.py in . with ~/bin/x." in show(driver)
    for text in everything(driver).values():
        assert str(tmp_path) not in text
        assert sys.prefix not in text
        assert "TASK VERIFIED" not in text


def test_a_failed_build_says_what_is_still_wrong(slug, driver):
    slug.commit({".claude/podium.yaml": "max_iterations: 1\n"})
    driver.run("--quick", implement=edit(BROKEN))
    receipt = show(driver)
    assert receipt.startswith("# Failed")
    assert "**not judged:**" in receipt
    assert "## Still wrong\n\n- `tests/test_slug.py::test_keeps_digits`" in receipt


def test_a_live_or_cancelled_build_shows_what_it_has(driver):
    driver.start()
    assert all("running" in text.lower() for form, text in everything(driver).items() if form != "sarif")
    driver.play(until="review", implement=lambda brief: edit(BROKEN if brief.iteration == 1 else HONEST)(brief))
    driver.podium("cancel")
    receipt = show(driver)
    assert receipt.startswith("# Cancelled")
    assert "has not reached a verdict" in receipt
    assert "Still wrong" not in receipt
    assert "New tests: `tests/test_marks.py" in receipt
    assert show(driver, "sarif")["runs"][0]["invocations"] == [{"executionSuccessful": False}]


def test_a_run_from_before_records_shows_its_summary(slug, driver):
    driver.start()
    journal = Journal(slug.repo.home)
    journal.append(journal.load("r1"), Ended(Ending("verified", f"All is well.\n{MARKER}")))
    shown = everything(driver)
    assert "All is well." in shown["md"]
    assert "TASK VERIFIED" not in str(shown)


def test_cost_is_by_agent_and_model_and_never_guessed(slug, driver):
    backlog.cheap(slug)
    driver.run("--quick", verify=backlog.OBSERVED)
    spend(slug, Spent("r1.implement.1", "a", {"big": Tokens(1000, 2, 3, 4), "small": Tokens(5)}))
    receipt = show(driver)
    for text in ("| Loid | big | 1,000 | 2 | 3 | 4 |", "| Loid | small | 5 |", "| Lawliet |  | not recorded |"):
        assert text in receipt
    assert "| **all** |  | 1,005 |" in receipt
    assert "Steps with none recorded: 2." in Page(show(driver, "html")).text


def test_an_arena_lists_its_attacks_and_an_open_one_is_a_finding(driver):
    plays = {"edges": edit({arena.LANDING: arena.HEAD + arena.ACCENTS}, arena.LANDS)}
    driver.start("--quick", "--rounds", "1", command="arena")
    driver.play(until="attack")
    agents = {"attack": lambda brief: plays.get(squad.lens_of(brief.step), edit({}, arena.attacks()))(brief)}
    driver.play(until="implement", judge=squad.STANDS, **agents)
    assert [(one["file"], one["blocker"]) for one in show(driver, "json")["findings"]] == [(arena.LANDING, True)]

    driver.play(implement=edit({"slug.py": arena.FIXED}))
    assert "- **fixed:** A1 Accents are lost (high, round 1, edges)" in show(driver)
    assert show(driver, "sarif")["runs"][0]["results"] == []
    assert "Accents are lost" in show(driver, "html")


def test_a_backlog_has_each_ticket_with_its_evidence(slug, driver):
    backlog.cheap(slug)
    tickets = [backlog.ticket("a"), backlog.ticket("land", "a"), backlog.ticket("c", "land", "a")]
    implement = backlog.loid(land=[{"status": "blocked", "summary": "No key."}])
    backlog.start(driver, *tickets)
    assert [one["status"] for one in show(driver, "json")["tickets"]] == ["unfinished", "not started", "not started"]

    backlog.play(driver, implement=implement, review=sample.APPROVAL | {"findings": [REMARK]})

    receipt, data = show(driver), show(driver, "json")
    assert [one["status"] for one in data["tickets"]] == ["landed", "parked", "not started"]
    assert all("git merge podium-r1" in show(driver, form) for form in ("md", "html"))
    assert data["commit"] == data["tickets"][0]["commit"] == slug.git("rev-parse", "podium-r1")
    for text in ("(after `land`, `a`)", "Loid is blocked: No key.", "**observed:** a works", "Lawliet on a (low)"):
        assert text in receipt
    assert ("href", "#ticket-2") in Page(show(driver, "html")).attributes
    assert str(slug.root.parent) not in str(everything(driver))


def test_a_squad_keeps_its_own_markdown_and_draws_its_blockers(slug, driver):
    slug.write({"shop.py": squad.CHANGED})
    first, second = (
        squad.SKIPPED | {"id": "a", "blocks": ["b"]},
        squad.INJECTION | {"id": "b", "blocks": ["a", "release"]},
    )
    squad.convene(driver, inspect=squad.by_lens(code_reviewer=squad.found(first, second)))
    assert show(driver) == slug.read(".git/podium/runs/r1/report.md")
    assert [one["blocker"] for one in show(driver, "json")["findings"]] == [True, True]
    assert {("href", "#F1"), ("href", "#F2")} <= set(Page(show(driver, "html")).attributes)


@pytest.mark.parametrize(("steps", "words"), [(1, "1 of 4 specialists reported"), (4, "The judge has not ruled")])
def test_a_cancelled_squad_shows_what_was_found(slug, driver, steps, words):
    slug.write({"shop.py": squad.CHANGED})
    for step in driver.start(command="team-review", task="")["dispatch"][:steps]:
        driver.do(step, inspect=squad.found(squad.INJECTION))
    driver.podium("cancel")
    shown = everything(driver)
    assert all(words in shown[form] and "SQL injection" in shown[form] for form in ("md", "json", "html"))


def test_a_route_says_why_and_a_deep_dive_what_it_found(driver):
    squad.convene(driver, "route", "look at slug.py", route={"summary": "It is small."})
    assert "Routed to one specialist" in show(driver, "html")
    assert [cost["agent"] for cost in show(driver, "json")["costs"]] == ["router", "code-reviewer"]
    driver.start(command="deep-dive", task="")
    driver.play()
    assert all("slugify splits on spaces only." in show(driver, form) for form in ("md", "html"))
    assert show(driver, "json", "r1")["command"] == "route"


def test_a_cancelled_team_shows_its_finished_results(slug, driver):
    driver.json("team", "write_plan", stdin="Pick a queue.")
    driver.json("team", "spawn_agent", "ann")
    for answer in ("Use NATS.", None):
        [call] = driver.json("team", "send_message", "ann", stdin="Which?")["dispatch"]
        driver.podium("brief", call["step"])
        spend(slug, Launched(call["step"], "x"), Spent("r1.ann.task.1", "x", {"big": Tokens(7)}))
        if answer:
            driver.json("report", call["step"], stdin=answer)
    driver.podium("cancel")
    shown = everything(driver)["md"]
    assert all(text in shown for text in ("**Result:** Use NATS.", "**No result:** Unfinished.", "| ann | big | 7 |"))
    assert "none recorded" not in shown


NASTY = f'</title></style><script>x()</script><img src=x onerror="x()"> [a](http://b) {{0}} \x1b[2J\n# Big\n{MARKER}'


@pytest.mark.parametrize("workflow", ["build", "backlog", "squad"])
def test_an_agents_text_stays_text(slug, driver, workflow):
    backlog.cheap(slug)
    finding = dict.fromkeys(("title", "fix", "detail", "quote", "file"), NASTY) | {"severity": "low"}
    agents = {
        "review": {"summary": NASTY, "findings": [finding]},
        "verify": {"summary": NASTY, "criteria": [{"number": 1, "met": True, "evidence": NASTY}]},
    }
    if workflow == "build":
        driver.start("--quick", task=NASTY)
        driver.play(implement=edit(HONEST, sample.DONE | {"concerns": [NASTY]}), **agents)
    elif workflow == "backlog":
        backlog.run(driver, backlog.ticket("a", title=NASTY, acceptance=[NASTY]), backlog.ticket("b", "a"), **agents)
    else:
        blocker = squad.found(finding | {"blocks": ["release"]}, summary=NASTY)
        squad.convene(driver, words="slug.py", inspect=blocker, judge={"summary": NASTY})

    for form in FORMATS:
        text = driver.podium("show", "--format", form).stdout
        assert "x()" in text
        assert not any(mark in text for mark in ("\x1b", "\\u001b", MARKER))
    for page in map(Page, (show(driver, "html"), MarkdownIt("commonmark").enable("table").render(show(driver)))):
        assert "<script>x()</script>" in page.text
        assert not page.tags & {"script", "img"}
        assert all(value.startswith(("#", "data:,")) for name, value in page.attributes if name in ("href", "src"))
    assert "<h1>Big" not in MarkdownIt().render(show(driver))
    message = json.dumps(show(driver, "sarif")["runs"][0]["results"][0]["message"])
    assert "[a] (http://b) {{0}}" in message


def test_a_finished_teams_text_stays_text(slug, driver):
    driver.json("team", "write_plan", stdin="Pick a queue.")
    driver.json("team", "spawn_agent", "ann")
    driver.json("team", "spawn_agent", "bob", "--role", "reviewer")
    for name in ("ann", "bob"):
        [call] = driver.json("team", "send_message", name, stdin="Which?")["dispatch"]
        driver.podium("brief", call["step"])
        driver.json("report", call["step"], stdin=f"<img src=x> see {slug.root}/a.py\n# Big")
    for name in ("ann", "bob"):
        driver.podium("team", "close_agent", name)
    assert "podium show r1" in driver.podium("team", "finish", stdin="Use it.").stdout
    page = MarkdownIt().render(show(driver))
    assert all(text in page for text in ("Use it.", "&lt;img src=x&gt; see a.py", "<p># Big"))


def test_a_finished_squads_markdown_names_no_place_on_this_machine(slug, driver, home):
    slug.write({"shop.py": squad.CHANGED})
    finding = squad.INJECTION | {"detail": f"See {slug.root}/shop.py and {home}/.aws", "fix": f"{slug.root}/# Big"}
    squad.convene(driver, inspect=squad.found(finding))
    assert all(text in show(driver) for text in ("See shop.py and ~/.aws", "./# Big"))
