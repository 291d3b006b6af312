"""Handoffs: work that one agent leaves for another, claimed exactly once."""
