"""Conversations and tools."""

from datetime import timedelta

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Date,
    Index,
    Integer,
    Table,
    Text,
)

from store.columns import Moment
from store.tables.declaring import (
    HASHED,
    PUBLIC,
    expires,
    metadata,
    owned_by,
    serial_id,
    user_column,
)

conversations = Table(
    "conversations",
    metadata,
    Column("key", Text, primary_key=True),
    user_column(),
    Column("fingerprint", Text, nullable=False),
    Column("turns", JSON, nullable=False),
    Column("at", Moment, nullable=False, index=True),
    info=owned_by("user_id") | expires("at"),
)

notes = Table(
    "notes",
    metadata,
    serial_id(),
    user_column(),
    Column("conversation", Text, nullable=False, index=True),
    Column("note", JSON, nullable=False),
    Column("at", Moment, nullable=False, index=True),
    info=owned_by("user_id") | expires("at"),
    sqlite_autoincrement=True,
)

approvals = Table(
    "approvals",
    metadata,
    Column("id", Text, primary_key=True),
    user_column(),
    Column("address", JSON, nullable=False),
    Column("language", Text, nullable=False),
    Column("tool", Text, nullable=False),
    Column("arguments", JSON, nullable=False),
    Column("card", JSON, nullable=False),
    Column("status", Text, nullable=False),
    Column("expires_at", Moment, nullable=False),
    Index(None, "status", "expires_at"),
    info=owned_by("user_id") | expires("expires_at"),
)

choices = Table(
    "choices",
    metadata,
    Column("id", Text, primary_key=True),
    user_column(),
    Column("tool", Text, nullable=False),
    Column("arguments", JSON, nullable=False),
    Column("argument", Text),
    Column("asked", Text),
    Column("options", JSON, nullable=False),
    Column("shared", Boolean, nullable=False),
    Column("at", Moment, nullable=False, index=True),
    info=owned_by("user_id") | expires("at", after=timedelta(days=1)),
)

tool_calls = Table(
    "tool_calls",
    metadata,
    serial_id(),
    user_column(nullable=True),
    Column("at", Moment, nullable=False, index=True),
    Column("origin", Text, nullable=False),
    Column("tool", Text, nullable=False),
    Column("arguments", Text, nullable=False),
    Column("output", Text, nullable=False),
    Column("outcome", Text, nullable=False),
    Column("duration_ms", Integer, nullable=False),
    Column("microdollars", BigInteger, nullable=False),
    info=owned_by("user_id") | expires("at"),
)

limit_counts = Table(
    "limit_counts",
    metadata,
    serial_id(),
    Column("subject", Text, nullable=False),
    Column("amount", BigInteger, nullable=False),
    Column("lapses_at", Moment, nullable=False, index=True),
    Index(None, "subject", "lapses_at"),
    info=HASHED | expires("lapses_at", after=timedelta(0)),
)

spend = Table(
    "spend",
    metadata,
    Column("day", Date, primary_key=True),
    Column("subject", Text, primary_key=True),
    Column("microdollars", BigInteger, nullable=False),
    Column("held", BigInteger, nullable=False, server_default="0"),
    Column("held_until", Moment),
    info=HASHED | expires("day"),
)

outside_tools = Table(
    "outside_tools",
    metadata,
    Column("name", Text, primary_key=True),
    Column("definition", JSON, nullable=False),
    Column("accepted_at", Moment, nullable=False),
    info=PUBLIC,
)
"""Each tool of an attached MCP server, as the operator accepted it."""
