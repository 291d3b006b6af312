"""What an agent meets first: the set-up page, who its token makes it, and the MCP prompts."""
