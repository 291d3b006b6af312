"""MCP and REST, derived from the operations, and the few operations that join two services."""
