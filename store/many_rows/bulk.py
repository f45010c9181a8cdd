"""Inserts thousands of rows, in a fraction of the time that SQLAlchemy takes to bind each one.

Many go in each statement. A statement for each row would also wait for the GIL once for each,
with the write lock held.
"""

import json
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import TypeAlias

from sqlalchemy import Table

from store.database import Transaction

Stored: TypeAlias = str | int | None
"""A value as the database holds it. A date is ISO text, and `Exact` and `Moment` are integers."""

_ROWS_IN_A_STATEMENT = 1000


async def insert_rows(
    tx: Transaction, table: Table, names: Sequence[str], rows: Sequence[Sequence[Stored]]
) -> None:
    """Their ids are given out in order."""
    await _insert(tx, table, names, rows)


async def upsert_rows(
    tx: Transaction, table: Table, names: Sequence[str], rows: Sequence[Sequence[Stored]]
) -> int:
    """Counts the rows that were new or different. No two may have the same primary key."""
    quote = tx.dialect.identifier_preparer.quote
    keys = [quote(column.name) for column in table.primary_key]
    others = [name for name in map(quote, names) if name not in keys]
    differs = "IS NOT" if tx.dialect.name == "sqlite" else "IS DISTINCT FROM"
    fresh = ", ".join(f"{name} = excluded.{name}" for name in others)
    news = " OR ".join(f"{quote(table.name)}.{name} {differs} excluded.{name}" for name in others)
    on_conflict = f"ON CONFLICT ({', '.join(keys)}) DO UPDATE SET {fresh} WHERE {news}"
    return await _insert(tx, table, names, rows, on_conflict)


async def _insert(
    tx: Transaction,
    table: Table,
    names: Sequence[str],
    rows: Sequence[Sequence[Stored]],
    on_conflict: str = "",
) -> int:
    quote, stored = tx.dialect.identifier_preparer.quote, 0
    into = f"INSERT INTO {quote(table.name)} ({', '.join(map(quote, names))})"
    for some in _in_statements(rows):
        if tx.dialect.name == "sqlite":
            marks = ",".join([f"({','.join('?' * len(names))})"] * len(some))
            statement, given = f"{into} VALUES {marks}", tuple(chain.from_iterable(some))
        else:  # psycopg is slow with many parameters, so the rows go as one
            kinds = (table.c[name].type.compile(tx.dialect) for name in names)
            values = ", ".join(f"(item ->> {n})::{kind}" for n, kind in enumerate(kinds))
            source = "jsonb_array_elements(%s::jsonb) WITH ORDINALITY AS given (item, place)"
            statement = f"{into} SELECT {values} FROM {source} ORDER BY place"
            given = (json.dumps(some),)
        stored += (await tx.exec_driver_sql(f"{statement} {on_conflict}", given)).rowcount
    return stored


def _in_statements(rows: Sequence[Sequence[Stored]]) -> Iterator[Sequence[Sequence[Stored]]]:
    """Splits the rows into batches of few distinct lengths, since SQLite compiles each length."""
    start = 0
    while left := len(rows) - start:
        length = min(_ROWS_IN_A_STATEMENT, left - left % 100 or left)
        yield rows[start : start + length]
        start += length
