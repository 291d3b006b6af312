"""Keeps from a command what Git has stored of blocked files."""
