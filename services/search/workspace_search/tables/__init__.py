"""SQL over the tables of one file."""
