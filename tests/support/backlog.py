"""A backlog on the sample project, and scripted agents for its tickets."""

import json

from podium.demo import sample
from support.driver import edit

OBSERVED = {"summary": "Tried it.", "criteria": [{"number": 1, "met": True, "evidence": "Ran it."}]}


def ticket(id, *depends_on, **more):
    return {"id": id, "title": f"Add {id}", "acceptance": [f"{id} works"], "depends_on": list(depends_on)} | more


def module(id):
    """The files of an honest ticket."""
    return {
        f"{id}.py": f"NAME = {id!r}\n",
        f"tests/test_{id}.py": f"import {id}\n\n\ndef test_it():\n    assert {id}.NAME\n",
    }


def loid(**plays):
    """Each ticket gets its module, or else its entry here: for each attempt, the files to write or a report."""
    left = {id: list(attempts) for id, attempts in plays.items()}

    def play(brief):
        id = brief.field("Ticket")
        attempts = left.get(id, [module(id)])
        attempt = attempts.pop(0) if len(attempts) > 1 else attempts[0]
        attempt = attempt(brief) if callable(attempt) else attempt
        return attempt if "status" in attempt else edit(attempt, sample.DONE)(brief)

    return play


def start(driver, *tickets):
    path = driver.directory.parent / "tickets.json"
    path.write_text(json.dumps({"tickets": tickets}))
    return driver.start(command="backlog", task=str(path))


def run(driver, *tickets, **agents):
    start(driver, *tickets)
    return driver.play(**{"implement": loid(), "verify": OBSERVED} | agents)
