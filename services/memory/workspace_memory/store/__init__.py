"""The SQL of the ledger, and of the tables that are derived from it."""
