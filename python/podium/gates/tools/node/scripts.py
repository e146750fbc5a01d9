"""The checks that a `package.json` declares or implies."""

import json
import os
import re
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from podium.gates.shell import called_script, npm_scripts, script_names, split, steps, text_of
from podium.gates.tools import unfit
from podium.gates.tools.files import Layout, relative, upwards
from podium.gates.tools.node.preload import calling, variables
from podium.gates.tools.tool import Runner, Tool
from podium.model.checks import Check, Kind

_LOCKS = {
    "pnpm": ("pnpm-lock.yaml",),
    "yarn": ("yarn.lock",),
    "bun": ("bun.lock", "bun.lockb"),
    "npm": ("package-lock.json",),
}
_SCRIPTS: dict[Kind, tuple[str, ...]] = {
    "build": ("build",),
    "tests": ("test", "test:unit"),
    "types": ("typecheck", "type-check", "check-types", "check:types", "test:types"),
    "lint": ("lint:check", "lint"),
}
_EMBEDDED = ("jest", "mocha", "ava", "c8", "nyc", "eslintConfig", "eslintIgnore", "workspaces")
_FRAMEWORKS = ("vue", "svelte", "astro")
_IDLE = {"echo", "exit", "export", "true", ":"}
_NEEDLESS = re.compile(r"|(?:npm|pnpm|yarn|bun) (?:install|i|ci)(?: -\S+)*")
_DEPTH = 5


def _find(root: Path) -> list[Check]:
    package = text_of(root / "package.json")
    scripts, checks = npm_scripts(package), []
    for kind, names in _SCRIPTS.items():
        found = [_script(root, scripts, name, kind) for name in names if scripts.get(name)]
        found = [check for check in found if any(step[0] not in _IDLE for step in steps(check.run, root))]
        withheld = [check for check in found if check.withheld]
        checks += [check for check in found if check not in withheld][:1] or (withheld[:1] if kind == "tests" else [])
    checks += _implied(root, checks) if package else []
    needs = any(_fields(package).get(key) for key in ("dependencies", "devDependencies"))
    if needs and not any((folder / name).exists() for folder in upwards(root) for name in ("node_modules", ".pnp.cjs")):
        # Whoever has not installed a package does not work on it.
        return [replace(check, paths=(".",)) for check in checks]
    return checks


def _homes(layout: Layout) -> list[Path]:
    """The root, and the packages that have tests, unless the script of their workspace is there to run them."""
    found = [layout.root]
    for folder in layout.nested("package.json"):
        if _has_tests(folder) and not any(_is_member(folder, above) and _has_tests(above) for above in found):
            found.append(folder)
    return found


def _has_tests(folder: Path) -> bool:
    scripts = npm_scripts(text_of(folder / "package.json"))
    return any(step[0] not in _IDLE for name in _SCRIPTS["tests"] for step in split(scripts.get(name, "")))


def _is_member(folder: Path, workspace: Path) -> bool:
    listed = json.dumps([_fields(text_of(workspace / "package.json")).get("workspaces")])
    text = "\n".join([listed, text_of(workspace / "pnpm-workspace.yaml"), text_of(workspace / "lerna.json")])
    place = relative(folder, workspace)
    return any(fnmatch(place, os.path.normpath(pattern)) for pattern in re.findall(r"[\w@./*!-]+", text))


def _script(root: Path, scripts: dict[str, str], name: str, kind: Kind) -> Check:
    manager = _manager(root)
    # `bun test` is bun's own runner, not the script.
    run = f"{manager} test" if name == "test" and manager != "bun" else f"{manager} run {name}"
    withheld = unfit.objection(steps(run, root))
    if withheld and kind in ("tests", "build") and (parts := _needed(root, scripts, name, _DEPTH)):
        tamed = " && ".join(['export PATH="$PWD/node_modules/.bin:$PATH"', *parts])
        if not unfit.objection(steps(tamed, root)):
            return Check(name, tamed, kind)
    return Check(name, run, kind, withheld=withheld)


