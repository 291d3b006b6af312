"""The memory service: the event ledger, topic state and recall."""
