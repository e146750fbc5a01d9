"""Files that are treated specially because of their names."""

from __future__ import annotations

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


def is_bookkeeping(path: str) -> bool:
    """Whether Podium or Claude Code writes `path` during a run, so that it is no part of the work."""
    # The substring tests are for speed: every tracked path comes through here.
    return (".claude/" in path or ".podium/" in path) and bool(_BOOKKEEPING.search(path))


def is_secret_like(path: str) -> bool:
    return bool(_SECRET.search(path))


def is_generated(path: str) -> bool:
    return bool(_GENERATED.search(path))


def readable(text: str) -> str:
    """Git's output, or a file name, with U+FFFD for the bytes that are not UTF-8."""
    return os.fsencode(text).decode(errors="replace")
