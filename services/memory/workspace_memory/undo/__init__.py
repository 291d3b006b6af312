"""Takes back a tick, an answer to a doubt, a merge, or the close of a handoff."""
