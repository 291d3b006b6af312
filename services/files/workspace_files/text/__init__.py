"""What a file says, and how its text is compared and rewritten."""
