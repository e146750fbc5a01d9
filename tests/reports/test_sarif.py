"""What GitHub's code scanning asks of SARIF. With SARIF_SCHEMA naming the official schema's file, that too."""

import json
import os
from pathlib import Path

import jsonschema

from support.reports import show
from support.squad import CHANGED, INJECTION, SKIPPED, by_lens, convene, found


def scan(driver, *findings, **more):
    convene(driver, inspect=by_lens(security_reviewer=found(*findings)), **more)
    log = show(driver, "sarif")
    if path := os.environ.get("SARIF_SCHEMA"):
        jsonschema.validate(log, json.loads(Path(path).read_bytes()), format_checker=jsonschema.FormatChecker())
    assert log["version"] == "2.1.0"
    return log["runs"][0]


def test_each_result_has_a_rule_a_level_and_a_place(slug, driver):
    slug.write({"a shop.py": CHANGED})
    nowhere = {"title": "There is no licence", "severity": "info", "fix": ""}
    outside = {"title": "Hosts are listed", "severity": "low", "fix": "", "file": "../hosts", "line": -3}
    run = scan(driver, *(one | {"file": "a shop.py"} for one in (INJECTION, SKIPPED)), outside, nowhere)

    seen = []
    for result in run["results"]:
        rule = run["tool"]["driver"]["rules"][result["ruleIndex"]]
        assert rule["id"] == result["ruleId"] == "security-reviewer"
        assert all(rule[name]["text"] for name in ("shortDescription", "fullDescription", "help"))
        place = result["locations"][0]["physicalLocation"]
        seen.append((result["level"], place["artifactLocation"]["uri"], place["region"]["startLine"]))
    assert seen == [("error", "a%20shop.py", 6), ("warning", "a%20shop.py", 2), ("note", ".", 1), ("note", ".", 1)]
    assert len({str(result["partialFingerprints"]) for result in run["results"]}) == 4


def test_a_fingerprint_outlasts_a_move_and_new_words(slug, driver):
    slug.write({"shop.py": CHANGED})
    [before] = scan(driver, INJECTION)["results"]
    slug.write({"shop.py": f"import os\n\n{CHANGED}"})
    [after] = scan(driver, INJECTION | {"title": "name reaches the query", "line": 8})["results"]
    assert before["locations"] != after["locations"]
    assert before["partialFingerprints"] == after["partialFingerprints"]


def test_a_refuted_finding_is_no_result(slug, driver):
    slug.write({"shop.py": CHANGED})
    assert (
        scan(driver, INJECTION, judge={"summary": "No.", "refuted": [{"id": "F1", "reason": "Bound."}]})["results"]
        == []
    )
