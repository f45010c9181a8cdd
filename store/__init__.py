"""The database: its engine, tables and migrations. Queries live with their features."""

import compatibility  # noqa: F401
