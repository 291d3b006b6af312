"""Runs: each is a row in Postgres, and a Celery task only says that one of its kind is waiting."""
