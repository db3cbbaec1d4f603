"""Runs migrations on the connection that loe hands over, inside loe's own transaction."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], transactional_ddl=True)
context.run_migrations()
