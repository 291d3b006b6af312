"""Runs: each is a row in Postgres, and a Celery task of the same id that is named after its kind."""
