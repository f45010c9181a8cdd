"""Deleting many rows without keeping other writers waiting."""

from sqlalchemy import ColumnElement, Table, bindparam, delete, select

from store.database import Database
from store.many_rows.row_locks import unlocked
from store.scopes import subject

ROWS_AT_A_TIME = 500


async def delete_in_batches(database: Database, table: Table, old: ColumnElement[bool]) -> None:
    """Writes only if the search finds something. A row in use is left for the next time."""
    keys = {f"key_{column.name}": column for column in table.primary_key}
    search = select(*keys.values()).where(old).limit(ROWS_AT_A_TIME)
    # The condition is repeated, since a row may have been renewed after the search.
    one = (old, *(column == bindparam(name) for name, column in keys.items()))
    while found := await database.rows(search):
        async with database.write(subject("old rows")) as tx:
            statement = delete(table).where(unlocked(tx.dialect.name, table, *one))
            rows = [dict(zip(keys, row, strict=True)) for row in found]
            if not (await tx.execute(statement, rows)).rowcount:
                return
