"""Publication: what the Git repository holds, and what is taken in from it. The worker moves the files."""
