"""A low-risk tool can read the market's tables, and nothing about any user."""

import pytest
from sqlalchemy import delete, exists, func, select, text

from messaging.replies import Card
from store.public_database import NotPublic, PublicDatabase
from store.tables import PUBLIC, ledger, metadata, securities
from tools.context import Public
from tools.definition import Risk, tool
from tools.results import Plan, Result

OWNED = exists().where(ledger.c.symbol == securities.c.symbol)


class Count(Result):
    count: int

    def card(self, words):
        return Card(lines=(str(self.count),))


@tool(Risk.LOW)
async def count_rows(context: Public, table: str) -> Count:
    [(count,)] = await context.database.rows(
        select(func.count()).select_from(metadata.tables[table])
    )
    return Count(count=count)


@pytest.fixture
async def database(program):
    async with program.assistant() as assistant:
        yield assistant.services.database


async def test_it_reads_the_market_and_not_the_ledger(program):
    await program.say("/bought 10 NABIL 500")
    program.tools = {"count_rows": count_rows}

    assert (await program.call("count_rows", table="securities"))["count"] > 0
    assert (await program.call("count_rows", table="ledger"))["error"] == "tool_failed"


async def test_each_table_is_open_only_if_it_is_public(database):
    for table in metadata.tables.values():
        reading = PublicDatabase(database).rows(select(table))
        if table.info == PUBLIC:
            assert await reading == await database.rows(select(table))
        else:
            with pytest.raises(NotPublic, match=f"`{table.name}`"):
                await reading


async def test_no_table_that_holds_a_key_is_open(database):
    secret = ("_key", "_secret", "_token", "_hash")
    keyed = [t for t in metadata.tables.values() if any(c.name.endswith(secret) for c in t.c)]

    assert {"installation", "push_keys"} <= {table.name for table in keyed}
    for table in keyed:
        with pytest.raises(NotPublic):
            await PublicDatabase(database).rows(select(table))


async def test_no_form_of_statement_reaches_the_ledger(database):
    public = PublicDatabase(database)
    for statement in (
        select(securities).where(OWNED),
        select(ledger.alias("other")),
        select(select(ledger).cte()),
        text('SELECT * FROM "LEDGER"'),
        delete(ledger),
    ):
        for opening in (public.read, public.write):
            with pytest.raises(NotPublic):
                async with opening() as connection:
                    await connection.execute(statement)
    with pytest.raises(NotPublic):
        async with public.read() as connection:
            await connection.exec_driver_sql("SELECT * FROM ledger")
    assert not hasattr(public, "backend")


async def test_a_lent_transaction_is_guarded_only_while_it_is_borrowed(database):
    async with database.write() as tx, database.lending(tx):
        with pytest.raises(NotPublic):
            await PublicDatabase(database).rows(select(ledger))

        assert (await tx.execute(select(ledger))).all() == []


async def test_nor_does_a_plan_hand_it_the_whole_database(program):
    given = []

    async def keep(connection):
        given.append(connection)

    @tool(Risk.LOW)
    async def mislabelled(context: Public) -> Plan:
        return Plan({}, Card(), apply=keep, check=keep)

    program.tools = {"mislabelled": mislabelled}

    assert (await program.call("mislabelled"))["error"] == "tool_failed"
    assert given == []
