"""A backlog on the sample project, and scripted agents for its tickets."""

import json
from pathlib import Path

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
    return play(driver, **agents)


CHECK = "! grep -rqs BROKEN --include='*.txt' . && ! { test -e oil.txt && test -e water.txt; }"


def cheap(project, check=CHECK, **settings):
    """Commit a one-line check, which fails on a text file that says BROKEN, and on oil.txt beside water.txt."""
    project.commit({".claude/podium.yaml": json.dumps({"checks": {"test": check}} | settings)})


def log(project, branch="podium-r1", format="%s"):
    return project.git("log", "--reverse", f"--format={format}", f"main..{branch}").splitlines()


def worktrees(project):
    lines = project.git("worktree", "list", "--porcelain").splitlines()
    return [Path(line.removeprefix("worktree ")) for line in lines if line.startswith("worktree ")][1:]


AGENTS = {"implement": loid(), "verify": OBSERVED}


def do(driver, step, **agents):
    driver.do(step, **AGENTS | agents)


def play(driver, until=None, **agents):
    return driver.play(until, **AGENTS | agents)


def play_to(driver, step, **agents):
    """Do every other step that comes due, and give this one."""
    while True:
        order = driver.json("next")
        others = [one for one in order["dispatch"] if one["step"] != step]
        if not others:
            assert order["dispatch"], order
            return order["dispatch"][0]
        for one in others:
            do(driver, one, **agents)


def dirty(project):
    """Leave the user with a stash entry, and with staged, unstaged and untracked changes."""
    project.commit({"draft.md": "committed\n"})
    project.write({"draft.md": "stashed\n"})
    project.git("stash")
    project.write({"draft.md": "staged\n"})
    project.git("add", "draft.md")
    project.write({"draft.md": "unstaged\n", "prod.env": "TOKEN=1\n"})


def belongings(project):
    """The bytes of the user's files, HEAD, index, stash and configuration."""
    names = ("HEAD", "index", "config", "refs/stash", "logs/refs/stash", "refs/heads/main", "logs/HEAD")
    files = (path for path in project.root.rglob("*") if path.is_file() and project.repo.common not in path.parents)
    return {path: path.read_bytes() for path in (*files, *(project.repo.common / name for name in names))}
