"""What runs on a worker: one step, in a worktree that lasts as long as the step."""

import shutil
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import distributed
import msgspec
from msgspec.structs import replace

from podium.engine.checking import CheckOrder
from podium.engine.effects import claim_outputs
from podium.gates import ignored, made
from podium.git import aside, bundle, linked
from podium.git.survey import split
from podium.hosts.cluster.parcel import Parcel, pack, unpack
from podium.hosts.headless.jobs import Job, Outcome, Wire
from podium.model.locks import locked
from podium.model.text import some

Perform = Callable[[Job, Wire], Outcome]
MOST_STRAYS = 200


class Source(NamedTuple):
    """The project as workers clone it. The name is the run's alone, since a clone comes to hold its receipts."""

    name: str
    commit: str


def at_worker(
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
        unpack(order, {name: _moved(content, places) for name, content in sent.records.items()})
        outcome = perform(Job(job.step, order, job.agent and _with_paths(job.agent, places)), wire)
        outcome = replace(outcome, rescued=_rescue(order) if order.adopt else ())
        if failure := outcome.failure:
            outcome = replace(outcome, failure=replace(failure, reason=f"Worker {worker.address}: {failure.reason}"))
        returned = pack(order, head)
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


def forget(source: Source, dask_worker: Any) -> None:
    shutil.rmtree(Path(dask_worker.local_directory, source.name), ignore_errors=True)


def _moved(content: bytes, places: Mapping[str, str]) -> bytes:
    for old, new in places.items():
        content = content.replace(old.encode(), new.encode())
    return content


def _with_paths[T](value: T, places: Mapping[str, str]) -> T:
    return msgspec.json.decode(_moved(msgspec.json.encode(value), places), type=type(value))
