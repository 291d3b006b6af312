"""Backups: dumps of the whole database, how long they are kept, and restoring one."""
