"""What runs when a chat starts, when the user types, and when the agent stops."""
