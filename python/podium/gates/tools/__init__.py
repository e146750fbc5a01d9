"""The tools that Podium knows. To add one, define a `Tool` and put it in its module's `TOOLS`."""

from podium.gates.tools import node, python, recipes

TOOLS = (*python.TOOLS, *node.TOOLS, *recipes.TOOLS)
RUNNERS = tuple(tool.runner for tool in TOOLS if tool.runner)
