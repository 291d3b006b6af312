"""Reads a document as it is now."""
