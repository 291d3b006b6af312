"""Checkpoints and notes: two ways to write the same kind of event."""
