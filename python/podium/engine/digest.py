"""A page about the project, so that no agent spends turns on `ls` and `git log`."""

import re
from collections import Counter
from collections.abc import Sequence

from podium.git.names import is_generated, is_test, language, readable
from podium.git.repo import Repo
from podium.git.survey import split
from podium.model.checks import Check
from podium.model.snapshot import Snapshot
from podium.model.text import count, line, some

LIST_EVERY_FILE_UP_TO = 80
FOLDERS_SHOWN = 30
COMMITS_SHOWN = 6
_MANIFEST = re.compile(
    r"package\.json|pyproject\.toml|setup\.(?:py|cfg)|requirements[\w.-]*\.txt|Cargo\.toml|go\.mod|Gemfile|pom\.xml"
    r"|build\.gradle(?:\.kts)?|composer\.json|mix\.exs|Package\.swift|.*\.csproj|CMakeLists\.txt|Makefile|Dockerfile"
)
_RULES = re.compile(
    r"(?:CLAUDE|AGENTS|CONTRIBUTING|STYLE\w*|ARCHITECTURE|SECURITY)(?:\.\w+)?|CODEOWNERS|\.editorconfig|\.flake8"
    r"|\.?(?:ruff|rustfmt|clippy|mypy|biome|golangci|rubocop|pre-commit-config|tsconfig)\.\w+|\.?(?:eslint|prettier).*"
)


def digest(repo: Repo, snapshot: Snapshot, checks: Sequence[Check]) -> str:
    """Each line has a limit, and together they come to under 6,000 characters: two pages."""
    paths = split(readable(repo.git("ls-tree", "-r", "-z", "--name-only", snapshot.tree)))
    lines = [f"Branch {line(snapshot.branch or '(detached)')}, {count(len(paths), 'tracked file')}."]
    if len(paths) > LIST_EVERY_FILE_UP_TO:
        folders = Counter("/".join(path.split("/")[:-1][:2]) for path in paths if "/" in path)
        largest = sorted(folders.most_common(FOLDERS_SHOWN))
        lines.append(line(f"Top level: {some([path for path in paths if '/' not in path], 40)}", 1000))
        lines.append(line("Largest folders: " + ", ".join(f"{name}/ ({size})" for name, size in largest), 1800))
    elif paths:
        lines.append(line(f"Files: {some(paths, LIST_EVERY_FILE_UP_TO)}", 2800))

    def named(pattern: re.Pattern[str]) -> list[str]:
        near = (path for path in paths if path.count("/") < 3 and pattern.fullmatch(path.rpartition("/")[2]))
        return sorted((path for path in near if not is_generated(path)), key=lambda path: path.count("/"))

    languages = Counter(filter(None, map(language, paths)))
    stack = [", ".join(f"{name} ({size})" for name, size in languages.most_common(5)), some(named(_MANIFEST), 10)]
    example = next((path for path in reversed(paths) if language(path) and is_test(path)), None)
    conventions = [
        f"see {some(rules, 10)}" if (rules := named(_RULES)) else "",
        example and f"tests look like {example}",
    ]
    for title, facts in (("Stack", stack), ("Conventions", conventions)):
        lines += [line(f"{title}: {'; '.join(filter(None, facts))}", 600)] if any(facts) else []
    commands = some([f"`{check.run}`" for check in checks if not check.withheld], 10)
    lines.append(line(f"Checks: {commands or 'none found'}", 1000))
    if snapshot.head:
        log = repo.git("log", "--no-show-signature", f"-{COMMITS_SHOWN}", "--format=%s", snapshot.head, "--")
        lines.append("Recent commits: " + "; ".join(line(subject, 80) for subject in log.splitlines()))
    return "\n".join(lines)
