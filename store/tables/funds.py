"""Mutual funds, and users' plans to invest in them."""

from sqlalchemy import Column, Date, Integer, Table, Text

from store.columns import Exact
from store.tables.declaring import PUBLIC, metadata, owned_by

closed_end_navs = Table(
    "closed_end_navs",
    metadata,
    Column("symbol", Text, primary_key=True),
    Column("day", Date, primary_key=True),
    Column("nav", Exact, nullable=False),
    info=PUBLIC,
)

open_ended_funds = Table(
    "open_ended_funds",
    metadata,
    Column("symbol", Text, primary_key=True),
    Column("name", Text, nullable=False),
    info=PUBLIC,
)
"""Their NAVs are their prices, so those are in `quotes` and `prices`."""

sips = Table(
    "sips",
    metadata,
    *(Column(name, Text, primary_key=True) for name in ("user_id", "account", "symbol")),
    Column("amount", Exact, nullable=False),
    Column("day_of_month", Integer, nullable=False),
    Column("calendar", Text, nullable=False),
    Column("next_due", Date, nullable=False, index=True),
    Column("last_due", Date),
    info=owned_by("user_id"),
)
"""`next_due` is the next instalment to remind of, and `last_due` the last that was."""
