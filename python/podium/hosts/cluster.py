"""An executor that has a Dask cluster do each step.

A step leaves as its job, a git bundle of its files, and its worktree's receipts. The worker rebuilds the worktree, sets
it up, does the step, and sends the same back. It keeps nothing but the history, so any worker can repeat a step.
"""

import tempfile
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

from podium.engine import set_up
from podium.engine.checking import Order
from podium.engine.effects import claim_outputs
from podium.gates import ignored
from podium.gates.provision import copied
from podium.git import bundle, linked
from podium.git.repo import Repo
from podium.git.worktree import DEEPEN, is_shallow
from podium.hosts.claude.registration import version
from podium.hosts.headless.jobs import CUT_SHORT, Job, Note, Outcome, Wire
from podium.model.checks import Assessment, Problem
from podium.model.errors import UserError
from podium.model.locks import locked
from podium.model.settings import Settings
from podium.model.text import line, some

T = TypeVar("T")
Perform = Callable[[Job, Wire], Outcome]
POLL_SECONDS = 0.2
PATIENCE_SECONDS = 600
"""For a cluster that has lost all its workers."""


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
        needs = f"The scheduler and every worker need Podium {version()}."
        try:
            self.client = distributed.Client(address)
            versions = self.client.run(version, on_error="return")
            versions["the scheduler"] = self.client.run_on_scheduler(version)
        except Exception as error:  # Dask passes on another process's errors without their types
            raise UserError(f"Cannot use the cluster at {line(address)}: {line(str(error))}. {needs}") from None
        if others := [worker for worker, found in versions.items() if found != version()]:
            raise UserError(f"{needs} These lack it: {some(others)}.")
        self.start = repo.resolve("HEAD") or ""
        # A task of its own, so that it goes to each worker once, and the scheduler can replace a lost copy.
        self.history = self.client.submit(bytes, bundle.of_history(repo, self.start), pure=False)

    def submit(self, fn: Any, /, *arguments: Any, **_: Any) -> Any:
        return super().submit(self._send_away, fn, *arguments)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        super().shutdown(wait, cancel_futures=cancel_futures)
        self.client.close()

    def _send_away(self, perform: Perform, job: Job, wire: Wire) -> Outcome:
        order, name = job.order, f"podium-{job.step}-{uuid.uuid4().hex}"
        sent = _pack(order, self.start, job.part.brief if job.part else "")
        try:
            notes, cut = distributed.Queue(name, self.client), distributed.Event(name, self.client)
            task = self.client.submit(_at_worker, perform, job, sent, self.start, self.history, name, key=name)
            answer = self._await(task, notes, cut, wire)
        except (OSError, CancelledError) as error:
            raise UserError(f"The cluster is out of reach ({type(error).__name__}). Everything is kept.") from None
        if not answer:
            return CUT_SHORT
        outcome, returned = answer
        bundle.take_in(order.project, returned.bundle)
        if order.site.isolated:
            _file(order, returned.records)
            if returned.tree != sent.tree:
                linked.rewrite(order.gate.repo, sent.tree, returned.tree, order.site.base.head or "")
        return outcome

    def _await(self, task: Any, notes: Any, cut: Any, wire: Wire) -> tuple[Outcome, Parcel] | None:
        staffed = time.monotonic()
        while True:
            with suppress(TimeoutError):
                distributed.wait(task, POLL_SECONDS)
            is_done = task.done()
            for note in notes.get(batch=True):
                wire.send(msgspec.json.decode(note, type=Note))
            if is_done:
                return task.result()  # type: ignore[no-any-return]
            if wire.is_cut():
                cut.set()
            if self.client.nthreads():
                staffed = time.monotonic()
            elif wire.is_cut():
                return None
            elif time.monotonic() - staffed > PATIENCE_SECONDS:
                raise UserError("The cluster has no workers. Start some, or resume with `--scheduler local`.")


def _require_portable(repo: Repo, settings: Settings) -> None:
    """Without these, tests would fail on the base too, and so pass for old failures."""
    if files := copied(repo.root, settings):
        raise UserError(f"Files under `copy` never leave this machine ({some(files)}). Have `setup` provide them.")
    if (repo.root / ".gitmodules").exists() and not settings.setup:
        raise UserError("Submodules are not sent to workers. Have `setup` fetch them.")
    if is_shallow(repo):
        raise UserError(f"Workers need the project's history. {DEEPEN}, then retry.")


