"""Which writes wait for each other on PostgreSQL, and which do not."""

import asyncio
from contextlib import AsyncExitStack
from datetime import timedelta

import pytest
from sqlalchemy import delete, insert

from store.backend import WRITERS
from store.database import Database
from store.retention import delete_expired
from store.scopes import MARKET, LockBusy, lock, of_user, shared
from store.tables import notes
from tests.fakes.server import until
from tests.races import blocked, must_wait

pytestmark = pytest.mark.postgres

ASHA, BIKASH = of_user("telegram:1"), of_user("telegram:2")


@pytest.fixture
async def here(program):
    async with Database.open(program.settings.database) as database:
        yield database


@pytest.fixture
async def there(program):
    async with Database.open(program.settings.database) as database:
        yield database


async def write(database, *scopes, later=(), **options):
    async with database.write(*scopes, **options) as tx:
        await lock(tx, *later)


@pytest.mark.parametrize(
    ("held", "wanted", "waits"),
    [
        ([ASHA], [BIKASH], False),
        ([MARKET], [ASHA], False),
        ([ASHA], [ASHA], True),
        ([ASHA, BIKASH], [BIKASH], True),
        ([ASHA], [], True),
        ([], [ASHA], True),
    ],
)
async def test_a_write_waits_only_for_its_scopes(program, here, there, held, wanted, waits):
    async with here.write(*held):
        other = asyncio.create_task(write(there, *wanted))
        assert await must_wait(program, other) is waits
    await other


async def test_one_users_queue_of_writes_leaves_connections_for_the_others(program, here, there):
    async with there.write(ASHA):
        hers = [asyncio.create_task(write(here, ASHA)) for _ in range(2 * WRITERS)]
        await until(lambda: blocked(program))
        async with asyncio.timeout(20):
            await write(here, BIKASH)
        assert blocked(program) == 1
    await asyncio.gather(*hers)


async def test_an_urgent_write_finds_a_connection_when_no_other_does(program, here, there):
    users = [of_user(f"web:{number}") for number in range(WRITERS)]
    async with there.write(*users):
        stuck = [asyncio.create_task(write(here, user)) for user in users]
        await until(lambda: blocked(program))
        async with asyncio.timeout(20):
            await write(here, ASHA, urgent=True)
    await asyncio.gather(*stuck)


async def test_a_write_that_waits_holds_none_of_its_later_scopes(program, here, there):
    async with AsyncExitStack() as stack:
        third = await stack.enter_async_context(Database.open(program.settings.database))
        async with here.write(ASHA) as tx:
            other = asyncio.create_task(write(third, MARKET, BIKASH, ASHA))
            assert await must_wait(program, other)
            await lock(tx, BIKASH, MARKET)  # a deadlock, had it taken them in the order given
        await other


async def test_a_later_lock_is_waited_for_only_in_order(program, here, there):
    async with here.write(ASHA, shared("places")):
        with pytest.raises(LockBusy):
            async with asyncio.timeout(20):
                await write(there, BIKASH, later=[ASHA])
        other = asyncio.create_task(write(there, BIKASH, later=[shared("places")]))
        assert await must_wait(program, other)
    await other
    await write(there, BIKASH, later=[ASHA])


async def test_a_process_starts_while_another_is_writing(program, here):
    async def start():
        async with Database.open(program.settings.database):
            pass

    async with here.write(ASHA):
        starting = asyncio.create_task(start())
        assert not await must_wait(program, starting)
    await starting


async def test_taking_over_waits_for_open_writes_but_not_for_later_ones(here, there, monkeypatch):
    looks, look = [], there.backend.open_writes

    async def counting(connection):
        looks.append(await look(connection))
        return looks[-1]

    monkeypatch.setattr(there.backend, "open_writes", counting)
    async with here.write(ASHA):
        taking_over = asyncio.create_task(there.prepare())
        await until(lambda: len(looks) > 1 or taking_over.done())
        assert not taking_over.done()
    async with here.write(BIKASH), asyncio.timeout(20):
        await taking_over


async def test_the_sweep_of_old_rows_passes_over_one_in_use(program, here, there, clock):
    old = {"conversation": "", "note": {}, "at": clock() - timedelta(40)}
    async with here.write() as tx:
        await tx.execute(insert(notes), [old | {"user_id": user} for user in ("hers", "his")])

    async with here.write(of_user("hers")) as tx:
        await tx.execute(delete(notes).where(notes.c.user_id == "hers"))
        sweep = asyncio.create_task(delete_expired(there, clock(), timedelta(30)))
        assert not await must_wait(program, sweep)
        assert program.sql("SELECT user_id FROM notes") == [("hers",)]
    await sweep
