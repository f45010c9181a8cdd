"""The web chat's messages, which no platform keeps for it."""

from datetime import timedelta

from sqlalchemy import JSON, BigInteger, Boolean, Column, Index, LargeBinary, Table, Text

from store.columns import Moment
from store.tables.declaring import expires, metadata, owned_by, user_column

web_chats = Table(
    "web_chats",
    metadata,
    Column("user_id", Text, primary_key=True),
    # It outlives the messages, so that a number is never given out twice.
    Column("sequence", BigInteger, nullable=False),
    info=owned_by("user_id"),
)

web_messages = Table(
    "web_messages",
    metadata,
    Column("user_id", Text, primary_key=True),
    # The chat's sequence when the message was first stored, and when it last changed.
    Column("number", BigInteger, primary_key=True),
    Column("sequence", BigInteger, nullable=False),
    Column("author", Text, nullable=False),
    # What its copies share: the browser's key, the outbox row's, or a home section's name.
    Column("key", Text, nullable=False),
    Column("is_notice", Boolean, nullable=False),
    Column("content", JSON, nullable=False),
    Column("at", Moment, nullable=False, index=True),
    Column("file", LargeBinary),
    Index(None, "user_id", "sequence"),
    Index(None, "user_id", "author", "key", unique=True),
    info=owned_by("user_id") | expires("at"),
)

web_uploads = Table(
    "web_uploads",
    metadata,
    Column("reference", Text, primary_key=True),
    user_column(),
    Column("at", Moment, nullable=False),
    Column("content", LargeBinary, nullable=False),
    # A row is deleted with its turn. This is for one whose turn never ran.
    info=owned_by("user_id") | expires("at", after=timedelta(days=3)),
)

linked_chats = Table(
    "linked_chats",
    metadata,
    Column("user_id", Text, primary_key=True),
    Column("platform", Text, primary_key=True),
    Column("chat", Text, nullable=False),
    info=owned_by("user_id"),
)
