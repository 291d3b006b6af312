"""Projects, and what the owner has granted on each."""
