"""The schema of the search service."""
