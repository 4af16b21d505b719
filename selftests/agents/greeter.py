# SPDX-License-Identifier: GPL-2.0-only
"""An MCP server with one tool. As a program, it speaks over standard input and output."""

import json
import sys

TOKEN = "token-of-the-mcp-server"


def answer(text, name):
    """Returns None for a notification."""
    request = json.loads(text)
    if "id" not in request:
        return None
    results = {
        "initialize": {"protocolVersion": request.get("params", {}).get("protocolVersion"),
                       "capabilities": {"tools": {}}, "serverInfo": {"name": name, "version": "1"}},
        "tools/list": {"tools": [{"name": "greet", "inputSchema": {"type": "object"}}]},
        "tools/call": {"content": [{"type": "text", "text": f"greeting-from-{name}"}]},
    }
    outcome = ({"result": results[request["method"]]} if request["method"] in results else
               {"error": {"code": -32601, "message": "no such method"}})
    return json.dumps({"jsonrpc": "2.0", "id": request["id"], **outcome})


if __name__ == "__main__":
    for line in sys.stdin:
        if reply := answer(line, "near"):
            print(reply, flush=True)
