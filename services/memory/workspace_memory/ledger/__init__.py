"""The ledger: immutable events, and the one way that they enter."""
