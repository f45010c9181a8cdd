"""The ledger in the store: what was typed, and what each imported file said, kept side by side.

Nothing is merged on the way in. Holdings are worked out afresh from all of it, so the order in
which things were recorded cannot matter, and any of it can be taken back.
"""

from collections.abc import Sequence
from dataclasses import fields, replace
from datetime import datetime

from sqlalchemy import delete, insert, select
from sqlalchemy.ext.asyncio import AsyncConnection

from config.clock import nepal_day
from portfolio.entries import Entry
from store.database import Transaction
from store.tables import ledger

_STORED = [field.name for field in fields(Entry) if field.name not in ("credited", "undated")]


async def read(connection: AsyncConnection, user: str) -> list[Entry]:
    columns = (*(ledger.c[name] for name in _STORED), ledger.c.recorded_at)
    query = select(*columns).where(ledger.c.user_id == user).order_by(ledger.c.id)
    entries = []
    for *stored, recorded_at in await connection.execute(query):
        entry = Entry(*stored)
        undated = entry.source == "typed" and entry.day == nepal_day(recorded_at)
        entries.append(replace(entry, undated=True) if undated else entry)
    return entries


def as_next_change(entries: Sequence[Entry], existing: Sequence[Entry]) -> list[Entry]:
    change = max((entry.change for entry in existing), default=0) + 1
    return [replace(entry, change=change) for entry in entries]


async def add(tx: Transaction, user: str, entries: Sequence[Entry], now: datetime) -> None:
    rows = [
        {"user_id": user, "recorded_at": now} | {name: getattr(entry, name) for name in _STORED}
        for entry in entries
    ]
    await tx.execute(insert(ledger), rows)


async def remove(tx: Transaction, user: str, change: int) -> None:
    await tx.execute(delete(ledger).where(ledger.c.user_id == user, ledger.c.change == change))
