"""Imported chat history, and importing and exporting memory."""
