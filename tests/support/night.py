"""`podium run` as a process of its own, with the real client under the SDK. Only the model is scripted."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

from podium.demo import client, sample
from podium.model import events as e
from podium.model.places import PLUGIN_ROOT
from support.backlog import OBSERVED, cheap, ticket
from support.stage import Stage

PODIUM = ("sh", str(PLUGIN_ROOT / "scripts/podium"))


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return found


def note_writer(brief):
    """A Loid who looks at what is there, and so can be cut short anywhere."""
    name = brief.field("Ticket")

    def move():
        if not Path(brief.field("Directory"), f"{name}.txt").exists():
            return brief.write(f"{name}.txt", f"{name}\n")
        return sample.DONE if any("passed" in reply.lower() for reply in brief.replies) else brief.check()

    return [move]


def link_extras(home):
    """The tests' own environment has both extras, at the pinned versions."""
    for name in ("headless", "cluster"):
        digest = (PLUGIN_ROOT / f"requirements/{name}.txt").read_text().split()[2]
        (home / ".local/share/podium/envs" / digest).symlink_to(sys.prefix)


class Night(Stage):
    def __init__(self, project, home):
        super().__init__(project, home)
        self.env = client.environment(self.model, home)
        link_extras(home)
        self.processes = []
        self.mishap = lambda request: None
        """Sees each request first, and may raise an API's error."""
        self.model.policy = lambda request: self.mishap(request) or self.cast(request)

    def start(self, *arguments):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        command, env = [*PODIUM, *arguments], self.env | self.variables
        process = subprocess.Popen(command, cwd=self.project.root, env=env, text=True, process_group=0, **pipes)
        self.processes.append(process)
        return process

    def finish(self, process, code=0):
        """What it printed. Its progress is kept in `log`."""
        page, self.log = process.communicate(timeout=300)
        assert process.returncode == code, f"{self.log}\n{page}"
        return page

    def podium(self, *arguments, code=0):
        return self.finish(self.start(*arguments), code)

    def close(self):
        for process in self.processes:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
            process.communicate()

    def backlog(self, count=0, *tickets, **settings):
        """Commit a cheap check, and give the arguments for a backlog in which every fifth ticket needs the last."""
        numbered = [ticket(f"t{n}", *([f"t{n - 1}"] if n % 5 == 0 else [])) for n in range(1, count + 1)]
        cheap(self.project, **settings)
        path = self.project.root.parent / "tickets.json"
        path.write_text(json.dumps({"tickets": [*numbered, *tickets]}))
        self.cast.parts |= {"implement": note_writer, "verify": lambda brief: [OBSERVED]}
        return "backlog", str(path)

    def events(self, kind):
        exists = (self.project.repo.home / "runs/r1").exists()
        return [event for event in self.run().events if isinstance(event, kind)] if exists else []

    def repeated(self):
        """The steps that were begun again although they had their result."""
        finished, again = set(), []
        for event in self.run().events:
            finished |= {event.step} if isinstance(event, e.Reported) else set()
            again += [event.step] if isinstance(event, e.Began) and event.step in finished else []
        return again
