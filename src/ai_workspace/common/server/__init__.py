"""Plumbing that the services share. It needs the `service` extra, so the command line never imports it eagerly."""