def _at_worker(
    perform: Perform, job: Job, sent: Parcel, start: str, history: bytes, name: str
) -> tuple[Outcome, Parcel]:
    worker = distributed.get_worker()
    notes, cut = distributed.Queue(name), distributed.Event(name)
    # Dask cannot stop a task. It only marks one whose caller has gone.
    wire = Wire(
        lambda note: notes.put(msgspec.json.encode(note)),
        lambda: worker.state.tasks[name].state == "cancelled" or cut.is_set(),
    )
    home, lock = job.order, Path(worker.local_directory, "podium.lock")
    with tempfile.TemporaryDirectory(dir=worker.local_directory, ignore_cleanup_errors=True) as scratch:
        root, head = Path(scratch, Path(home.site.directory).name).resolve(), home.site.base.head or ""
        with locked(lock):
            project = bundle.as_clone(history, start, lock.with_name(f"podium-{start}").resolve())
            bundle.take_in(project, sent.bundle)
            linked.rewrite(linked.cut(project, root, head), head, sent.tree, head)
        site = replace(home.site, directory=str(root), isolated=True)
        order = replace(home, root=str(project.root), common=str(project.common), site=site)
        places = {str(home.gate.store.folder): str(order.gate.store.folder), home.site.directory: str(root)}
        back = {there: here for here, there in places.items()}
        try:
            _file(order, {path: _moved(content, places) for path, content in sent.records.items()})
            outcome = _in_place(perform, Job(job.step, order, job.part and _retold(job.part, places)), wire)
            returned = _pack(order, head)
        finally:
            with locked(lock):
                linked.remove(project, root)
    records = {path: _moved(content, back) for path, content in returned.records.items()}
    # Another step may have written newer ones meanwhile.
    records = {path: content for path, content in records.items() if content != sent.records.get(path)}
    return _retold(outcome, back), returned._replace(records=records)


def _in_place(perform: Perform, job: Job, wire: Wire) -> Outcome:
    order, gate = job.order, job.order.gate
    # The base's check sets the worktree up itself, and a planner only reads.
    if not order.on_base and ignored.is_watched(gate.store):
        trouble = set_up.again(gate, order.project, order.site.last, lambda _: None)
        if trouble and not job.part:
            problem = Problem("setup", trouble)
            return Outcome(assessment=Assessment("failed", order.site.last.tree, "", problems=(problem,)))
    outcome = perform(job, wire)
    if order.adopt:
        claim_outputs(gate)
        ignored.save(gate.repo.root, ignored.new(gate.store, ignored.sources(gate.repo)), gate.store.folder / "ignored")
    return outcome


def _pack(order: Order, known: str, brief: str | None = None) -> Parcel:
    """`known` is a commit that the other side has. On the way out, only the logs that the `brief` names go along."""
    gate, site = order.gate, order.site
    tree = gate.snapshot(site.last, adopt=order.adopt).tree
    own = [path for path in gate.store.folder.rglob("*") if path.is_file()]
    wanted = [path for path in own if brief is None or path.suffix == ".json" or str(path) in brief]
    records = {(False, str(path.relative_to(gate.store.folder))): path.read_bytes() for path in wanted}
    records |= {(True, name): content for name, content in gate.baseline.shared_files().items()}
    trees = (site.base.tree, site.last.tree, tree)
    return Parcel(tree, bundle.of_trees(order.project, trees, site.base.head or "", known), records)


def _file(order: Order, records: Mapping[tuple[bool, str], bytes]) -> None:
    store = order.gate.store
    for (is_shared, name), content in records.items():
        if Path(name).is_absolute() or ".." in Path(name).parts:
            raise UserError(f"A worker sent a file that belongs in no run's store: {line(name)}.")
        (store.shared if is_shared else store).write(name, content)


def _moved(content: bytes, places: Mapping[str, str]) -> bytes:
    for old, new in places.items():
        content = content.replace(old.encode(), new.encode())
    return content


def _retold(value: T, places: Mapping[str, str]) -> T:
    return msgspec.json.decode(_moved(msgspec.json.encode(value), places), type=type(value))
