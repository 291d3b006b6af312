"""A change is worked out in full when it is proposed, so the owner approves the very bytes that are written."""
