"""Lists folders."""
