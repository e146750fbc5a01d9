"""A work tree at one moment."""

from msgspec import Struct


class Snapshot(Struct, frozen=True):
    tree: str
    """The git tree of tracked files and of the new files that belong to the run."""
    head: str | None
    """None before the first commit."""
    branch: str | None
    """None when HEAD is detached."""
    aside: str
    """Names the fingerprints of the untracked files that the tree leaves out."""

    def same_files(self, other: Snapshot) -> bool:
        return (self.tree, self.aside) == (other.tree, other.aside)
