"""Importing and exporting memory."""
