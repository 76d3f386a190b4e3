"""Alembic runs this file to migrate the connection that `upgrade` was given."""

from alembic import context

context.configure(**context.config.attributes)
context.run_migrations()
