"""The floorsheet, as sums. Each key begins with the day, so days are added and deleted cheaply."""

from typing import Any

from sqlalchemy import BigInteger, Column, Date, Integer, Table, Text

from store.columns import Exact
from store.tables.declaring import PUBLIC, metadata


def _of_a_day(name: str, *columns: Column[Any]) -> Table:
    day = Column("day", Date, primary_key=True)
    return Table(name, metadata, day, *columns, info=PUBLIC, sqlite_with_rowid=False)


def _both_sides() -> list[Column[Any]]:
    return [
        Column("broker", Integer, primary_key=True),
        Column("bought", BigInteger, nullable=False),
        Column("bought_amount", Exact, nullable=False),
        Column("sold", BigInteger, nullable=False),
        Column("sold_amount", Exact, nullable=False),
    ]


brokers = Table(
    "brokers",
    metadata,
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("name", Text, nullable=False),
    info=PUBLIC,
)

floorsheet_days = _of_a_day(
    "floorsheet_days",
    Column("source", Text, nullable=False),
    Column("trades", Integer, nullable=False),
    Column("unidentified", Integer, nullable=False),
    Column("digest", Text, nullable=False),
)

floorsheet_sums = _of_a_day(
    "floorsheet_sums", Column("symbol", Text, primary_key=True), *_both_sides()
)

floorsheet_brokers = _of_a_day("floorsheet_brokers", *_both_sides())
"""Each broker's sums over all securities."""

floorsheet_securities = _of_a_day(
    "floorsheet_securities",
    Column("symbol", Text, primary_key=True),
    Column("trades", Integer, nullable=False),
    Column("quantity", BigInteger, nullable=False),
    Column("amount", Exact, nullable=False),
)

floorsheet_largest = _of_a_day(
    "floorsheet_largest",
    Column("symbol", Text, primary_key=True),
    Column("contract", BigInteger, primary_key=True),
    Column("buyer", Integer, nullable=False),
    Column("seller", Integer, nullable=False),
    Column("quantity", BigInteger, nullable=False),
    Column("amount", Exact, nullable=False),
)

floorsheet_pages = Table(
    "floorsheet_pages",
    metadata,
    Column("day", Date, primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("total_pages", Integer, nullable=False),
    Column("total_trades", Integer, nullable=False),
    Column("trades", Text, nullable=False),
    info=PUBLIC,
)
"""The pages of the day that is being fetched from NEPSE. They go once it has been summed."""
