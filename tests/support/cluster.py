"""A Dask cluster on loopback. Each worker is a process with a home, a key and folders of its own."""

import json
import os
import signal
import subprocess
import sys
from contextlib import suppress

from podium.demo import client
from podium.model.places import PLUGIN_ROOT
from support.night import until

DASK = (sys.executable, "-m", "dask")


class Cluster:
    def __init__(self, folder, model):
        self.folder, self.model, self.processes, self.workers = folder, model, [], {}
        file = folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "scheduler", "--port", "0", "--scheduler-file", str(file))
        self.address = until(lambda: file.exists() and file.read_text().endswith("}") and json.loads(file.read_text()))
        self.address = self.address["address"]

    def add_worker(self, name, **variables):
        flags = ("--no-nanny", "--nthreads", "3", "--local-directory", str(self.folder / name / "work"))
        self.workers[name] = self._start(name, "worker", self.address, *flags, **variables)
        until(lambda: "Registered to" in (self.folder / f"{name}.log").read_text())

    def _start(self, name, *arguments, **variables):
        home = self.folder / name
        variables.setdefault("PYTHONPATH", str(PLUGIN_ROOT / "python"))
        env = client.environment(self.model, home, ANTHROPIC_API_KEY=f"dummy-{name}", **variables)
        local = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
        with (self.folder / f"{name}.log").open("w") as log:
            process = subprocess.Popen(
                [*DASK, *arguments, *local], cwd=home, env=env, stdout=log, stderr=log, process_group=0
            )
        self.processes.append(process)
        return process

    def close(self):
        for process in self.processes:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
