"""Tasks, and the outbox that takes their updates to memory."""
