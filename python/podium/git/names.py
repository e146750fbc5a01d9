"""Files that are treated specially because of their names."""

import os
import re

_BOOKKEEPING = re.compile(
    r"""(?:^|/)(?:
        \.podium/
      | \.claude/worktrees/
      | \.claude/settings\.local\.json\Z
      | \.claude/[^/]*\.local\.md(?:[.~\#_][^/]*)?\Z  # with an editor's suffix: .swp, .bak, ~, ___jb_tmp___
    )""",
    re.VERBOSE,
)
_SECRET = re.compile(
    r"""(?:^|/)(?:
        \.(?:ssh|aws|gnupg|kube)/.*
      | \.env(?:rc|[._-][^/]*)?(?<!example)(?<!sample)(?<!template)
      | \.(?:netrc|npmrc|pypirc|pgpass|htpasswd|git-credentials)
      | id_(?:rsa|dsa|ecdsa|ed25519)
      | [^/]*\.(?:env|pem|key|p12|pfx|jks|keystore|kdbx|tfvars|tfstate|tfstate\.backup)
      | \.?(?:secrets?|credentials|tokens?)
      | [^/]*(?:secret|credentials|service[-_]?account)[^/]*\.(?:json|ya?ml|toml|ini|txt)
    )\Z""",
    re.VERBOSE | re.IGNORECASE,
)
_GENERATED = re.compile(
    r"(?:\.lockb?|[-.]lock\.(?:json|yaml|hcl)|npm-shrinkwrap\.json|go\.sum|\.min\.(?:js|css)|\.(?:js|css)\.map"
    r"|\.snap|\.pb\.go|_pb2(?:_grpc)?\.pyi?)\Z|[._]generated\.|(?:^|/)(?:dist|vendor|node_modules|generated)/"
)
_TEST = re.compile(r"(?:^|[/._-])(?:tests?|specs?|__tests__|testdata|fixtures|e2e|conftest)[/._-]|[a-z]Tests?\.\w+\Z")
_SUFFIXES = {
    "C": "c h",
    "C#": "cs",
    "C++": "cc cpp cxx hpp",
    "Dart": "dart",
    "Elixir": "ex exs",
    "Go": "go",
    "Java": "java",
    "JavaScript": "js jsx mjs cjs vue svelte",
    "Kotlin": "kt kts",
    "Lua": "lua",
    "PHP": "php",
    "Python": "py pyi",
    "Ruby": "rb",
    "Rust": "rs",
    "Scala": "scala",
    "shell": "sh bash",
    "SQL": "sql",
    "Swift": "swift",
    "Terraform": "tf",
    "TypeScript": "ts tsx mts cts",
}
_LANGUAGES = {suffix: name for name, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}


def language(path: str) -> str | None:
    """None for what is not source code, as far as its name shows."""
    return _LANGUAGES.get(path.rpartition(".")[2])


def is_test(path: str) -> bool:
    return bool(_TEST.search(path))


def is_attack(path: str) -> bool:
    """Whether it is named as an arena's attackers are told to name their tests."""
    return is_test(path) and path.rpartition("/")[2].lower().removeprefix("test").lstrip("_").startswith("attack")


def is_bookkeeping(path: str) -> bool:
    """Whether Podium or Claude Code writes `path` during a run, so that it is no part of the work."""
    # The substring tests are for speed: every tracked path comes through here.
    return (".claude/" in path or ".podium/" in path) and bool(_BOOKKEEPING.search(path))


def is_bytecode(path: str) -> bool:
    folder, _, name = path.rpartition("/")
    return f"/{folder}".endswith("/__pycache__") and ".pyc" in name


def is_secret_like(path: str) -> bool:
    return bool(_SECRET.search(path))


def is_generated(path: str) -> bool:
    return bool(_GENERATED.search(path))


def readable(text: str) -> str:
    """Git's output, or a file name, with U+FFFD for the bytes that are not UTF-8."""
    return os.fsencode(text).decode(errors="replace")
