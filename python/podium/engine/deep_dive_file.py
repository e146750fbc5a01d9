"""`.claude/deep-dive.local.md`: what `/deep-dive` writes and `--use-deep-dive` reads."""

from podium.engine import front_matter
from podium.git import diff
from podium.git.exclude import exclude
from podium.git.repo import GitError, Repo
from podium.model.errors import UserError
from podium.model.snapshot import Snapshot
from podium.model.text import count, some
from podium.workflows.actions import DeepDive

PATH = ".claude/deep-dive.local.md"
MAX_CHARACTERS = 16_000


def write(repo: Repo, of: Snapshot, body: str) -> str:
    path = repo.root / PATH
    path.parent.mkdir(exist_ok=True)
    exclude(repo, PATH)
    fields = f'phase: complete\ncommit: "{of.head or ""}"\ntree: "{of.tree}"'
    path.write_text(f"---\n{fields}\n---\n# Deep dive\n\n{body}\n", encoding="utf-8")
    return PATH


def read(repo: Repo, now: Snapshot) -> DeepDive:
    def unusable(why: str) -> DeepDive:
        return DeepDive(None, f"No deep dive to use: {why} Exploring as usual.")

    if not (repo.root / PATH).exists():
        return unusable(f"{PATH} is missing. /deep-dive writes it.")
    try:
        fields, body = front_matter.read(repo.root / PATH)
    except UserError as error:
        return unusable(str(error))
    if fields.get("phase") != "complete" or not body.strip():
        return unusable(f"{PATH} is incomplete.")
    text = body.strip()
    if len(text) > MAX_CHARACTERS:
        text = f"{text[:MAX_CHARACTERS]}\n[The rest is in {PATH}.]"
    try:
        changed = [change.path for change in diff.changed(repo, str(fields.get("tree") or fields["commit"]), now.tree)]
    except KeyError, GitError:
        stale = "It names no commit of this repository, so any of it may be out of date."
        return DeepDive(f"{stale}\n\n{text}", f"Using the deep dive. {stale}")
    if not changed:
        return DeepDive(text, "Using the deep dive, which is up to date.")
    since = f"{count(len(changed), 'file')} changed since"
    return DeepDive(
        f"{text}\n\nThis survey is stale. {since}: {some(changed, 60)}",
        f"Using the deep dive, which is stale: {since} ({some(changed)}).",
    )
