"""The jobs do their long work outside the write lock, and off the event loop's process."""

import asyncio

import pytest

from messaging.processes import COMPUTATION
from portfolio.paper.account import Account
from portfolio.paper.orders import close
from portfolio.valuing.appraisal import appraise_rows
from tools import accounts
from tools.families.notifications import digest_card


async def test_a_fill_is_worked_out_again_if_another_is_stored_meanwhile(watch, monkeypatch):
    """The other fill can be written only because this one does not hold the write lock."""
    await watch.say("/paper buy 100 NABIL 615")
    await watch.say("/paper buy 100 NABIL 614")
    database, loop = watch.assistant.services.database, asyncio.get_running_loop()
    filled, others = Account.filled, []

    async def store(order):
        async with database.write() as tx:
            await close(tx, order)

    def overtaken(account, order, price, now):
        if not others:
            others.extend(other for other in account.orders if other.id != order.id)
            other = filled(account, others[0], price, now)
            asyncio.run_coroutine_threadsafe(store(other), loop).result(timeout=10)
        return filled(account, order, price, now)

    monkeypatch.setattr(Account, "filled", overtaken)

    [notice] = await watch.hears("2026-08-24 11:05", NABIL={"previous": 612.3, "price": 610})

    assert "with Rs 210.45 in fees" in notice  # the other paid the day's Rs 25 to the depository


@pytest.mark.parametrize("is_long", [False, True])
async def test_a_digest_values_only_a_long_ledger_in_a_child_process(watch, monkeypatch, is_long):
    for line in ("/digest on", "/bought 10 NABIL 500 2026-01-05"):
        await watch.say(line)
    in_children, run = [], type(COMPUTATION).run

    def noting(pool, function, *arguments):
        in_children.append(function)
        return run(pool, function, *arguments)

    monkeypatch.setattr(type(COMPUTATION), "run", noting)
    if is_long:
        for module in (accounts, digest_card):
            monkeypatch.setattr(module, "MOST_ROWS_IN_PROCESS", 0)

    [notice] = await watch.hears("2026-08-24 15:20", NABIL={"previous": 612.3, "price": 621})

    assert "Your portfolio: Rs 6,210.00, today +87.00" in notice
    assert (appraise_rows in in_children) == is_long
