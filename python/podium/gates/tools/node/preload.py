"""Podium's side of `preload.cjs`, which has a tool write a report however deep in a script it is started."""

import json
import re
from collections.abc import Mapping
from pathlib import Path

import msgspec

from podium.gates.tools.tool import Launch, Report, Runner, adding
from podium.model.checks import Kind

_HERE = Path(__file__).parent
# Any JavaScript tool that starts under these is started by a test.
_FOREIGN = re.compile(r"\b(?:pytest|unittest|tox|go test|cargo test)\b")
_NO_INSTALLING = {
    "COREPACK_ENABLE_NETWORK": "0",
    "COREPACK_ENABLE_AUTO_PIN": "0",
    # In lower case, pnpm would blank this for the pnpm that a script starts.
    "NPM_CONFIG_MANAGE_PACKAGE_MANAGER_VERSIONS": "false",
    "npm_config_verify_deps_before_run": "false",
    "pnpm_config_verify_deps_before_run": "false",
}
# Only what runs one command once and hands on its exit code: after `lerna exec jest` fails, more may be left to run.
_WRAPPER = (
    r"\w+=\S*(?: -\S+)*|env|cross-env|npx|bunx|(?:npm|pnpm|yarn)(?: exec| run)?|bun run|--"
    r"|(?:\S*/)?(?:node|tsx|c8|nyc|dotenv)(?: -\S+(?: [^-\s]\S*)??)*"
)
_SCRIPT_RUNNER = re.compile(r"(?:^| )(?:npm|pnpm|yarn|run-[sp]|npm-run-all|lerna|turbo|nx|concurrently|sh|bash) ")


def may_hide_last_step(launch: Launch, command: str) -> bool:
    """Whether a failure that seems to come from the last step may come from an earlier one that cannot be seen into."""
    *earlier, last = [" ".join(step) for step in launch.steps] or [""]
    unseen = any(_SCRIPT_RUNNER.search(step) and not re.search(command, step) for step in earlier)
    return unseen and re.search(command, last) is not None


def calling(program: str) -> str:
    """A pattern for a simple command that runs `program`."""
    return rf"^(?:(?:{_WRAPPER}) ){{0,4}}(?:\S*/)?(?:{program})(?:\.[cm]?js)?(?: |$)"


def variables(launch: Launch, environment: Mapping[str, str]) -> dict[str, str]:
    commands = [" ".join(step) for step in launch.steps]
    if str(launch.reports) in environment.get("PODIUM_NODE", "") or all(map(_FOREIGN.search, commands)):
        return {}
    options = f"--require {json.dumps(str(_HERE / 'preload.cjs'), ensure_ascii=False)} {_test_reporter(launch)}"
    given = {"reports": str(launch.reports), "root": str(launch.root.resolve()), "options": options}
    # npm warns of every setting that it does not know.
    uses_pnpm = "pnpm" in launch.check.run or (launch.root / "pnpm-lock.yaml").exists()
    return {
        **{name: value for name, value in _NO_INSTALLING.items() if uses_pnpm or "COREPACK" in name},
        "PODIUM_NODE": json.dumps(given, ensure_ascii=False),
        **adding(environment, "NODE_OPTIONS", options),
    }


def _test_reporter(launch: Launch) -> str:
    """Node reads its options before any preload, so the reporter of `node --test` has to be among them."""
    options = f"--test-reporter={(_HERE / 'node_test.mjs').as_uri()} --test-reporter-destination=stdout"
    # Node insists on as many destinations as reporters, once there are two.
    named = {word.partition("=")[0] for step in launch.steps for word in step}
    if "--test-reporter" not in named:
        options += " --test-reporter=spec"
    if "--test-reporter-destination" not in named:
        options += " --test-reporter-destination=stdout"
    return options


def reporting(name: str, command: str, kind: Kind = "tests") -> Runner:
    """The runner for a tool each start of which saves a report under `name`."""

    def read(launch: Launch) -> Report | None:
        paths = sorted(launch.reports.glob(f"{name}-*.json"))
        reports = [msgspec.json.decode(path.read_bytes(), type=Report) for path in paths]
        if not reports:
            return None
        starts = [runner.runs(step) for step in launch.steps]
        cases = [case for report in reports for case in report.cases]
        diagnostics = [found for report in reports for found in report.diagnostics]
        failed = bool(diagnostics) or any(case.outcome == "failed" for case in cases)
        hidden = failed and may_hide_last_step(launch, command)
        return Report(
            cases=cases,
            diagnostics=diagnostics,
            complete=all(report.complete for report in reports) and not hidden,
            last=any(starts[-1:]) and sum(starts) == len(reports),
        )

    runner = Runner(command, read, kind, variables, absent=rf"\b{name}: (?:command )?not found")
    return runner
