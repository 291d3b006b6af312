"""Work that the hooks saw after the last save. It is no part of the ledger, and so never reaches Git."""
