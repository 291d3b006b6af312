"""The Celery worker that extracts files and publishes them. Any number may run."""
