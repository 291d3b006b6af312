"""Recall: from a question to the true state of the topics that it is about, within a byte budget."""
