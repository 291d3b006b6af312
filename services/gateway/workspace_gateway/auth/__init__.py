"""Who is calling, and what they may do: callers, tokens, sessions and OAuth."""
