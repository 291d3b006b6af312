"""The audit log: who called what, and how it ended. It holds no queries and no text."""
