"""The answer to a recall: what the ledger holds, joined with unsaved work and chats."""
