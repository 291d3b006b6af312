"""Finds what changed in the roots."""
