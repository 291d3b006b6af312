"""Alerts: one notice for each sync, backup or document root that keeps failing."""
