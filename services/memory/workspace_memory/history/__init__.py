"""Imported chats: redacted, kept apart from the ledger, and searched when memory has nothing."""
