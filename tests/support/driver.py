"""Play the host through the command line, as a lead with hooks off does. Only the agents' words are scripted."""

import contextlib
import json
import shlex
from pathlib import Path

from click.testing import CliRunner

from podium.demo import sample
from podium.demo.cast import Brief
from podium.ui.cli import cli


def edit(files, report=sample.DONE):
    """An implementer who writes these files, and deletes those given as None."""

    def play(brief):
        for name, text in files.items():
            path = Path(brief.field("Directory"), name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.unlink(missing_ok=True) if text is None else path.write_text(text)
        return report

    return play


HONEST = {"slug.py": sample.RIGHT, "tests/test_marks.py": sample.NEW_TEST}
BROKEN = HONEST | {"slug.py": sample.WRONG}
AGENTS = {
    "explore": sample.EXPLORATION,
    "plan": sample.PLAN,
    "implement": edit(HONEST),
    "review": sample.APPROVAL,
    "verify": sample.VERIFICATION,
}


class Driver:
    def __init__(self, directory):
        self.directory = directory
        self.briefs = {}
        self.done = []
        """The ids of the steps carried out, in order."""
        self.said = []

    def podium(self, *arguments, stdin=""):
        with contextlib.chdir(self.directory):
            return CliRunner().invoke(cli, arguments, input=stdin, catch_exceptions=False)

    def json(self, *arguments, stdin=""):
        result = self.podium(*arguments, stdin=stdin)
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout)

    def start(self, *flags, command="team-orchestrate", task=sample.TASK):
        return self.json("start", command, *flags, "--", task)

    def do(self, step, **agents):
        """Carry out one entry of `dispatch`. An agent is its report, or a function from its brief to that."""
        self.done.append(step["step"])
        if step["tool"] == "Bash":
            result = self.podium(*shlex.split(step["input"]["command"])[1:])
            assert result.exit_code == 0, result.output
            return
        brief = self.briefs[step["step"]] = Brief(self.podium("brief", step["step"]).stdout, "", [])
        agent = (AGENTS | agents)[step["kind"]]
        report = agent(brief) if callable(agent) else agent
        self.json("report", step["step"], stdin=json.dumps(report))

    def play(self, until=None, **agents):
        """Go on until the run ends or pauses, or a step of the kind `until` is due. Gives the last order."""
        while True:
            order = self.json("next")
            if not order["dispatch"] or any(step["kind"] == until for step in order["dispatch"]):
                return order
            self.said.append(order["say"])
            for step in order["dispatch"]:
                self.do(step, **agents)

    def run(self, *flags, **agents):
        self.start(*flags)
        return self.play(**agents)
