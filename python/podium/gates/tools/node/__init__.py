"""JavaScript and TypeScript."""

from podium.gates.tools.node import bun, runners, scripts

TOOLS = (scripts.PACKAGE, *runners.TOOLS, bun.BUN_TEST)
