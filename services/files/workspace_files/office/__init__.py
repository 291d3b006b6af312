"""Edits to documents, and image previews. The libraries load in a child process."""
