from datetime import UTC, datetime, timedelta

from sqlalchemy import Column, Integer, MetaData, Table, Text, insert, select

from store import retention
from store.columns import Moment
from store.database import Database
from store.tables import expires, metadata

NOW = datetime(2026, 8, 21, tzinfo=UTC)


def test_every_expiry_names_columns_of_its_own_table():
    expiring = [table for table in metadata.sorted_tables if "expiry" in table.info]

    for table in expiring:
        assert table.name in str(table.info["expiry"].condition(table, NOW, timedelta(30)))
    assert {"tool_calls", "conversations", "inbox"} <= {table.name for table in expiring}


async def test_a_new_table_is_swept_by_its_declaration_alone(program, monkeypatch):
    columns = Column("id", Integer, primary_key=True), Column("at", Moment), Column("pin", Text)
    table = Table("drafts", MetaData(), *columns, info=expires("at", unless_set="pin"))
    monkeypatch.setattr(retention, "metadata", table.metadata)
    old, recent = NOW - timedelta(31), NOW - timedelta(29)
    rows = [(1, old, None), (2, recent, None), (3, old, "kept"), (4, None, None)]

    async with Database.open(program.settings.database) as database:
        async with database.write() as tx:
            await tx.run_sync(table.create)
            await tx.execute(insert(table).values(rows))
        await retention.delete_expired(database, NOW, timedelta(30))

        assert await database.rows(select(table.c.id).order_by(table.c.id)) == [(2,), (3,), (4,)]
