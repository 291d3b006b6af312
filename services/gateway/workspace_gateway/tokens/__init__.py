"""Named, scoped tokens, kept as hashes."""
