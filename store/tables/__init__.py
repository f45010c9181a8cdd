"""Every table. Importing this package puts them all in `metadata`."""

from store.tables.companies import company_reports, disclosure_files, index_months
from store.tables.declaring import HASHED, PUBLIC, expires, metadata, owned_by
from store.tables.funds import closed_end_navs, open_ended_funds, sips
from store.tables.market import (
    disclosures,
    dividends,
    holidays,
    issue_terms,
    offerings,
    prices,
    profiles,
    quotes,
    securities,
    sources,
    whole_days,
)
from store.tables.notifications import alerts, digests, mailboxes, preferences, progress, reminders
from store.tables.people import access_requests, blocks, installation, users
from store.tables.portfolio import accounts, ipo_applications, ledger, ledger_versions, paper_orders
from store.tables.queues import inbox, outbox, seen_events, tagged_messages
from store.tables.turns import (
    approvals,
    choices,
    conversations,
    limit_counts,
    notes,
    outside_tools,
    spend,
    tool_calls,
)

__all__ = [
    "HASHED",
    "PUBLIC",
    "access_requests",
    "accounts",
    "alerts",
    "approvals",
    "blocks",
    "choices",
    "closed_end_navs",
    "company_reports",
    "conversations",
    "digests",
    "disclosure_files",
    "disclosures",
    "dividends",
    "expires",
    "holidays",
    "inbox",
    "index_months",
    "installation",
    "ipo_applications",
    "issue_terms",
    "ledger",
    "ledger_versions",
    "limit_counts",
    "mailboxes",
    "metadata",
    "notes",
    "offerings",
    "open_ended_funds",
    "outbox",
    "outside_tools",
    "owned_by",
    "paper_orders",
    "preferences",
    "prices",
    "profiles",
    "progress",
    "quotes",
    "reminders",
    "securities",
    "seen_events",
    "sips",
    "sources",
    "spend",
    "tagged_messages",
    "tool_calls",
    "users",
    "whole_days",
]
