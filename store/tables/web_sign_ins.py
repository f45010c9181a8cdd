"""Signing in to the web chat, and web push.

Hashes and keys are in binary columns, which an export leaves out.
"""

from datetime import timedelta

from sqlalchemy import Boolean, Column, Integer, LargeBinary, Table, Text

from store.columns import Moment
from store.tables.declaring import SECRET, expires, metadata, owned_by, user_column

SIGN_IN_IDLE_LIFE = timedelta(days=180)

user_names = Table(
    "user_names",
    metadata,
    Column("user_id", Text, primary_key=True),
    Column("name", Text, nullable=False),
    info=owned_by("user_id"),
)
"""The name under which someone was invited."""

sign_in_links = Table(
    "sign_in_links",
    metadata,
    Column("user_id", Text, primary_key=True),
    Column("token_hash", LargeBinary, nullable=False, index=True, unique=True),
    Column("expires_at", Moment, nullable=False),
    info=owned_by("user_id") | expires("expires_at", after=timedelta(0)),
)

sign_in_codes = Table(
    "sign_in_codes",
    metadata,
    Column("attempt_hash", LargeBinary, primary_key=True),
    Column("user_id", Text, primary_key=True),
    Column("code_hash", LargeBinary, nullable=False),
    Column("guesses", Integer, nullable=False),
    Column("expires_at", Moment, nullable=False),
    info=owned_by("user_id") | expires("expires_at", after=timedelta(0)),
)

sign_ins = Table(
    "sign_ins",
    metadata,
    Column("id", Text, primary_key=True),
    user_column(),
    Column("token_hash", LargeBinary, nullable=False, index=True, unique=True),
    Column("device", Text, nullable=False),
    Column("signed_in_at", Moment, nullable=False),
    Column("last_seen_at", Moment, nullable=False, index=True),
    # The device's push subscription is in this row, so that it cannot outlast the sign-in.
    Column("push_endpoint", Text),
    Column("push_public_key", LargeBinary),
    Column("push_auth", LargeBinary),
    Column("push_shows_details", Boolean),
    Column("push_waiting", Integer),
    Column("push_failures", Integer),
    Column("push_due_at", Moment, index=True),
    info=owned_by("user_id") | expires("last_seen_at", after=SIGN_IN_IDLE_LIFE),
)
"""One browser that is signed in."""

push_keys = Table(
    "push_keys",
    metadata,
    Column("name", Text, primary_key=True),
    Column("private_key", LargeBinary, nullable=False),
    info=SECRET,
)
"""The key by which push services know this installation."""
