"""Deleting many rows without keeping other writers waiting."""

from sqlalchemy import ColumnElement, Table, bindparam, delete, select

from store.database import Database

ROWS_AT_A_TIME = 500


async def delete_in_batches(database: Database, table: Table, old: ColumnElement[bool]) -> None:
    """The search runs outside the write lock, which is not taken at all if it finds nothing."""
    keys = {f"key_{column.name}": column for column in table.primary_key}
    search = select(*keys.values()).where(old).limit(ROWS_AT_A_TIME)
    # The condition is repeated, since a row may have been renewed after the search.
    one = delete(table).where(old, *(column == bindparam(name) for name, column in keys.items()))
    while found := await database.rows(search):
        async with database.write() as tx:
            await tx.execute(one, [dict(zip(keys, row, strict=True)) for row in found])
