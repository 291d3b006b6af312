"""The gateway: MCP and REST behind one port, with tokens."""
