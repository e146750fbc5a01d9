"""A page about the project, so that no agent spends turns on `ls` and `git log`."""

from collections import Counter
from collections.abc import Sequence

from podium.git.repo import Repo
from podium.git.survey import split
from podium.model.checks import Check
from podium.model.snapshot import Snapshot
from podium.model.text import count, line, some

LIST_EVERY_FILE_UP_TO = 80
FOLDERS_SHOWN = 30
COMMITS_SHOWN = 6


def digest(repo: Repo, snapshot: Snapshot, checks: Sequence[Check]) -> str:
    paths = split(repo.git("ls-tree", "-r", "-z", "--name-only", snapshot.tree))
    lines = [f"Branch {line(snapshot.branch or '(detached)')}, {count(len(paths), 'tracked file')}."]
    if len(paths) > LIST_EVERY_FILE_UP_TO:
        folders = Counter("/".join(path.split("/")[:-1][:2]) for path in paths if "/" in path)
        largest = sorted(folders.most_common(FOLDERS_SHOWN))
        lines.append(f"Top level: {some([path for path in paths if '/' not in path], 40)}")
        lines.append("Largest folders: " + ", ".join(f"{line(name)}/ ({size})" for name, size in largest))
    elif paths:
        lines.append(f"Files: {some(paths, LIST_EVERY_FILE_UP_TO)}")
    lines.append(f"Checks: {some([f'`{check.run}`' for check in checks if not check.withheld], 10) or 'none found'}")
    if snapshot.head:
        log = repo.git("log", "--no-show-signature", f"-{COMMITS_SHOWN}", "--format=%s", snapshot.head, "--")
        lines.append("Recent commits: " + "; ".join(line(subject, 80) for subject in log.splitlines()))
    return "\n".join(lines)
