"""The worker: schedules and the record of their runs."""
