"""The stored items that bear on what a user has just typed."""
