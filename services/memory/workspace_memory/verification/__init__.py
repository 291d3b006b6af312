"""Checks the ledger, and all that is derived from it."""
