"""What is indexed, what is not, and why."""
