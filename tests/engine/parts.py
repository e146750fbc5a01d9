"""Reports and small moves that the engine's tests share."""

from podium.demo import sample

STATE = ".claude/team-orchestration.local.md"
SETTINGS = ".claude/podium.yaml"
NO_CHECKS = {SETTINGS: "checks: {}\n"}
UNMET = {"summary": "Not yet.", "criteria": [{"number": 1, "met": False, "evidence": "An apostrophe splits the word."}]}


def review(**titles):
    """A review with one finding for each severity given."""
    findings = [{"title": title, "severity": severity, "fix": "Mend it."} for severity, title in titles.items()]
    return sample.APPROVAL | {"findings": findings}


def in_turn(*agents):
    """An agent who plays each of these parts once, and then keeps to the last."""
    left = list(agents)

    def play(brief):
        agent = left.pop(0) if len(left) > 1 else left[0]
        return agent(brief) if callable(agent) else agent

    return play


def steps(driver):
    """The steps carried out, without the run's id."""
    return [step.partition(".")[2] for step in driver.done]


def due(order):
    return [step["step"] for step in order["dispatch"]]


def refusal(driver, *arguments, stdin=""):
    """The one line with which a command is refused."""
    result = driver.podium(*arguments, stdin=stdin)
    assert (result.exit_code, result.stdout) == (2, "")
    [message] = result.stderr.splitlines()
    return message


def set_status(project, name, status):
    """Edit each `status` under this name in the state file, and save by renaming, as editors do."""
    lines = project.read(STATE).split("\n")
    for at in [at for at, line in enumerate(lines) if line.strip() == f"{name}:"]:
        lines[at + 1] = f'{lines[at + 1].partition(":")[0]}: "{status}"'
    save(project, "\n".join(lines))


def save(project, text):
    spare = project.root.parent / "buffer"
    spare.write_text(text)
    spare.replace(project.root / STATE)
