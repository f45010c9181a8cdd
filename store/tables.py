"""Every table.

Each says whose data it holds, so that export and deletion need no list: `owned_by` a column of
user ids, `HASHED` if it knows people only by a keyed hash, or `PUBLIC`. One whose rows are
deleted with age says that too, with `expires`. Any other keeps its rows.
"""

from datetime import timedelta
from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Date,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
)

from store.columns import Exact, Moment
from store.expiry import Expiry

metadata = MetaData(naming_convention={"ix": "%(table_name)s_by_%(column_0_N_name)s"})

PUBLIC = {"holds": "public"}
HASHED = {"holds": "hashed"}


def owned_by(column: str) -> dict[str, str]:
    return {"holds": "personal", "owner": column}


def expires(
    column: str, *, after: timedelta | None = None, unless_set: str | None = None
) -> dict[str, Expiry]:
    """Rows go once the column is older than `after`, or else than the retention period."""
    return {"expiry": Expiry(column, after, unless_set)}


def _serial() -> Column[int]:
    return Column("id", BigInteger().with_variant(Integer, "sqlite"), primary_key=True)


def _user(*, nullable: bool = False) -> Column[str]:
    return Column("user_id", Text, nullable=nullable, index=True)


def _day_of_trading() -> list[Column[Any]]:
    return [
        Column("close", Exact, nullable=False),
        *(Column(name, Exact) for name in ("previous_close", "change_percent")),
        *(Column(name, Exact) for name in ("open", "high", "low", "turnover")),
        Column("volume", BigInteger),
    ]


# People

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
    "installation", metadata, Column("hash_key", Text, primary_key=True), info=PUBLIC
)

# Queues. Their ids are never reused, so finishing a row that was deleted cannot hit a newer one.

inbox = Table(
    "inbox",
    metadata,
    _serial(),
    _user(),
    Column("platform", Text, nullable=False),
    Column("lane", Text, index=True),
    Column("event", JSON, nullable=False),
    Column("attempts", Integer, nullable=False),
    Column("failures", Integer, nullable=False),
    Column("received_at", Moment, nullable=False),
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
    _serial(),
    _user(nullable=True),
    Column("platform", Text, nullable=False),
    Column("chat", Text, nullable=False),
    Column("outgoing", JSON, nullable=False),
    Column("file", LargeBinary),
    Column("queued_at", Moment, nullable=False),
    Column("due_at", Moment, index=True),
    Index(None, "platform", "chat"),
    # Only a notice has a due time. An old one was never collected.
    info=owned_by("user_id") | expires("due_at"),
    sqlite_autoincrement=True,
)

tagged_messages = Table(
    "tagged_messages",
    metadata,
    Column("tag", Text, primary_key=True),
    _user(),
    Column("chat", Text, nullable=False),
    Column("message_id", Text, nullable=False),
    Column("at", Moment, nullable=False, index=True),
    info=owned_by("user_id") | expires("at"),
)

# Conversations and tools

conversations = Table(
    "conversations",
    metadata,
    Column("key", Text, primary_key=True),
    _user(),
    Column("fingerprint", Text, nullable=False),
    Column("turns", JSON, nullable=False),
    Column("at", Moment, nullable=False, index=True),
    info=owned_by("user_id") | expires("at"),
)

notes = Table(
    "notes",
    metadata,
    _serial(),
    _user(),
    Column("conversation", Text, nullable=False, index=True),
    Column("note", JSON, nullable=False),
    Column("at", Moment, nullable=False, index=True),
    info=owned_by("user_id") | expires("at"),
    sqlite_autoincrement=True,
)

approvals = Table(
    "approvals",
    metadata,
    Column("id", Text, primary_key=True),
    _user(),
    Column("address", JSON, nullable=False),
    Column("language", Text, nullable=False),
    Column("tool", Text, nullable=False),
    Column("arguments", JSON, nullable=False),
    Column("card", JSON, nullable=False),
    Column("status", Text, nullable=False),
    Column("expires_at", Moment, nullable=False),
    Index(None, "status", "expires_at"),
    info=owned_by("user_id") | expires("expires_at"),
)

choices = Table(
    "choices",
    metadata,
    Column("id", Text, primary_key=True),
    _user(),
    Column("tool", Text, nullable=False),
    Column("arguments", JSON, nullable=False),
    Column("argument", Text),
    Column("asked", Text),
    Column("options", JSON, nullable=False),
    Column("shared", Boolean, nullable=False),
    Column("at", Moment, nullable=False, index=True),
    info=owned_by("user_id") | expires("at", after=timedelta(days=1)),
)

tool_calls = Table(
    "tool_calls",
    metadata,
    _serial(),
    _user(nullable=True),
    Column("at", Moment, nullable=False, index=True),
    Column("origin", Text, nullable=False),
    Column("tool", Text, nullable=False),
    Column("arguments", Text, nullable=False),
    Column("output", Text, nullable=False),
    Column("outcome", Text, nullable=False),
    Column("duration_ms", Integer, nullable=False),
    Column("microdollars", BigInteger, nullable=False),
    info=owned_by("user_id") | expires("at"),
)

limit_counts = Table(
    "limit_counts",
    metadata,
    _serial(),
    Column("subject", Text, nullable=False),
    Column("amount", BigInteger, nullable=False),
    Column("lapses_at", Moment, nullable=False, index=True),
    Index(None, "subject", "lapses_at"),
    info=HASHED | expires("lapses_at", after=timedelta(0)),
)

spend = Table(
    "spend",
    metadata,
    Column("day", Date, primary_key=True),
    Column("subject", Text, primary_key=True),
    Column("microdollars", BigInteger, nullable=False),
    info=HASHED | expires("day"),
)

outside_tools = Table(
    "outside_tools",
    metadata,
    Column("name", Text, primary_key=True),
    Column("definition", JSON, nullable=False),
    Column("accepted_at", Moment, nullable=False),
    info=PUBLIC,
)
"""Each tool of an attached MCP server, as the operator accepted it."""

# Portfolios

ledger = Table(
    "ledger",
    metadata,
    _serial(),
    _user(),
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
    _serial(),
    _user(),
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

# Notifications

alerts = Table(
    "alerts",
    metadata,
    _serial(),
    _user(),
    Column("symbol", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("value", Exact),
    Column("priced_on", Date, nullable=False),
    Column("gauge", Text),
    Column("level", Exact),
    Column("from_day", Date, nullable=False),
    Column("tripped", Boolean, nullable=False, index=True),
    Index(None, "symbol", "gauge", "level"),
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
    _user(),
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

# The market. An index goes by its code after a caret, such as ^NEPSE.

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
