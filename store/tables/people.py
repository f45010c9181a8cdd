"""People, and who is let in."""

from datetime import timedelta

from sqlalchemy import (
    JSON,
    Column,
    Table,
    Text,
)

from store.columns import Moment
from store.tables.declaring import (
    HASHED,
    SECRET,
    expires,
    metadata,
    owned_by,
)

users = Table(
    "users",
    metadata,
    Column("id", Text, primary_key=True),
    Column("role", Text),
    Column("language", Text),
    Column("pinned_language", Text),
    info=owned_by("id"),
)

blocks = Table("blocks", metadata, Column("subject", Text, primary_key=True), info=HASHED)

access_requests = Table(
    "access_requests",
    metadata,
    Column("user_id", Text, primary_key=True),
    Column("id", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("address", JSON, nullable=False),
    Column("language", Text, nullable=False),
    Column("expires_at", Moment, nullable=False, index=True),
    info=owned_by("user_id") | expires("expires_at", after=timedelta(0)),
)
"""Strangers who have asked to be let in, until an admin answers."""

installation = Table(
    "installation", metadata, Column("hash_key", Text, primary_key=True), info=SECRET
)
