"""A change for squads to read, and the reports of scripted specialists."""

SHOP = {"shop.py": "def total(prices):\n    return sum(prices)\n", "README.md": "# Shop\n"}
CHANGED = (
    "def total(prices):\n"
    "    return sum(prices[1:])\n"
    "\n\n"
    "def find(db, name):\n"
    "    return db.execute(f\"SELECT * FROM items WHERE name = '{name}'\")\n"
)
INJECTION = {
    "title": "SQL injection in find through name",
    "severity": "high",
    "file": "shop.py",
    "line": 6,
    "quote": 'return db.execute(f"SELECT',
    "fix": "Bind name as a parameter.",
}
SKIPPED = {
    "title": "total leaves out the first price",
    "severity": "medium",
    "file": "shop.py",
    "line": 2,
    "quote": "sum(prices[1:])",
    "fix": "Sum them all.",
}
STANDS = {"summary": "It all stands."}
ROSTERS = {
    "team-review": "code-reviewer security-reviewer performance-optimizer api-guardian",
    "project-launch": "architect pair-programmer security-reviewer tdd-guide ux-reviewer",
    "debug-blitz": "debug-detective silent-failure-hunter env-debugger",
    "security-audit": "security-reviewer dependency-doctor api-guardian",
    "refactor-sprint": "refactor-cleaner code-simplifier type-design-analyzer tdd-guide",
    "pre-release": "release-captain security-reviewer code-reviewer",
    "onboard": "code-explorer architect doc-updater",
    "devil-mode": "prompt-injection-hunter supply-chain-auditor secret-hunter backdoor-hunter",
    "devil-mode --all": "prompt-injection-hunter supply-chain-auditor secret-hunter backdoor-hunter "
    "license-auditor copied-code-hunter jailbreak-tester chaos-engineer",
}


def found(*findings, **more):
    return {"summary": "I read it.", "findings": list(findings), **more}


def lens_of(step):
    return step.split(".")[1]


def by_lens(**reports):
    """Specialists who hand in these reports. The rest find nothing."""
    return lambda brief: reports.get(lens_of(brief.step).replace("-", "_"), found())


def material(brief):
    return brief.text.partition("\n<material>\n")[2].rpartition("</material>\n")[0]


def convene(driver, command="team-review", words="", **agents):
    """Run a squad to its end, and give the last order."""
    driver.briefs.clear()
    driver.json("start", *command.split(), "--", words)
    return driver.play(**{"inspect": found(), "judge": STANDS} | agents)
