"""Portfolios."""

from sqlalchemy import (
    BigInteger,
    Column,
    Date,
    Index,
    Integer,
    Table,
    Text,
)

from store.columns import Exact, Moment
from store.tables.declaring import metadata, owned_by, serial_id, user_column

ledger = Table(
    "ledger",
    metadata,
    serial_id(),
    user_column(),
    Column("account", Text, nullable=False),
    Column("symbol", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("day", Date, nullable=False),
    Column("quantity", Exact, nullable=False),
    Column("price", Exact),
    Column("balance", Exact),
    Column("reference", Text, nullable=False),
    Column("source", Text, nullable=False),
    Column("change", Integer, nullable=False),
    Column("recorded_at", Moment, nullable=False),
    Column("repeated_in", Text, nullable=False, server_default=""),
    Index(None, "user_id", "change"),
    Index(None, "symbol", "user_id"),
    Index(None, "day"),
    info=owned_by("user_id"),
    sqlite_autoincrement=True,
)
"""`change` first brought the row, and `repeated_in` lists the later ones that had it: "4 7"."""

ledger_versions = Table(
    "ledger_versions",
    metadata,
    Column("user_id", Text, primary_key=True),
    Column("version", Text, nullable=False),
    info=owned_by("user_id"),
)
"""Random, and new with each change, so that none comes back after a user's data is deleted."""

accounts = Table(
    "accounts",
    metadata,
    Column("user_id", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    info=owned_by("user_id"),
)
"""Accounts that were named before they held anything. The ledger's rows name the others."""

ipo_applications = Table(
    "ipo_applications",
    metadata,
    Column("user_id", Text, primary_key=True),
    Column("issue", Text, primary_key=True),
    Column("account", Text, primary_key=True),
    Column("company", Text, nullable=False),
    Column("stage", Text, nullable=False, index=True),
    Column("units", BigInteger, nullable=False),
    Column("price", Exact, nullable=False),
    Column("day", Date, nullable=False),
    Column("symbol", Text),
    info=owned_by("user_id"),
)
"""`symbol` is the listing that the user was last asked to match an allotment with."""

paper_orders = Table(
    "paper_orders",
    metadata,
    serial_id(),
    user_column(),
    *(Column(name, Text, nullable=False) for name in ("symbol", "instrument", "side")),
    Column("quantity", BigInteger, nullable=False),
    Column("limit_price", Exact, nullable=False),
    Column("reserved", Exact, nullable=False),
    Column("placed_at", Moment, nullable=False),
    Column("session", Date, nullable=False),
    Column("status", Text, nullable=False),
    Column("closed_at", Moment),
    *(Column(name, Exact) for name in ("fill_price", "fees", "tax")),
    Index(None, "status", "session"),
    info=owned_by("user_id"),
    sqlite_autoincrement=True,
)
