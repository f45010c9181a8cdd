"""The market. An index goes by its code after a caret, such as ^NEPSE."""

from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Date,
    Integer,
    Table,
    Text,
)

from store.columns import Exact, Moment
from store.tables.declaring import (
    PUBLIC,
    metadata,
)


def _day_of_trading() -> list[Column[Any]]:
    return [
        Column("close", Exact, nullable=False),
        *(Column(name, Exact) for name in ("previous_close", "change_percent")),
        *(Column(name, Exact) for name in ("open", "high", "low", "turnover")),
        Column("volume", BigInteger),
    ]


securities = Table(
    "securities",
    metadata,
    Column("symbol", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("nepse_id", Integer),
    *(Column(name, Text) for name in ("sector", "instrument", "status", "website")),
    info=PUBLIC,
)

quotes = Table(
    "quotes",
    metadata,
    Column("symbol", Text, primary_key=True),
    Column("day", Date, nullable=False),
    *_day_of_trading(),
    *(Column(name, Exact) for name in ("market_cap", "year_low", "year_high")),
    Column("live_at", Moment),
    Column("source", Text, nullable=False),
    info=PUBLIC,
)

prices = Table(
    "prices",
    metadata,
    Column("symbol", Text, primary_key=True),
    Column("day", Date, primary_key=True),
    *_day_of_trading(),
    info=PUBLIC,
    sqlite_with_rowid=False,
)

profiles = Table(
    "profiles",
    metadata,
    Column("symbol", Text, primary_key=True),
    Column("description", Text),
    Column("address", Text),
    Column("listed_on", Date),
    Column("listed_shares", BigInteger),
    *(Column(name, Exact) for name in ("paid_up_capital", "par_value", "eps", "book_value")),
    Column("report", Text),
    Column("promoter_percent", Exact),
    info=PUBLIC,
)

holidays = Table(
    "holidays",
    metadata,
    Column("day", Date, primary_key=True),
    Column("name", Text, nullable=False),
    info=PUBLIC,
)

dividends = Table(
    "dividends",
    metadata,
    Column("symbol", Text, primary_key=True),
    Column("fiscal_year", Text, primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("bonus_percent", Exact),
    Column("cash_percent", Exact),
    *(Column(name, Date) for name in ("announced_on", "book_close", "paid_on", "bonus_listed_on")),
    info=PUBLIC,
)

offerings = Table(
    "offerings",
    metadata,
    Column("company", Text, primary_key=True),
    Column("announced_on", Date, primary_key=True),
    Column("open_to", Text, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("units", BigInteger),
    Column("opens_on", Date),
    Column("closes_on", Date),
    Column("notice", Text, nullable=False),
    info=PUBLIC,
)

issue_terms = Table(
    "issue_terms",
    metadata,
    *(Column(name, Text, primary_key=True) for name in ("symbol", "kind", "open_to")),
    Column("number", Integer, primary_key=True),
    Column("company", Text, nullable=False),
    Column("units", BigInteger),
    Column("price", Exact),
    *(Column(name, Date) for name in ("opens_on", "closes_on", "listed_on")),
    Column("manager", Text),
    info=PUBLIC,
)
"""`number` counts a company's issues of one kind, from its first."""

disclosures = Table(
    "disclosures",
    metadata,
    Column("id", Text, primary_key=True),
    Column("symbol", Text, index=True),
    Column("day", Date, nullable=False, index=True),
    Column("headline", Text, nullable=False),
    Column("body", Text, nullable=False),
    Column("alerted", Boolean),
    info=PUBLIC,
)

whole_days = Table("whole_days", metadata, Column("day", Date, primary_key=True), info=PUBLIC)
"""Days for which `prices` has all that traded."""

sources = Table(
    "sources",
    metadata,
    Column("name", Text, primary_key=True),
    Column("tried_at", Moment),
    Column("succeeded_at", Moment),
    Column("as_of", Date),
    Column("error", Text),
    info=PUBLIC,
)
