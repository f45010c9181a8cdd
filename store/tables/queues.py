"""Queues. Ids are never reused, so finishing a row that was deleted cannot hit a newer one."""

from datetime import timedelta

from sqlalchemy import (
    JSON,
    BigInteger,
    Column,
    Index,
    Integer,
    LargeBinary,
    Table,
    Text,
)

from store.columns import Moment
from store.tables.declaring import (
    HASHED,
    expires,
    metadata,
    owned_by,
    serial_id,
    user_column,
)

inbox = Table(
    "inbox",
    metadata,
    serial_id(),
    user_column(),
    Column("platform", Text, nullable=False),
    Column("lane", Text, index=True),
    Column("event", JSON, nullable=False),
    Column("attempts", Integer, nullable=False),
    Column("failures", Integer, nullable=False),
    Column("received_at", Moment, nullable=False),
    Column("claimed_by", BigInteger),  # a member in `leases`
    Column("stop", Text),  # its part in a /stop, where several processes must know it
    # Only a message that was set aside has no lane.
    info=owned_by("user_id") | expires("received_at", unless_set="lane"),
    sqlite_autoincrement=True,
)

seen_events = Table(
    "seen_events",
    metadata,
    Column("key", Text, primary_key=True),
    Column("at", Moment, nullable=False, index=True),
    # Telegram keeps an update for a day, and Slack retries for less.
    info=HASHED | expires("at", after=timedelta(days=3)),
)

outbox = Table(
    "outbox",
    metadata,
    serial_id(),
    user_column(nullable=True),
    Column("platform", Text, nullable=False),
    Column("chat", Text, nullable=False),
    Column("outgoing", JSON, nullable=False),
    Column("file", LargeBinary),
    Column("queued_at", Moment, nullable=False),
    Column("due_at", Moment, index=True),
    Column("claimed_by", BigInteger),
    Index(None, "platform", "chat"),
    # Only a notice has a due time. An old one was never collected.
    info=owned_by("user_id") | expires("due_at"),
    sqlite_autoincrement=True,
)

tagged_messages = Table(
    "tagged_messages",
    metadata,
    Column("tag", Text, primary_key=True),
    user_column(),
    Column("chat", Text, nullable=False),
    Column("message_id", Text, nullable=False),
    Column("at", Moment, nullable=False, index=True),
    info=owned_by("user_id") | expires("at"),
)
