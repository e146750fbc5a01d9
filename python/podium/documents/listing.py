"""Which files in a folder are documents."""

import os
from pathlib import Path

from podium.git.names import is_secret_like
from podium.git.repo import GitError, git
from podium.git.survey import split

_SUFFIXES = {"txt", "md", "markdown", "mdx", "rst", "adoc", "org", "tex", "csv", "tsv", "log", "pdf"}
_UNSUPPORTED = {"doc", "docx", "odt", "rtf", "epub", "ppt", "pptx", "xls", "xlsx", "html", "htm"}
_PACKAGES = {"node_modules", "site-packages"}
_ENVIRONMENT_SIGNS = {"pyvenv.cfg", "conda-meta"}


def scan(folder: Path) -> tuple[dict[str, str], dict[str, str]]:
    """Each document with a stamp that changes when it does, and each place that could not be listed with the reason.

    No link is followed: what one points to is either outside the folder or has a name of its own there.
    """
    stamps: dict[str, str] = {}
    skipped: dict[str, str] = {}
    ignored = _ignored(folder) if any(os.path.lexists(above / ".git") for above in folder.parents) else set()
    pending = [""]
    while pending:
        prefix = pending.pop()
        try:
            entries = {entry.name: entry for entry in os.scandir(folder / prefix)}
        except OSError as error:
            skipped[prefix or "./"] = refusal(error)
            continue
        if prefix and not _ENVIRONMENT_SIGNS.isdisjoint(entries):
            continue
        if ".git" in entries:
            ignored |= {prefix + path for path in _ignored(folder / prefix)}
        for name, entry in entries.items():
            path = prefix + name
            if name.startswith("."):
                continue
            is_ignored = path in ignored or prefix.removesuffix("/") in ignored
            try:
                if entry.is_dir(follow_symlinks=False):
                    if name not in _PACKAGES:
                        pending.append(path + "/")
                        ignored |= {path} if is_ignored else set()
                elif name.rpartition(".")[2].lower() in _UNSUPPORTED and not is_ignored:
                    skipped[path] = "format not supported"
                # Git is often told to ignore PDFs only because they are large.
                elif (
                    (name.lower().endswith(".pdf") or not is_ignored)
                    and _is_document(name)
                    and entry.is_file(follow_symlinks=False)
                ):
                    status = entry.stat()
                    # The change time also shows a mended permission, and a copy that kept the old date.
                    stamps[path] = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
            except OSError as error:
                skipped[path] = refusal(error)
    return stamps, skipped


def refusal(error: OSError) -> str:
    return (error.strerror or "unreadable").lower()


def _is_document(name: str) -> bool:
    _, dot, suffix = name.rpartition(".")
    return (not dot or suffix.lower() in _SUFFIXES) and not is_secret_like(name)


def _ignored(folder: Path) -> set[str]:
    """Nothing, if a repository further up ignores `folder` itself: whoever searches there wants what it holds."""
    inside = not os.path.lexists(folder / ".git")
    try:
        if inside and git(folder, "check-ignore", "--no-index", ".", fine=(1,)):
            return set()
        listed = git(folder, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    except GitError as error:
        if "not a git repository" in str(error):
            return set()
        raise
    return {path.removesuffix("/") for path in split(listed)}
