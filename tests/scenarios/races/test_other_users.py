"""The running bot, while another process keeps one user's write open."""

import asyncio

import pytest

from store.database import Database
from store.scopes import of_user
from tests.fakes.anthropic import calls, says
from tests.harness import ASHA, BIKASH
from tests.races import must_wait

pytestmark = pytest.mark.postgres


async def test_nothing_from_arrival_to_delivery_waits_for_another_user(bot, program, model):
    async def his_visit():
        await bot.command("bought 10 NABIL 600", BIKASH)
        _, card = await bot.say("I sold them", BIKASH)
        await bot.tap(card, "Approve", BIKASH)

    await bot.command("bought 10 NABIL 600", ASHA)
    [(asha,)] = program.sql("SELECT user_id FROM ledger")
    selling = calls("record_trade", side="sell", symbol="NABIL", quantity=10, price=610)
    model.will(selling, says("Approve it."))

    async with Database.open(program.settings.database) as other, other.write(of_user(asha)) as tx:
        holder = (await tx.exec_driver_sql("SELECT pg_backend_pid()")).scalar_one()
        visit = asyncio.create_task(his_visit())
        assert not await must_wait(program, visit, holder)
    await visit

    assert (program.count("ledger"), len(model.requests)) == (3, 2)
