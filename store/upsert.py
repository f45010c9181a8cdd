"""Inserts that meet an existing row. This is the only SQL that depends on the dialect."""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import Table, or_
from sqlalchemy.dialects.sqlite import insert

from store.database import Transaction


async def upsert(tx: Transaction, table: Table, rows: Sequence[Mapping[str, Any]]) -> int:
    """Stores the rows' columns, and counts the rows that were new or different."""
    if not rows:
        return 0
    statement = insert(table)
    fresh = {name: statement.excluded[name] for name in rows[0] if not table.c[name].primary_key}
    statement = statement.on_conflict_do_update(
        index_elements=list(table.primary_key),
        set_=fresh,
        where=or_(*(table.c[name].is_distinct_from(value) for name, value in fresh.items())),
    )
    return (await tx.execute(statement, rows)).rowcount


async def insert_missing(tx: Transaction, table: Table, rows: Sequence[Mapping[str, Any]]) -> int:
    """Stores the rows whose keys are new, and counts them."""
    if not rows:
        return 0
    return (await tx.execute(insert(table).on_conflict_do_nothing(), rows)).rowcount
