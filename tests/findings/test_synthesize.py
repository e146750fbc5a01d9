"""`podium synthesize`, in a folder without git."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from podium.findings.fan_in import Code, synthesize
from podium.findings.lists import FindingList
from podium.model.work import Finding
from support.driver import Driver
from support.squad import CHANGED, INJECTION, SKIPPED, found


@pytest.fixture
def driver(tmp_path, home):
    (tmp_path / "work").mkdir()
    (tmp_path / "work/shop.py").write_text(CHANGED)
    (tmp_path / "outside.py").write_text(CHANGED)
    return Driver(tmp_path / "work")


def run(driver, *flags, **reports):
    for agent, report in reports.items():
        (driver.directory / f"{agent}.json").write_text(json.dumps(report))
    return driver.json("synthesize", *(f"{agent}.json" for agent in reports), "--json", *flags)


def about(name, severity="low", *blocks):
    return {"id": name, "title": name, "severity": severity, "fix": "", "file": f"{name}.py", "blocks": blocks}


def titles(result):
    return "".join(fault["title"] for fault in result["findings"])


@pytest.mark.parametrize(
    ("given", "line"),
    [
        ({}, 2),
        ({"line": 40}, 2),
        ({"line": None}, 2),
        ({"line": "2", "id": 1, "blocks": [2], "severity": "High"}, 2),
        ({"file": "./shop.py:5", "line": None}, 2),
        ({"quote": "2+|    return  sum( prices[1:] )"}, 2),
        ({"quote": "def total(prices):\n  return sum(prices[1:])"}, 2),
        ({"quote": "return db.execute(...WHERE name"}, 6),
        ({"quote": "return", "line": 5}, 6),
        ({"quote": "sum(prices[2:])"}, None),
        ({"quote": "..."}, None),
        ({"quote": "db...(...)"}, None),
        ({"quote": "WHERE name ... def total"}, None),
        ({"file": "gone.py"}, None),
        ({"file": "../outside.py"}, None),
        ({"file": "a\0b"}, None),
    ],
)
def test_a_quote_is_looked_up_and_its_line_corrected(driver, given, line):
    [fault] = run(driver, one=found(SKIPPED | given))["findings"]
    assert fault["confirmed"] is bool(line)
    assert fault["line"] == (line or SKIPPED["line"])


def test_duplicates_become_one_with_each_source_and_the_worst_severity(driver):
    again = INJECTION | {"title": "find builds SQL from name without escaping", "severity": "critical", "line": 90}
    result = run(driver, alpha=found(INJECTION, SKIPPED), beta=[again])
    assert [fault["severity"] for fault in result["findings"]] == ["critical", "medium"]
    sources = [(source["agent"], source["title"]) for source in result["findings"][0]["sources"]]
    assert sources == [("beta", again["title"]), ("alpha", INJECTION["title"])]
    assert "corrected from line 90" in driver.podium("synthesize", "alpha.json", "beta.json").stdout


def test_a_contradiction_names_both_agents(driver):
    cleared = {"title": "No SQL injection in find", "file": "shop.py", "line": 6}
    [both] = run(driver, alpha=found(INJECTION), beta=found(cleared=[cleared]))["contradictions"]
    assert (both["found_by"], both["cleared_by"], both["cleared"]["title"]) == (["alpha"], "beta", cleared["title"])


def test_files_that_share_a_stem_are_two_agents(driver):
    cleared = {"title": INJECTION["title"], "file": "shop.py", "line": 6, "reason": "The name is a constant."}
    for folder, report in {"a": found(INJECTION), "b": found(cleared=[cleared])}.items():
        (driver.directory / folder).mkdir()
        (driver.directory / folder / "review.json").write_text(json.dumps(report))
    [dispute] = driver.json("synthesize", "a/review.json", "b/review.json", "--json")["contradictions"]
    assert dispute["cleared_by"] == "b/review.json"


def test_the_goal_decides_what_comes_first_and_ids_hold_within_one_report(driver):
    one = found(
        about("a", "critical"), about("b", "medium", "Ship v2"), about("c", "low", "b"), about("d", "low", "release")
    )
    other = found(about("e", "high", "b"))
    assert titles(run(driver, "--goal", "ship v2", one=one, other=other)) == "cbaed"
    assert titles(run(driver, one=one, other=other)) == "daecb"


def test_a_cycle_collapses_into_one_place_in_the_order(driver):
    report = found(about("a", "low", "b"), about("b", "high", "a", "release"), about("c", "info", "a"), about("d"))
    result = run(driver, one=report)
    assert titles(result) == "cbad"
    assert [fault["cycle"] for fault in result["findings"]] == [None, "F2", "F2", None]
    assert "F2, F3 block each other" in driver.podium("synthesize", "one.json").stdout


def test_a_chain_may_be_longer_than_the_stack(driver):
    chain = [about(f"n{number}", "low", f"n{number - 1}" if number else "release") for number in range(2000)]
    assert [fault["title"] for fault in run(driver, one=chain)["findings"]] == [link["id"] for link in chain[::-1]]


@given(st.lists(st.tuples(st.sampled_from(["high", "low"]), st.sets(st.integers(-1, 7))), max_size=8))
def test_each_finding_comes_once_after_what_blocks_it_and_blockers_come_first(graph):
    findings = [
        Finding(str(n), severity, "", str(n), f"{n}.py", blocks=tuple(map(str, sorted(edges))))
        for n, (severity, edges) in enumerate(graph)
    ]
    faults = synthesize([("one", FindingList(findings=tuple(findings)))], Code("/", lambda paths: {}), "-1").findings
    reach = {n: set(edges) for n, (_, edges) in enumerate(graph)}
    for _ in graph:
        reach = {n: seen.union(*(reach.get(to, ()) for to in seen)) for n, seen in reach.items()}

    order = [int(fault.title) for fault in faults]
    assert sorted(order) == list(reach)
    assert [fault.blocker for fault in faults] == [-1 in reach[n] for n in order]
    assert [fault.blocker for fault in faults] == sorted((fault.blocker for fault in faults), reverse=True)
    for at, late in enumerate(order):
        assert all(late in reach[early] for early in order[:at] if early in reach[late])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not valid JSON"),
        (b'{"findings": []}\n{"findings": []}', "Extra data: line 2"),
        (b'[{"title": "a", "severity": "huge", "fix": ""}]', "$.findings[0].severity"),
        (b'["\xe9"]', "can't decode"),
        (json.dumps([about("a")] * 10_001).encode(), "limit is 10,000"),
    ],
    ids=range(5),
)
def test_a_bad_file_gets_one_message(driver, content, cause):
    (driver.directory / "bad.json").write_bytes(content)
    result = driver.podium("synthesize", "bad.json")
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr
