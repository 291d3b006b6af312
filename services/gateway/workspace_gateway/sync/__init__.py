"""Git sync and backups. The worker does the work; only an admin may ask."""
