"""Deletes old rows. Each table says when its own rows are old, in `store.tables`."""

from datetime import datetime, timedelta

from store.database import Database
from store.expiry import Expiry
from store.many_rows.batches import delete_in_batches
from store.tables import metadata


async def delete_expired(database: Database, now: datetime, retention: timedelta) -> None:
    """`retention` is the operator's setting, for the tables that have no period of their own."""
    for table in metadata.sorted_tables:
        expiry: Expiry | None = table.info.get("expiry")
        if expiry:
            await delete_in_batches(database, table, expiry.condition(table, now, retention))
