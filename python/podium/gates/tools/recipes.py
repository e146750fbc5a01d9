"""Make."""

from podium.gates.tools.tool import Tool

TOOLS = (Tool(command=r"^make\b", configuration={"Makefile": str.strip}),)
