"""Jobs, from proposal through approval to their end."""
