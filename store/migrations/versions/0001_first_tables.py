"""The first tables."""

import secrets

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "alerts",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("user_id", sa.Text(), nullable=False),
        sa.Column("symbol", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("value", sa.BigInteger()),
        sa.Column("priced_on", sa.Date(), nullable=False),
        sa.Column("gauge", sa.Text()),
        sa.Column("level", sa.BigInteger()),
        sa.Column("from_day", sa.Date(), nullable=False),
        sa.Column("tripped", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("alerts_by_symbol_gauge_level", "alerts", ["symbol", "gauge", "level"])
    op.create_index("alerts_by_tripped", "alerts", ["tripped"])
    op.create_index("alerts_by_user_id", "alerts", ["user_id"])
    op.create_table(
        "approvals",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("user_id", sa.Text(), nullable=False),
        sa.Column("address", sa.JSON(), nullable=False),
        sa.Column("language", sa.Text(), nullable=False),
        sa.Column("tool", sa.Text(), nullable=False),
        sa.Column("arguments", sa.JSON(), nullable=False),
        sa.Column("card", sa.JSON(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("expires_at", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("approvals_by_status_expires_at", "approvals", ["status", "expires_at"])
    op.create_index("approvals_by_user_id", "approvals", ["user_id"])
    op.create_table(
        "blocks",
        sa.Column("subject", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("subject"),
    )
    op.create_table(
        "choices",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("user_id", sa.Text(), nullable=False),
        sa.Column("tool", sa.Text(), nullable=False),
        sa.Column("arguments", sa.JSON(), nullable=False),
        sa.Column("argument", sa.Text()),
        sa.Column("asked", sa.Text()),
        sa.Column("options", sa.JSON(), nullable=False),
        sa.Column("shared", sa.Boolean(), nullable=False),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("choices_by_at", "choices", ["at"])
    op.create_index("choices_by_user_id", "choices", ["user_id"])
    op.create_table(
        "conversations",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("user_id", sa.Text(), nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.Column("turns", sa.JSON(), nullable=False),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("key"),
    )
    op.create_index("conversations_by_at", "conversations", ["at"])
    op.create_index("conversations_by_user_id", "conversations", ["user_id"])
    op.create_table(
        "digests",
        sa.Column("platform", sa.Text(), nullable=False),
        sa.Column("chat", sa.Text(), nullable=False),
        sa.Column("user_id", sa.Text(), nullable=False),
        sa.Column("thread", sa.Text(), nullable=False),
        sa.Column("shared", sa.Boolean(), nullable=False),
        sa.Column("sent_for", sa.Date(), nullable=False),
        sa.PrimaryKeyConstraint("platform", "chat"),
    )
    op.create_index("digests_by_sent_for", "digests", ["sent_for"])
    op.create_index("digests_by_user_id", "digests", ["user_id"])
    op.create_table(
        "disclosures",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("symbol", sa.Text()),
        sa.Column("day", sa.Date(), nullable=False),
        sa.Column("headline", sa.Text(), nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.Column("alerted", sa.Boolean()),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("disclosures_by_day", "disclosures", ["day"])
    op.create_index("disclosures_by_symbol", "disclosures", ["symbol"])
    op.create_table(
        "dividends",
        sa.Column("symbol", sa.Text(), nullable=False),
        sa.Column("fiscal_year", sa.Text(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("bonus_percent", sa.BigInteger()),
        sa.Column("cash_percent", sa.BigInteger()),
        sa.Column("announced_on", sa.Date()),
        sa.Column("book_close", sa.Date()),
        sa.Column("paid_on", sa.Date()),
        sa.Column("bonus_listed_on", sa.Date()),
        sa.PrimaryKeyConstraint("symbol", "fiscal_year", "number"),
    )
    op.create_table(
        "holidays",
        sa.Column("day", sa.Date(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("day"),
    )
    op.create_table(
        "inbox",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("user_id", sa.Text(), nullable=False),
        sa.Column("platform", sa.Text(), nullable=False),
        sa.Column("lane", sa.Text()),
        sa.Column("event", sa.JSON(), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("failures", sa.Integer(), nullable=False),
        sa.Column("received_at", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("inbox_by_lane", "inbox", ["lane"])
    op.create_index("inbox_by_user_id", "inbox", ["user_id"])
    op.create_table(
        "installation",
        sa.Column("hash_key", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("hash_key"),
    )
    op.create_table(
        "ledger",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("user_id", sa.Text(), nullable=False),
        sa.Column("account", sa.Text(), nullable=False),
        sa.Column("symbol", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("day", sa.Date(), nullable=False),
        sa.Column("quantity", sa.BigInteger(), nullable=False),
        sa.Column("price", sa.BigInteger()),
        sa.Column("balance", sa.BigInteger()),
        sa.Column("reference", sa.Text(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("change", sa.Integer(), nullable=False),
        sa.Column("recorded_at", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ledger_by_user_id", "ledger", ["user_id"])
    op.create_table(
        "limit_counts",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("amount", sa.BigInteger(), nullable=False),
        sa.Column("lapses_at", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("limit_counts_by_lapses_at", "limit_counts", ["lapses_at"])
    op.create_index("limit_counts_by_subject_lapses_at", "limit_counts", ["subject", "lapses_at"])
    op.create_table(
        "mailboxes",
        sa.Column("user_id", sa.Text(), nullable=False),
        sa.Column("address", sa.Text()),
        sa.Column("unproved_address", sa.Text()),
        sa.Column("code_hash", sa.Text()),
        sa.Column("code_expires_at", sa.BigInteger()),
        sa.Column("attempts", sa.Integer()),
        sa.PrimaryKeyConstraint("user_id"),
    )
    op.create_table(
        "notes",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("user_id", sa.Text(), nullable=False),
        sa.Column("conversation", sa.Text(), nullable=False),
        sa.Column("note", sa.JSON(), nullable=False),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("notes_by_at", "notes", ["at"])
    op.create_index("notes_by_conversation", "notes", ["conversation"])
    op.create_index("notes_by_user_id", "notes", ["user_id"])
    op.create_table(
        "offerings",
        sa.Column("company", sa.Text(), nullable=False),
        sa.Column("announced_on", sa.Date(), nullable=False),
        sa.Column("open_to", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("units", sa.BigInteger()),
        sa.Column("opens_on", sa.Date()),
        sa.Column("closes_on", sa.Date()),
        sa.Column("notice", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("company", "announced_on", "open_to"),
    )
    op.create_table(
        "outbox",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("user_id", sa.Text()),
        sa.Column("platform", sa.Text(), nullable=False),
        sa.Column("chat", sa.Text(), nullable=False),
        sa.Column("outgoing", sa.JSON(), nullable=False),
        sa.Column("file", sa.LargeBinary()),
        sa.Column("queued_at", sa.BigInteger(), nullable=False),
        sa.Column("due_at", sa.BigInteger()),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("outbox_by_due_at", "outbox", ["due_at"])
    op.create_index("outbox_by_platform_chat", "outbox", ["platform", "chat"])
    op.create_index("outbox_by_user_id", "outbox", ["user_id"])
    op.create_table(
        "outside_tools",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("definition", sa.JSON(), nullable=False),
        sa.Column("accepted_at", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "paper_orders",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("user_id", sa.Text(), nullable=False),
        sa.Column("symbol", sa.Text(), nullable=False),
        sa.Column("instrument", sa.Text(), nullable=False),
        sa.Column("side", sa.Text(), nullable=False),
        sa.Column("quantity", sa.BigInteger(), nullable=False),
        sa.Column("limit_price", sa.BigInteger(), nullable=False),
        sa.Column("reserved", sa.BigInteger(), nullable=False),
        sa.Column("placed_at", sa.BigInteger(), nullable=False),
        sa.Column("session", sa.Date(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("closed_at", sa.BigInteger()),
        sa.Column("fill_price", sa.BigInteger()),
        sa.Column("fees", sa.BigInteger()),
        sa.Column("tax", sa.BigInteger()),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("paper_orders_by_status_session", "paper_orders", ["status", "session"])
    op.create_index("paper_orders_by_user_id", "paper_orders", ["user_id"])
    op.create_table(
        "preferences",
        sa.Column("user_id", sa.Text(), nullable=False),
        sa.Column("chosen", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("user_id"),
    )
    op.create_table(
        "prices",
        sa.Column("symbol", sa.Text(), nullable=False),
        sa.Column("day", sa.Date(), nullable=False),
        sa.Column("close", sa.BigInteger(), nullable=False),
        sa.Column("previous_close", sa.BigInteger()),
        sa.Column("change_percent", sa.BigInteger()),
        sa.Column("open", sa.BigInteger()),
        sa.Column("high", sa.BigInteger()),
        sa.Column("low", sa.BigInteger()),
        sa.Column("turnover", sa.BigInteger()),
        sa.Column("volume", sa.BigInteger()),
        sa.PrimaryKeyConstraint("symbol", "day"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "profiles",
        sa.Column("symbol", sa.Text(), nullable=False),
        sa.Column("description", sa.Text()),
        sa.Column("address", sa.Text()),
        sa.Column("listed_on", sa.Date()),
        sa.Column("listed_shares", sa.BigInteger()),
        sa.Column("paid_up_capital", sa.BigInteger()),
        sa.Column("par_value", sa.BigInteger()),
        sa.Column("eps", sa.BigInteger()),
        sa.Column("book_value", sa.BigInteger()),
        sa.Column("report", sa.Text()),
        sa.PrimaryKeyConstraint("symbol"),
    )
    op.create_table(
        "progress",
        sa.Column("job", sa.Text(), nullable=False),
        sa.Column("reached", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("job"),
    )
    op.create_table(
        "quotes",
        sa.Column("symbol", sa.Text(), nullable=False),
        sa.Column("day", sa.Date(), nullable=False),
        sa.Column("close", sa.BigInteger(), nullable=False),
        sa.Column("previous_close", sa.BigInteger()),
        sa.Column("change_percent", sa.BigInteger()),
        sa.Column("open", sa.BigInteger()),
        sa.Column("high", sa.BigInteger()),
        sa.Column("low", sa.BigInteger()),
        sa.Column("turnover", sa.BigInteger()),
        sa.Column("volume", sa.BigInteger()),
        sa.Column("market_cap", sa.BigInteger()),
        sa.Column("year_low", sa.BigInteger()),
        sa.Column("year_high", sa.BigInteger()),
        sa.Column("live_at", sa.BigInteger()),
        sa.Column("source", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("symbol"),
    )
    op.create_table(
        "reminders",
        sa.Column("user_id", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("due", sa.Date(), nullable=False),
        sa.PrimaryKeyConstraint("user_id", "key"),
    )
    op.create_index("reminders_by_due", "reminders", ["due"])
    op.create_table(
        "securities",
        sa.Column("symbol", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("nepse_id", sa.Integer()),
        sa.Column("sector", sa.Text()),
        sa.Column("instrument", sa.Text()),
        sa.Column("status", sa.Text()),
        sa.Column("website", sa.Text()),
        sa.PrimaryKeyConstraint("symbol"),
    )
    op.create_table(
        "seen_events",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("key"),
    )
    op.create_index("seen_events_by_at", "seen_events", ["at"])
    op.create_table(
        "sources",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("tried_at", sa.BigInteger()),
        sa.Column("succeeded_at", sa.BigInteger()),
        sa.Column("as_of", sa.Date()),
        sa.Column("error", sa.Text()),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "spend",
        sa.Column("day", sa.Date(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("microdollars", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("day", "subject"),
    )
    op.create_table(
        "tagged_messages",
        sa.Column("tag", sa.Text(), nullable=False),
        sa.Column("user_id", sa.Text(), nullable=False),
        sa.Column("chat", sa.Text(), nullable=False),
        sa.Column("message_id", sa.Text(), nullable=False),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("tag"),
    )
    op.create_index("tagged_messages_by_at", "tagged_messages", ["at"])
    op.create_index("tagged_messages_by_user_id", "tagged_messages", ["user_id"])
    op.create_table(
        "tool_calls",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("user_id", sa.Text()),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.Column("tool", sa.Text(), nullable=False),
        sa.Column("arguments", sa.Text(), nullable=False),
        sa.Column("output", sa.Text(), nullable=False),
        sa.Column("outcome", sa.Text(), nullable=False),
        sa.Column("duration_ms", sa.Integer(), nullable=False),
        sa.Column("microdollars", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("tool_calls_by_at", "tool_calls", ["at"])
    op.create_index("tool_calls_by_user_id", "tool_calls", ["user_id"])
    op.create_table(
        "users",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("role", sa.Text()),
        sa.Column("language", sa.Text()),
        sa.Column("pinned_language", sa.Text()),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "whole_days", sa.Column("day", sa.Date(), nullable=False), sa.PrimaryKeyConstraint("day")
    )
    op.bulk_insert(
        sa.table("installation", sa.column("hash_key")), [{"hash_key": secrets.token_hex(32)}]
    )
