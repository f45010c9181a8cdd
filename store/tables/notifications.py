"""Notifications."""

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

from store.columns import Exact, Moment
from store.tables.declaring import PUBLIC, metadata, owned_by, serial_id, user_column

alerts = Table(
    "alerts",
    metadata,
    serial_id(),
    user_column(),
    Column("symbol", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("value", Exact),
    Column("priced_on", Date, nullable=False),
    Column("gauge", Text),
    Column("level", Exact),
    Column("from_day", Date, nullable=False),
    Column("tripped", Boolean, nullable=False, index=True),
    Column("peak", Exact),
    Column("parent_id", BigInteger),
    Index(None, "symbol", "gauge", "level"),
    Index("alerts_by_peak", "symbol", "gauge", "peak"),
    info=owned_by("user_id"),
    sqlite_autoincrement=True,
)

preferences = Table(
    "preferences",
    metadata,
    Column("user_id", Text, primary_key=True),
    Column("chosen", JSON, nullable=False),
    info=owned_by("user_id"),
)

mailboxes = Table(
    "mailboxes",
    metadata,
    Column("user_id", Text, primary_key=True),
    *(Column(name, Text) for name in ("address", "unproved_address", "code_hash")),
    Column("code_expires_at", Moment),
    Column("attempts", Integer),
    info=owned_by("user_id"),
)

digests = Table(
    "digests",
    metadata,
    Column("platform", Text, primary_key=True),
    Column("chat", Text, primary_key=True),
    user_column(),
    Column("thread", Text, nullable=False),
    Column("shared", Boolean, nullable=False),
    Column("sent_for", Date, nullable=False, index=True),
    info=owned_by("user_id"),
)

reminders = Table(
    "reminders",
    metadata,
    Column("user_id", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    Column("due", Date, nullable=False, index=True),
    info=owned_by("user_id"),
)
"""Those that were sent, or marked as done, for deadlines that have not passed."""

progress = Table(
    "progress",
    metadata,
    Column("job", Text, primary_key=True),
    Column("reached", BigInteger, nullable=False),
    info=PUBLIC,
)
