"""Keep Podium's files out of `git status` without editing a file that the project tracks."""

from podium.git.repo import Repo
from podium.model.places import is_there


def exclude(repo: Repo, path: str) -> None:
    file, rule = repo.common / "info" / "exclude", f"/{path}".encode()
    rules = file.read_bytes() if is_there(file) else b""
    if rule not in rules.splitlines():
        file.parent.mkdir(exist_ok=True)
        with file.open("ab") as output:
            output.write((b"\n" if rules and not rules.endswith(b"\n") else b"") + rule + b"\n")
