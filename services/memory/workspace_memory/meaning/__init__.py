"""The vectors of items and of chat messages. They are derived, and never reach Git or an export."""
