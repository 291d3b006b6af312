"""The vectors of passages. They are derived from the stored text, and made in the background."""
