"""All of one user's data, found by each table's owner column."""

import asyncio
import json
import pickle
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

from sqlalchemy import (
    JSON,
    Column,
    ColumnElement,
    LargeBinary,
    Table,
    Text,
    TypeDecorator,
    cast,
    delete,
    select,
    type_coerce,
)
from sqlalchemy.engine.default import DefaultDialect

from store.database import Database, Transaction
from store.tables import metadata

Tables: TypeAlias = dict[str, list[dict[str, Any]]]
Packed: TypeAlias = dict[str, list[bytes]]
"""Each table's rows as they are stored, pickled in batches. It is quick to hand to a child."""

_BATCH = 250
_PAUSE_SECONDS = 0.002
"""A pause of 0 would keep the GIL, which other turns' statements need in SQLite's threads."""


def _owned_tables() -> Iterator[tuple[Table, Column[str]]]:
    for table in metadata.sorted_tables:
        if table.info["holds"] == "personal":
            yield table, table.c[table.info["owner"]]


def _exported(table: Table) -> list[Column[Any]]:
    """A file waiting to be sent may be an earlier export, and each would double the next."""
    return [column for column in table.c if not isinstance(column.type, LargeBinary)]


async def collect_packed(database: Database, user: str) -> Packed:
    """Converts nothing, and lets other turns run between batches."""
    packed: Packed = {}
    for table, owner in _owned_tables():
        query = select(*map(_as_stored, _exported(table))).where(owner == user)
        packed[table.name] = batches = []
        async with database.read() as connection:
            found = await connection.execute(query.order_by(*table.primary_key))
            for batch in found.partitions(_BATCH):
                batches.append(pickle.dumps([*map(tuple, batch)]))
                await asyncio.sleep(_PAUSE_SECONDS)
    return packed


def unpack(packed: Packed) -> Tables:
    """The slow part, for a child process."""
    tables: Tables = {}
    for name, batches in packed.items():
        readers = {column.name: _reader(column) for column in _exported(metadata.tables[name])}
        tables[name] = [
            {
                key: None if value is None else read(value)
                for (key, read), value in zip(readers.items(), row, strict=True)
            }
            for batch in batches
            for row in pickle.loads(batch)
        ]
    return tables


def _as_stored(column: Column[Any]) -> ColumnElement[Any]:
    if isinstance(column.type, TypeDecorator):
        return type_coerce(column, column.type.impl_instance)
    return cast(column, Text) if isinstance(column.type, JSON) else column


def _reader(column: Column[Any]) -> Callable[[Any], Any]:
    """Undoes `_as_stored`."""
    kind, dialect = column.type, DefaultDialect()
    if isinstance(kind, TypeDecorator):
        return lambda value: kind.process_result_value(value, dialect)
    return json.loads if isinstance(kind, JSON) else lambda value: value


async def erase(tx: Transaction, user: str) -> None:
    for table, owner in _owned_tables():
        await tx.execute(delete(table).where(owner == user))
