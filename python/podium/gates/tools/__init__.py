"""The tools that Podium knows. To add one, define a `Tool` and put it in its module's `TOOLS`."""

from podium.gates.tools import go, junit, node, python, recipes, rust

TOOLS = (*python.TOOLS, *node.TOOLS, *go.TOOLS, *rust.TOOLS, *recipes.TOOLS, *junit.TOOLS)
RUNNERS = tuple(tool.runner for tool in TOOLS if tool.runner)
