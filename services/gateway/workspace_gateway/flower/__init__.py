"""Flower, the queue dashboard, for the owner."""
