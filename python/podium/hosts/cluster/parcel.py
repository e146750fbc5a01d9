"""A worktree's files and receipts, as they travel either way."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from podium.engine.checking import CheckOrder
from podium.git import bundle
from podium.model.errors import UserError
from podium.model.text import line


class Parcel(NamedTuple):
    tree: str
    bundle: bytes
    records: dict[tuple[bool, str], bytes]
    """Receipts and logs, by whether all worktrees share them, and their names."""


def pack(order: CheckOrder, known: str, brief: str | None = None) -> Parcel:
    """`known` is a commit that the other side has. On the way out, only the logs that the `brief` names go along."""
    gate, site = order.gate, order.site
    tree = gate.snapshot(site.last, adopt=order.adopt).tree
    own = [path for path in gate.store.folder.rglob("*") if path.is_file()]
    wanted = [path for path in own if brief is None or path.suffix == ".json" or str(path) in brief]
    records = {(False, str(path.relative_to(gate.store.folder))): path.read_bytes() for path in wanted}
    records |= {(True, name): content for name, content in gate.baseline.shared_files().items()}
    trees = (site.base.tree, site.last.tree, tree)
    return Parcel(tree, bundle.of_trees(order.project, trees, site.base.head or "", known), records)


def unpack(order: CheckOrder, records: Mapping[tuple[bool, str], bytes]) -> None:
    store = order.gate.store
    for (is_shared, name), content in records.items():
        if Path(name).is_absolute() or ".." in Path(name).parts:
            raise UserError(f"A worker sent a file that belongs in no run's store: {line(name)}.")
        (store.shared if is_shared else store).write(name, content)
