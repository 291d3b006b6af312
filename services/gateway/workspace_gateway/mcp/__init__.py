"""The MCP endpoint, on the official SDK."""
