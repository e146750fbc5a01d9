"""The tools that Podium knows. To add one, define a `Tool` and list it here."""

from podium.gates.tools.node import NODE_TEST, NPM
from podium.gates.tools.python import PYTEST
from podium.gates.tools.tool import Tool

MAKE = Tool(command=r"^make\b", configuration={"Makefile": str.strip})

TOOLS = (PYTEST, NPM, NODE_TEST, MAKE)
RUNNERS = tuple(tool.runner for tool in TOOLS if tool.runner)
