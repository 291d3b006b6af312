"""Which files are versions of one document, and which is the latest."""
