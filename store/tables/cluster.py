"""What the processes that share a PostgreSQL database agree through. On SQLite they stay empty.

Their times are seconds since 1970 on the database's clock, since machines' clocks differ.
"""

from sqlalchemy import BigInteger, Boolean, Column, Double, Table, Text

from store.tables.declaring import HASHED, PUBLIC, metadata

leases = Table(
    "leases",
    metadata,
    Column("member", BigInteger, primary_key=True, autoincrement=False),
    Column("process", Text, nullable=False),  # the `application_name` of its connections
    Column("leads", Boolean, nullable=False),
    Column("ends_at", Double, nullable=False),
    info=PUBLIC,
)
"""A row for each process at work. A claim on a queue's row holds while its member is here."""

send_gaps = Table(
    "send_gaps",
    metadata,
    Column("key", Text, primary_key=True),
    Column("ends_at", Double, nullable=False),
    info=HASHED,
)
"""When the next message may go to a platform, or to one of its chats."""
