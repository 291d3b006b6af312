"""Runs commands for the files service. It holds no secret, and needs only Python and py-landlock."""
