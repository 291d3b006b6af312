"""What is known of each file: its place, its text, and the work still to do on it."""
