"""Connections are kept and shared, so what one user of them does must not reach the next."""

import asyncio
from datetime import date, timedelta

import pytest
from sqlalchemy import event, func, insert, select

from store.database import Database
from store.tables import whole_days

DAYS = [date(2020, 1, 1) + timedelta(n) for n in range(1234)]
COUNT = select(func.count()).select_from(whole_days)


@pytest.fixture
async def database(program):
    async with Database.open(program.settings.database) as opened:
        yield opened


async def add(database, days):
    async with database.write() as tx:
        await tx.execute(insert(whole_days), [{"day": day} for day in days])


@pytest.mark.parametrize("size", [499, 500, 501, 1234])
async def test_a_long_result_comes_whole_and_hides_no_later_change(database, size):
    await add(database, DAYS[:size])
    query = select(whole_days).order_by(whole_days.c.day)

    assert [day for (day,) in await database.rows(query)] == DAYS[:size]
    await add(database, [date(1999, 1, 1)])
    assert await database.rows(COUNT) == [(size + 1,)]


@pytest.mark.parametrize("steps", range(12))
async def test_a_cancelled_write_is_all_or_nothing_and_holds_no_lock(database, program, steps):
    writing = asyncio.create_task(add(database, DAYS))
    for _ in range(steps):
        await asyncio.sleep(0.001)

    writing.cancel()
    await asyncio.wait([writing])

    async with Database.open(program.settings.database) as another:
        await add(another, [date(1998, 1, 1)])
    await add(database, [date(1999, 1, 1)])
    assert await database.rows(COUNT) in ([(2,)], [(2 + len(DAYS),)])


async def test_a_write_that_has_only_read_so_far_already_keeps_other_processes_out(
    database, program
):
    async with Database.open(program.settings.database) as another:
        async with database.write() as tx:
            await tx.scalar(COUNT)
            rival = asyncio.create_task(add(another, DAYS[:1]))
            await asyncio.wait([rival], timeout=0.2)
            assert await tx.scalar(COUNT) == 0
            assert not rival.done()
        await rival


@pytest.mark.postgres
async def test_a_write_cancelled_as_its_batch_begins_spoils_no_later_one(database, monkeypatch):
    monkeypatch.setattr("psycopg.waiting.MAX_BUSY_TIME", 0)  # so that it always pauses there

    @event.listens_for(database.backend.writer.sync_engine.dialect, "do_executemany")
    def cancel(*_):
        writing.cancel()

    writing = asyncio.create_task(add(database, DAYS))
    await asyncio.wait([writing])
    await add(database, [date(1999, 1, 1)])

    assert writing.cancelled()
    assert await database.rows(COUNT) == [(1,)]
