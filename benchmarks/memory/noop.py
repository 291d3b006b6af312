"""A tool that does nothing, on the same SDK and transport: the floor under every call."""

import sys

import uvicorn
from mcp.server.mcpserver import MCPServer

server = MCPServer("noop", log_level="WARNING")


@server.tool(structured_output=False)
async def noop() -> str:
    return "ok"


if __name__ == "__main__":
    app = server.streamable_http_app(stateless_http=True, json_response=True)
    uvicorn.run(app, host="127.0.0.1", port=int(sys.argv[1]), log_level="warning", timeout_keep_alive=75)
