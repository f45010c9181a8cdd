import asyncio
from contextlib import AsyncExitStack
from itertools import starmap

from store.database import Database
from store.scopes import of_user
from tools.runtime.limits import HOUR, Window, take


async def test_fifty_racers_on_five_connections_get_exactly_ten_places(program, clock):
    async def race(number, database):
        async with database.write(of_user(f"web:{number}")) as tx:
            return await take(database, tx, Window("race", "someone", 10, HOUR), clock())

    async with AsyncExitStack() as stack:
        url = program.settings.database
        databases = [await stack.enter_async_context(Database.open(url)) for _ in range(5)]
        refusals = await asyncio.gather(*starmap(race, enumerate(databases * 10)))

    assert refusals.count(None) == 10
    assert set(refusals) == {None, clock() + HOUR}
