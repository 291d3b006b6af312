"""Chat transcripts, reduced to what the user and the assistant said."""
