"""An executor that has a Dask cluster do each step."""

import time
import uuid
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import suppress
from typing import Any

import distributed
import msgspec
from msgspec.structs import replace

from podium.gates.provision import copied
from podium.git import bundle, linked, snapshot
from podium.git.repo import Repo
from podium.git.survey import split
from podium.git.worktree import DEEPEN, is_shallow
from podium.hosts.cluster.parcel import pack, unpack
from podium.hosts.cluster.worker import Perform, Source, at_worker, forget
from podium.hosts.headless.jobs import STOPPED, Failure, Job, Note, Outcome, Wire
from podium.model.errors import UserError
from podium.model.events import Delayed
from podium.model.places import version
from podium.model.settings import Settings
from podium.model.text import line, some

POLL_SECONDS = 0.2
GRACE_SECONDS = 30
"""For a step that is told to stop."""
PATIENCE_SECONDS = 600
"""For a cluster that has lost all its workers."""


class Cluster(ThreadPoolExecutor):
    """Each of its threads only waits for a worker."""

    def __init__(self, address: str, repo: Repo, settings: Settings, width: int) -> None:
        super().__init__(width)
        _require_portable(repo, settings)
        try:
            self.client = distributed.Client(address)
        except (OSError, ValueError) as error:
            advice = "Check the address, or use `--scheduler local`."
            raise UserError(f"No scheduler answers at {line(address)} ({line(str(error))}). {advice}") from None
        if others := self._strangers():
            raise UserError(f"The scheduler and its workers need Podium {version()}. These lack it: {some(others)}.")
        self.is_empty = False
        self.source = Source(f"podium-{uuid.uuid4().hex}", repo.resolve("HEAD") or "")
        # A task of its own, so that it goes to each worker once, and the scheduler can replace a lost copy.
        self.history = self.client.submit(bytes, bundle.of_history(repo, self.source.commit), pure=False)

    def submit(self, fn: Any, /, *arguments: Any, **_: Any) -> Any:
        return super().submit(self._send_away, fn, *arguments)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        super().shutdown(wait, cancel_futures=cancel_futures)
        with suppress(Exception):  # otherwise the clones go when their workers do
            self.client.run(forget, self.source)
        self.client.close()

    def _strangers(self) -> list[str]:
        versions = self.client.run(version, on_error="return") | {"the scheduler": None}
        with suppress(Exception):  # Dask passes on another process's errors without their types
            versions["the scheduler"] = self.client.run_on_scheduler(version)
        return [name for name, found in versions.items() if found != version()]

    def _send_away(self, perform: Perform, job: Job, wire: Wire) -> Outcome:
        order, key = job.order, f"podium-{job.step}-{uuid.uuid4().hex}"
        sent = pack(order, self.source.commit, job.agent.brief if job.agent else "")
        try:
            task = self.client.submit(at_worker, perform, job, sent, self.source, self.history, key, key=key)
            if not self._await(task, wire):
                return replace(STOPPED, rescued=(f"Not fetched: any edits of {job.step}, whose worker did not answer",))
            outcome, returned = task.result()
        except distributed.KilledWorker:
            return Outcome(failure=Failure("every worker that took it died", "step"))
        except (OSError, CancelledError) as error:
            raise UserError(f"The cluster failed or is out of reach: {line(str(error), 120)}") from None
        bundle.take_in(order.project, returned.bundle)
        if order.site.isolated:
            unpack(order, returned.records)
            if returned.tree != sent.tree:
                ref = f"refs/podium/{job.step.replace('.', '/', 1)}.returned"
                snapshot.keep(order.project, replace(order.site.base, tree=returned.tree), ref)
                linked.rewrite(order.gate.repo, sent.tree, returned.tree, order.site.base.head or "")
        return outcome

    def _await(self, task: Any, wire: Wire) -> bool:
        """Relay between the task and the driver. False if it was told to stop, and has not answered."""
        notes, stop = distributed.Queue(task.key), distributed.Event(task.key)
        staffed = wanted = time.monotonic()
        while True:
            with suppress(TimeoutError):
                distributed.wait(task, POLL_SECONDS)
            is_done, now = task.done(), time.monotonic()
            for note in notes.get(batch=True):
                wire.send(msgspec.json.decode(note, type=Note))
            if is_done or now - wanted > GRACE_SECONDS:
                return bool(is_done)
            if wire.is_stopped():
                stop.set()
            else:
                wanted = now
            is_empty = not self.client.nthreads()
            if is_empty != self.is_empty:
                self.is_empty = is_empty
                wire.send(Delayed(time.time() + PATIENCE_SECONDS if is_empty else 0, "the cluster has no worker."))
            staffed = staffed if is_empty else now
            if now - staffed > PATIENCE_SECONDS:
                raise UserError("The cluster has no workers. Start some, or resume with `--scheduler local`.")


def _require_portable(repo: Repo, settings: Settings) -> None:
    """Without these, tests would fail on the base too, and so pass for old failures."""
    if files := copied(repo.root, settings):
        raise UserError(f"Files under `copy` never leave this machine ({some(files)}). Have `setup` provide them.")
    is_partial = (repo.root / ".gitmodules").exists() or linked.filtered(repo, split(repo.git("ls-files", "-z")))
    if is_partial and not settings.setup:
        raise UserError("Submodules and filtered files, as of Git LFS, are not sent to workers. Have `setup` get them.")
    is_locked = any((repo.root / name).exists() for name in ("uv.lock", "poetry.lock"))
    if any(repo.root.glob("*/pyvenv.cfg")) and not (settings.setup or is_locked):
        raise UserError("Your virtual environment is not sent to workers. Have `setup` make one.")
    if is_shallow(repo):
        raise UserError(f"Workers need the project's history. {DEEPEN}, then retry.")
