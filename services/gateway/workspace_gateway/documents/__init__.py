"""Searching and reading the owner's documents."""
