"""An executor that has a Dask cluster do each step.

A step leaves as its job, a git bundle of its files, and its worktree's receipts. The worker rebuilds the worktree, does
the step, and sends the same back. No step depends on what a worker has kept, so any worker can repeat one.
"""

import shutil
import time
import uuid
from collections.abc import Callable, Mapping
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import distributed
import msgspec
from msgspec.structs import replace

from podium.engine.checking import CheckOrder
from podium.engine.effects import claim_outputs
from podium.gates import ignored, made
from podium.gates.provision import copied
from podium.git import aside, bundle, linked, snapshot
from podium.git.repo import Repo
from podium.git.survey import split
from podium.git.worktree import DEEPEN, is_shallow
from podium.hosts.headless.jobs import STOPPED, Failure, Job, Note, Outcome, Wire
from podium.model.errors import UserError
from podium.model.events import Delayed
from podium.model.locks import locked
from podium.model.places import version
from podium.model.settings import Settings
from podium.model.text import line, some

T = TypeVar("T")
Perform = Callable[[Job, Wire], Outcome]
POLL_SECONDS = 0.2
MOST_STRAYS = 200
GRACE_SECONDS = 30
"""For a step that is told to stop."""
PATIENCE_SECONDS = 600
"""For a cluster that has lost all its workers."""


class Source(NamedTuple):
    """The project as workers clone it. The name is the run's alone, since a clone comes to hold its receipts."""

    name: str
    commit: str


class Parcel(NamedTuple):
    tree: str
    bundle: bytes
    records: dict[tuple[bool, str], bytes]
    """Receipts and logs, by whether all worktrees share them, and their names."""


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
            self.client.run(_forget, self.source)
        self.client.close()

    def _strangers(self) -> list[str]:
        versions = self.client.run(version, on_error="return") | {"the scheduler": None}
        with suppress(Exception):  # Dask passes on another process's errors without their types
            versions["the scheduler"] = self.client.run_on_scheduler(version)
        return [name for name, found in versions.items() if found != version()]

    def _send_away(self, perform: Perform, job: Job, wire: Wire) -> Outcome:
        order, key = job.order, f"podium-{job.step}-{uuid.uuid4().hex}"
        sent = _pack(order, self.source.commit, job.agent.brief if job.agent else "")
        try:
            task = self.client.submit(_at_worker, perform, job, sent, self.source, self.history, key, key=key)
            if not self._await(task, wire):
                return replace(STOPPED, rescued=(f"Not fetched: any edits of {job.step}, whose worker did not answer",))
            outcome, returned = task.result()
        except distributed.KilledWorker:
            return Outcome(failure=Failure("every worker that took it died", "step"))
        except (OSError, CancelledError) as error:
            raise UserError(f"The cluster failed or is out of reach: {line(str(error), 120)}") from None
        bundle.take_in(order.project, returned.bundle)
        if order.site.isolated:
            _store(order, returned.records)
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


def _at_worker(
    perform: Perform, job: Job, sent: Parcel, source: Source, history: bytes, key: str
) -> tuple[Outcome, Parcel]:
    worker = distributed.get_worker()
    notes, stop = distributed.Queue(key), distributed.Event(key)
    # Dask cannot stop a task. It only marks one whose caller has gone.
    wire = Wire(
        lambda note: notes.put(msgspec.json.encode(note)),
        lambda: worker.state.tasks[key].state == "cancelled" or stop.is_set(),
    )
    home, folder = job.order, Path(worker.local_directory, source.name).resolve()
    root, head = folder / key / Path(home.site.directory).name, home.site.base.head or ""
    with locked(folder / "lock"):
        project = bundle.as_clone(history, source.commit, folder / "project")
        bundle.take_in(project, sent.bundle)
        linked.rewrite(linked.cut(project, root, head), head, sent.tree, head)
    site = replace(home.site, directory=str(root), isolated=True)
    order = replace(home, root=str(project.root), common=str(project.common), site=site)
    places = {str(home.gate.store.folder): str(order.gate.store.folder), home.site.directory: str(root)}
    back = {there: here for here, there in places.items()}
    try:
        _store(order, {name: _moved(content, places) for name, content in sent.records.items()})
        outcome = perform(Job(job.step, order, job.agent and _with_paths(job.agent, places)), wire)
        outcome = replace(outcome, rescued=_rescue(order) if order.adopt else ())
        if failure := outcome.failure:
            outcome = replace(outcome, failure=replace(failure, reason=f"Worker {worker.address}: {failure.reason}"))
        returned = _pack(order, head)
    finally:
        with locked(folder / "lock"):
            linked.remove(project, root)
    records = {name: _moved(content, back) for name, content in returned.records.items()}
    # Another step may have written newer ones meanwhile.
    records = {name: content for name, content in records.items() if content != sent.records.get(name)}
    return _with_paths(outcome, back), returned._replace(records=records)


def _rescue(order: CheckOrder) -> tuple[str, ...]:
    """Put by what the agent made and git will not carry. No receipt that may rest on it can then stand."""
    gate = order.gate
    claim_outputs(gate)
    carried = split(gate.repo.git("ls-tree", "-rz", "--name-only", gate.snapshot(order.site.last, adopt=True).tree))
    strays, folder = sorted(set(made.by_others(gate.store)).difference(carried)), gate.store.folder / "strays"
    kept = [path for path in strays[:MOST_STRAYS] if not aside.is_huge(aside.fingerprint(gate.repo.root, path))]
    ignored.save(gate.repo.root, kept, folder)
    if strays:
        gate.annul()
    lost = [path for path in strays if path not in kept]
    return (*(str(folder / path) for path in kept), *([f"Too large or too many to keep: {some(lost)}"] if lost else []))


def _forget(source: Source, dask_worker: Any) -> None:
    shutil.rmtree(Path(dask_worker.local_directory, source.name), ignore_errors=True)


def _pack(order: CheckOrder, known: str, brief: str | None = None) -> Parcel:
    """`known` is a commit that the other side has. On the way out, only the logs that the `brief` names go along."""
    gate, site = order.gate, order.site
    tree = gate.snapshot(site.last, adopt=order.adopt).tree
    own = [path for path in gate.store.folder.rglob("*") if path.is_file()]
    wanted = [path for path in own if brief is None or path.suffix == ".json" or str(path) in brief]
    records = {(False, str(path.relative_to(gate.store.folder))): path.read_bytes() for path in wanted}
    records |= {(True, name): content for name, content in gate.baseline.shared_files().items()}
    trees = (site.base.tree, site.last.tree, tree)
    return Parcel(tree, bundle.of_trees(order.project, trees, site.base.head or "", known), records)


def _store(order: CheckOrder, records: Mapping[tuple[bool, str], bytes]) -> None:
    store = order.gate.store
    for (is_shared, name), content in records.items():
        if Path(name).is_absolute() or ".." in Path(name).parts:
            raise UserError(f"A worker sent a file that belongs in no run's store: {line(name)}.")
        (store.shared if is_shared else store).write(name, content)


def _moved(content: bytes, places: Mapping[str, str]) -> bytes:
    for old, new in places.items():
        content = content.replace(old.encode(), new.encode())
    return content


def _with_paths(value: T, places: Mapping[str, str]) -> T:
    return msgspec.json.decode(_moved(msgspec.json.encode(value), places), type=type(value))
