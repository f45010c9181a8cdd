"""Code that asks for a connection can be given a transaction that is already open."""

import asyncio

import pytest

from tests.store.test_connections import COUNT, DAYS, add, database  # noqa: F401
from tools.runtime import limits
from tools.runtime.limits import HOUR, RateReached, Window


async def test_borrowers_share_the_transaction_and_fail_apart(database, clock):  # noqa: F811
    windows = [Window("roomy", "asha", 1, HOUR), Window("full", "asha", 0, HOUR)]
    async with database.write() as tx, database.lending(tx):
        await asyncio.gather(*(add(database, [day]) for day in DAYS[:3]))
        with pytest.raises(RateReached):
            await limits.take_from_each(database, windows, clock())
        assert await database.rows(COUNT) == [(3,)]

    assert await database.rows(COUNT) == [(3,)]
    await limits.take_from_each(database, windows[:1], clock())