def _needed(root: Path, scripts: dict[str, str], name: str, depth: int) -> list[str]:
    """The commands of a script and its hooks, less those that only tidy the source or install what is locked."""
    parts = []
    for script in filter(None, (scripts.get(hook) for hook in (f"pre{name}", name, f"post{name}"))):
        pieces = script.split(" && ")
        is_chain = split(script) == [step for piece in pieces for step in split(piece)[:1]]
        kept = []
        for piece in pieces if is_chain else [script]:
            step = [word for words in split(piece) for word in words] if is_chain else []
            inner = called_script(step)
            tidies = unfit.fault(step) == unfit.REWRITES and not unfit.TESTING.search(" ".join(step[:2]))
            if inner in scripts and depth and unfit.objection(steps(piece, root)):
                kept += _needed(root, scripts, inner, depth - 1)
            elif not (_NEEDLESS.fullmatch(piece.strip()) or (tidies and "snapshot" not in piece.lower())):
                kept.append(piece)
        # Each script has a shell of its own.
        is_plain = is_chain and not any(piece.startswith(("cd ", "export ", "exit")) for piece in kept)
        parts += kept if is_plain else [f"( {' && '.join(kept)} )"]
    return parts


def _manager(root: Path) -> str:
    for folder in upwards(root):
        declared = str(_fields(text_of(folder / "package.json")).get("packageManager")).partition("@")[0]
        locked = [name for name, locks in _LOCKS.items() if any((folder / lock).exists() for lock in locks)]
        if declared in _LOCKS or locked:
            return declared if declared in _LOCKS else locked[0]
    return "npm"


def _implied(root: Path, declared: list[Check]) -> list[Check]:
    """The tools that are installed and have settings, where no script does their job."""
    project = text_of(root / "tsconfig.json")
    # Projects with references can only be checked by building them, and tsc cannot read components.
    plain = (
        project and '"references"' not in project and not any((root / "node_modules" / n).exists() for n in _FRAMEWORKS)
    )
    linted = any(root.glob("eslint.config.*")) or any(root.glob(".eslintrc*"))
    candidates = [
        (plain, Check("tsc", "node_modules/.bin/tsc --noEmit", "types")),
        (linted, Check("eslint", "node_modules/.bin/eslint .", "lint")),
    ]
    commands = [" ".join(step) for check in declared for step in steps(check.run, root)]
    return [
        check
        for configured, check in candidates
        if configured
        and (root / "node_modules/.bin" / check.name).exists()
        and check.kind not in (other.kind for other in declared)
        and not any(re.search(calling(check.name), command) for command in commands)
    ]


def _fields(package: str) -> dict[str, Any]:
    try:
        return dict(json.loads(package).items())
    except ValueError, AttributeError:
        return {}


def _in_use(words: set[str], package: str) -> object:
    """The scripts that the words lead to, by name, as a hook or by a pattern."""
    scripts = npm_scripts(package)
    wanted: dict[str, str] = {}
    while True:
        words = words | {word for script in wanted.values() for word in script_names(script)}
        names = {f"{hook}{word}" for word in words for hook in ("", "pre", "post")}
        patterns = [name for name in names if "*" in name and re.match(r"(?!(?:pre|post)?\*)\w", name)]
        due = {name for name in scripts if name in names or any(fnmatch(name, pattern) for pattern in patterns)}
        if due <= wanted.keys():
            return sorted(wanted.items())
        wanted |= {name: scripts[name] for name in due}


def _settings(package: str) -> object:
    return {key: part for key, part in _fields(package).items() if key in _EMBEDDED}


PACKAGE = Tool(
    find=_find,
    # The other kinds of check get these variables from their runners.
    runner=Runner(r"^(?:npm|pnpm|yarn|bun) ", lambda launch: None, "build", variables),
    configuration={"package.json": _settings, ".npmrc": str.strip},
    homes=_homes,
    definitions={"package.json": _in_use},
)
