"""Alembic's entry point. It runs inside the caller's transaction, so an upgrade is atomic."""

from alembic import context

from store.tables import metadata

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=metadata,
    render_as_batch=True,
)
context.run_migrations()
