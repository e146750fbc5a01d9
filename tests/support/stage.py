"""A project, a home and a scripted model, ready for the real client."""

import json
import os
import time

from podium.demo import client, sample
from podium.demo.cast import Cast
from podium.demo.server import Model
from podium.demo.show import what_the_user_sees
from podium.engine.journal import Journal
from podium.model.places import PLUGIN_ROOT
from support.terminal import Terminal

VERSION = os.environ.get("PODIUM_TEST_CLIENT") or client.HOST_VERSION
TEAMS = {"CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS": "1"}
PLUGIN = ("--plugin-dir", str(PLUGIN_ROOT))
BUILD = f"/team-orchestrate {sample.TASK}"


def after(seconds, move):
    """A move that the model takes this long to make."""
    return lambda: time.sleep(seconds) or move


def once(event, move):
    """A move that the model makes when the event is set."""
    return lambda: move if event.wait(60) else "The test never let me go on."


class Stage:
    def __init__(self, project, home):
        self.project, self.home = project, home
        self.cast = Cast(sample.PARTS)
        self.model = Model(lambda request: self.cast(request))
        self.flags = (*PLUGIN, *client.allowing_checks(home))
        self.variables = {}
        """Beyond the client's usual environment."""

    def headless(self, prompt=BUILD, *flags, cwd=None, env=None, timeout=120):
        """Run a whole session, and give what its user saw."""
        cwd = cwd or self.project.root
        flags, env = (*self.flags, *flags), self.variables | (env or {})
        done = client.run(self.model, prompt, cwd, *flags, home=self.home, env=env, timeout=timeout, version=VERSION)
        self.stream = [json.loads(line) for line in done.stdout.splitlines()]
        assert self.stream, done.stderr
        return "\n".join(what_the_user_sees(done.stdout.splitlines()))

    def terminal(self, *flags, env=None, path=None):
        flags, env = (*self.flags, *flags), self.variables | (env or {})
        return Terminal(
            self.model, self.project.root, *flags, home=self.home, env=env, size=(160, 200), version=VERSION, path=path
        )

    def start(self, prompt=BUILD):
        """Start a headless session, to be ended with `client.kill`."""
        return client.start(self.model, prompt, self.project.root, *self.flags, home=self.home, version=VERSION)

    def run(self, id="r1"):
        return Journal(self.project.repo.home).load(id)

    def status(self, id="r1"):
        run = self.run(id)
        return run.ending.status if run.ending else "paused" if run.paused else "running"

    def steps(self):
        """The agents' steps, in the order in which they were started."""
        return [brief.step.partition(".")[2] for brief in self.cast.briefs]

    def brief(self, step):
        return next(brief for brief in reversed(self.cast.briefs) if brief.step.endswith(step))
