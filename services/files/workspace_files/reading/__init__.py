"""Listing, reading, searching and previewing."""
