"""Copies every table from one database to another, of either kind."""

from typing import Any

from sqlalchemy import (
    JSON,
    Column,
    Table,
    TableClause,
    Text,
    TypeDecorator,
    cast,
    column,
    delete,
    func,
    literal,
    select,
    table,
)
from sqlalchemy.ext.asyncio import AsyncConnection
from sqlalchemy.types import TypeEngine

from config.problems import OperatorError
from store.database import Database, Transaction
from store.tables import installation, metadata

_BATCH = 2000


async def has_data(database: Database) -> bool:
    """Whether any table has rows, apart from the hash key that every new database has."""
    async with database.read() as connection:
        return await _has_rows(connection)


async def _has_rows(connection: AsyncConnection) -> bool:
    for each in metadata.sorted_tables:
        any_row = select(literal(1)).select_from(each).limit(1)
        if each is not installation and await connection.scalar(any_row):
            return True
    return False


async def copy_tables(source: Database, target: Database, *, replace: bool = False) -> int:
    """Copies one moment of the source in one transaction, and returns the number of rows."""
    async with source.read() as snapshot, target.write() as tx:
        if not replace and await _has_rows(tx):
            raise OperatorError(f"{target.backend.name} already has data. Use an empty database.")
        await source.backend.begin_snapshot(snapshot)
        for each in reversed(metadata.sorted_tables):
            await tx.execute(delete(each))
        copied = 0
        for each in metadata.sorted_tables:
            await _copy_rows(snapshot, target, tx, each)
            copied += await _same_count(snapshot, tx, each)
            if (serial := each.autoincrement_column) is not None:
                last = max(
                    await tx.scalar(select(func.max(serial))) or 0,
                    await source.backend.last_id(snapshot, each),
                    await target.backend.last_id(tx, each),
                )
                if last:
                    await target.backend.skip_ids(tx, each, last)
    return copied


async def _copy_rows(
    snapshot: AsyncConnection, target: Database, tx: Transaction, each: Table
) -> None:
    stored: TableClause = table(each.name, *(column(c.name, _as_stored(c)) for c in each.c))
    values = (cast(c, Text) if isinstance(c.type, Text) else c for c in stored.c)
    async with snapshot.stream(select(*values)) as result:
        async for rows in result.partitions(_BATCH):
            await target.backend.load(tx, stored, rows)


def _as_stored(original: Column[Any]) -> TypeEngine[Any]:
    """Decoding a value only to encode it again is slow, and would turn NULL into JSON's null."""
    kind = original.type
    kind = kind.impl_instance if isinstance(kind, TypeDecorator) else kind
    return Text() if isinstance(kind, JSON) else kind


async def _same_count(snapshot: AsyncConnection, tx: Transaction, each: Table) -> int:
    count = select(func.count()).select_from(each)
    wanted, arrived = await snapshot.scalar(count), await tx.scalar(count)
    if arrived != wanted:
        raise OperatorError(f"{arrived} of {wanted} rows of {each.name} arrived, so none was kept.")
    return arrived or 0
