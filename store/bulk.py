"""Inserts thousands of rows, in a fraction of the time that SQLAlchemy takes to bind each one."""

import json
from collections.abc import Sequence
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
    quote = tx.dialect.identifier_preparer.quote
    into = f"INSERT INTO {quote(table.name)} ({', '.join(map(quote, names))})"
    for start in range(0, len(rows), _ROWS_IN_A_STATEMENT):
        some = rows[start : start + _ROWS_IN_A_STATEMENT]
        if tx.dialect.name == "sqlite":
            marks = ",".join([f"({','.join('?' * len(names))})"] * len(some))
            await tx.exec_driver_sql(f"{into} VALUES {marks}", tuple(chain.from_iterable(some)))
        else:  # psycopg is slow with many parameters, so the rows go as one
            kinds = (table.c[name].type.compile(tx.dialect) for name in names)
            values = ", ".join(f"(item ->> {n})::{kind}" for n, kind in enumerate(kinds))
            source = "jsonb_array_elements(%s::jsonb) WITH ORDINALITY AS given (item, place)"
            statement = f"{into} SELECT {values} FROM {source} ORDER BY place"
            await tx.exec_driver_sql(statement, (json.dumps(some),))
