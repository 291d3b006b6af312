"""Alembic's entry point. `upgrade` has already opened the transaction and taken the lock."""

from alembic import context

context.configure(connection=context.config.attributes["connection"])
context.run_migrations()
