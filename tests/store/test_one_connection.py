"""A task never holds two connections."""

import asyncio

import pytest

from store.connections.one_connection import SecondConnection
from tests.store.test_connections import COUNT, database  # noqa: F401


async def ask(store, how):
    if how == "rows":
        return (await store.rows(COUNT))[0][0]
    async with getattr(store, how)() as connection:
        return await connection.scalar(COUNT)


@pytest.mark.parametrize("outer", ["read", "write"])
@pytest.mark.parametrize("inner", ["read", "rows", "write"])
async def test_a_second_is_refused_also_to_a_child_task(database, outer, inner):  # noqa: F811
    async with getattr(database, outer)():
        with pytest.raises(SecondConnection):
            await ask(database, inner)
        with pytest.raises(SecondConnection):
            await asyncio.create_task(ask(database, inner))
        later = asyncio.create_task(ask_when(let_go := asyncio.Event(), database, inner))

    let_go.set()
    assert await later == await ask(database, inner) == 0


async def ask_when(event, store, how):
    await event.wait()
    return await ask(store, how)
