"""Inserts that meet an existing row, which each dialect builds in its own class."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from sqlalchemy import JSON, ColumnElement, Insert, Table, Text, cast, or_
from sqlalchemy.dialects import sqlite

from store.database import Transaction

if TYPE_CHECKING:
    from sqlalchemy.dialects import postgresql


async def upsert(tx: Transaction, table: Table, rows: Sequence[Mapping[str, Any]]) -> int:
    """Stores the rows' columns, and counts the rows that were new or different."""
    if not rows:
        return 0
    return (await tx.execute(_upsert(tx.dialect.name, table, tuple(rows[0])), rows)).rowcount


async def insert_missing(tx: Transaction, table: Table, rows: Sequence[Mapping[str, Any]]) -> int:
    """Stores the rows whose keys are new, and counts them."""
    if not rows:
        return 0
    return (await tx.execute(_insert_missing(tx.dialect.name, table), rows)).rowcount


def insert_in(dialect: str, table: Table) -> "sqlite.Insert | postgresql.Insert":
    if dialect == "sqlite":
        return sqlite.insert(table)
    from sqlalchemy.dialects import postgresql  # slow to import, and SQLite has no use for it

    return postgresql.insert(table)


@cache
def _upsert(dialect: str, table: Table, names: tuple[str, ...]) -> Insert:
    statement = insert_in(dialect, table)
    fresh = {name: statement.excluded[name] for name in names if not table.c[name].primary_key}
    return statement.on_conflict_do_update(
        index_elements=list(table.primary_key),
        set_=fresh,
        where=or_(*(_differs(table.c[name], value) for name, value in fresh.items())),
    )


@cache
def _insert_missing(dialect: str, table: Table) -> Insert:
    return insert_in(dialect, table).on_conflict_do_nothing()


def _differs(stored: ColumnElement[Any], fresh: ColumnElement[Any]) -> ColumnElement[bool]:
    if isinstance(stored.type, JSON):  # PostgreSQL cannot compare these, but keeps their text
        stored, fresh = cast(stored, Text), cast(fresh, Text)
    return stored.is_distinct_from(fresh)
