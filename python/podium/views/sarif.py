"""A run's open findings as SARIF 2.1.0, for code scanning."""

import hashlib
import json
import posixpath
import re
from collections import Counter
from typing import Any
from urllib.parse import quote

from podium.model.faults import Fault
from podium.model.places import version
from podium.views.view import View

SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LEVELS = {"critical": "error", "high": "error", "medium": "warning", "low": "note", "info": "note"}


def sarif(view: View) -> str:
    rules = list(dict.fromkeys(_rule_id(view, fault) for fault in view.findings))
    seen: Counter[str] = Counter()
    results = []
    for fault in view.findings:
        rule, mark = _rule_id(view, fault), _fingerprint(fault)
        seen[mark] += 1
        results.append(
            {
                "ruleId": rule,
                "ruleIndex": rules.index(rule),
                "level": "error" if fault.blocker else _LEVELS[fault.severity],
                "message": {"text": _message(fault)},
                "locations": [{"physicalLocation": _location(fault)}],
                # The only key that GitHub reads.
                "partialFingerprints": {"primaryLocationLineHash": f"{mark}:{seen[mark]}"},
                "properties": {"id": fault.id, "severity": fault.severity, "blocker": fault.blocker},
            }
        )
    run = {
        "tool": {"driver": {"name": "Podium", "version": version(), "rules": list(map(_rule, rules))}},
        "automationDetails": {"id": f"podium/{view.command}/{view.run}"},
        "invocations": [_invocation(view)],
        "results": results,
    }
    return json.dumps({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2)


def _invocation(view: View) -> dict[str, Any]:
    failed = view.is_partial or view.status == "failed" or any(alert.is_failure for alert in view.alerts)
    notifications = [
        {
            "level": "error" if alert.is_failure else "warning",
            "message": {"text": _literal(f"{alert.label}. {alert.text}")},
        }
        for alert in view.alerts
    ]
    return {"executionSuccessful": not failed} | (
        {"toolExecutionNotifications": notifications} if notifications else {}
    )


def _rule_id(view: View, fault: Fault) -> str:
    """One for each kind of reader. A backlog's tickets share theirs."""
    return "review" if view.workflow == "backlog" else re.sub(r"^Lawliet$", "review", fault.sources[0].agent)


def _rule(id: str) -> dict[str, Any]:
    about = f"A model reported this in Podium's {id} step. The message gives the fault and a fix."
    return {
        "id": id,
        "shortDescription": {"text": f"Found by {id}"},
        "fullDescription": {"text": about},
        "help": {"text": about},
        "defaultConfiguration": {"level": "warning"},
    }


def _message(fault: Fault) -> str:
    parts = [
        fault.title,
        fault.sources[0].detail,
        "Unconfirmed: the quote is not in the file." if fault.confirmed is False else "",
        "It is about code that the change removed." if fault.sources[0].removed else "",
        fault.fix.strip() and f"Fix: {fault.fix}",
    ]
    return _literal("\n\n".join(filter(None, parts)))


def _literal(text: str) -> str:
    """In SARIF, `[text](target)` is a link and `{0}` a placeholder."""
    return re.sub(r"[{}]", r"\g<0>\g<0>", text.replace("](", "] ("))


def _path(fault: Fault) -> str | None:
    path = posixpath.normpath(fault.file or ".")
    return None if path.partition("/")[0] in ("", ".", "..", "~") else path


def _location(fault: Fault) -> dict[str, Any]:
    """GitHub drops a result with no location, so one about no file of the project is put at its root."""
    path = _path(fault)
    line = fault.line if path and not fault.sources[0].removed else None
    return {
        "artifactLocation": {"uri": quote(path or "."), "uriBaseId": "%SRCROOT%"},
        "region": {"startLine": max(line or 1, 1)},
    }


def _fingerprint(fault: Fault) -> str:
    """Lines move, and a model words its title anew each time. The quoted code stays."""
    words = " ".join((fault.sources[0].quote or "").split()) or fault.title.casefold()
    return hashlib.sha256(f"{_path(fault)}\0{words}".encode()).hexdigest()[:16]
