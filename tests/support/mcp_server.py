"""An MCP server on standard input and output, with one tool."""

import json
import sys

RESULTS = {
    "initialize": {
        "protocolVersion": "2024-11-05",
        "capabilities": {"tools": {}},
        "serverInfo": {"name": "wiki", "version": "1"},
    },
    "tools/list": {"tools": [{"name": "look_up", "description": "Read the wiki.", "inputSchema": {"type": "object"}}]},
    "tools/call": {"content": [{"type": "text", "text": "The wiki says hello."}]},
}

for line in sys.stdin:
    request = json.loads(line)
    if "id" in request:
        print(
            json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": RESULTS.get(request["method"], {})}),
            flush=True,
        )
