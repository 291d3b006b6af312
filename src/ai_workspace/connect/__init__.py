"""Connects agents on the user's machine: their configs, the stdio bridge and the session hooks."""
