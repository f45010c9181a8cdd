"""A practice account that bought 100 NABIL at 500, with no fees, before a book close."""

from dataclasses import replace
from datetime import date
from decimal import Decimal

import pytest
from sqlalchemy import update

from bots.terminal.session import Session, user_id
from market.companies.announcements import dividends_of
from portfolio.paper import orders
from portfolio.paper.account import Account, Order
from portfolio.paper.dividends import earned_by
from store import tables
from tests.fakes.open_data import dividend

MONDAY = {"previous": 612.3}


async def account(watch):
    outcome, _ = await Session(watch.assistant, "me").call("find_orders", {})
    return outcome.payload


async def change_dividends(watch, **values):
    async with watch.assistant.services.database.write() as tx:
        await tx.execute(update(tables.dividends).values(values))


def fill(side, units, day, now):
    price = Decimal(500)
    terms = ("NABIL", "equity", side, units, price, price, now, day, "filled")
    return Order(*terms, fill_price=price, user_id=user_id("me"))


@pytest.fixture
async def holder(watch, open_data, clock):
    open_data.publish("dividend/history.json", [dividend("NABIL", "2026-08-10", "10", "12.5")])
    await watch.start()
    async with watch.assistant.services.database.write() as tx:
        await orders.add(tx, fill("buy", 100, date(2026, 8, 3), clock()))
    await account(watch)
    return watch


async def test_cash_is_free_and_an_unlisted_bonus_counts_but_cannot_be_sold(holder):
    shown = await account(holder)

    # 1,250 in cash, less 5% of that and of 10 bonus shares at par.
    assert shown["free_cash"] == 950_000 + 1250 - 112.5
    assert shown["total_value"] == pytest.approx(951_137.5 + 110 * 612.3)
    assert "once it is listed" in await holder.say("/paper")
    assert "100 of them are free" in await holder.say("/paper sell 110 NABIL 612")


async def test_the_dividend_pays_for_an_order(holder, clock):
    async with holder.assistant.services.database.write() as tx:
        await orders.add(tx, fill("buy", 1889, date(2026, 8, 11), clock()))  # leaves Rs 5,500

    assert "Open for" in await holder.say("/paper buy 10 NABIL 612")
    assert "Open for" not in await holder.say("/paper buy 10 NABIL 612")


async def test_a_listed_bonus_is_sold_and_taxed_against_the_lower_wacc(holder):
    await change_dividends(holder, bonus_listed_on=date(2026, 8, 20))
    [holding] = (await account(holder))["holdings"]
    assert (holding["free_to_sell"], holding["wacc"]) == (110, pytest.approx(463.64, abs=0.01))

    await holder.say("/paper sell 110 NABIL 600")
    [sold] = await holder.hears("2026-08-24 11:05", NABIL=MONDAY | {"price": 600})

    # 66,000 less 252.70 in fees, and 10% of what that leaves over 50,000 and 1,000 at par.
    assert "Received Rs 64,272.57, after Rs 252.70 in fees and Rs 1,474.73 in tax" in sold
    assert (await account(holder))["total_value"] == pytest.approx(951_137.5 + 64_272.57)
    await change_dividends(holder, bonus_percent=Decimal(5))
    assert (await account(holder))["holdings"] == []


async def test_each_book_close_pays_on_what_was_held_with_earlier_bonuses(holder, clock):
    services = holder.assistant.services
    [one] = await dividends_of(services.database, "NABIL")
    days = [date(2026, month, 10) for month in (3, 6, 8, 12)]
    declared = [replace(one, book_close=day, bonus_listed_on=day) for day in days]
    fills = [
        fill("buy", 100, date(2026, 3, 9), clock()),
        fill("sell", 105, date(2026, 6, 9), clock()),
        fill("buy", 50, date(2026, 6, 10), clock()),
    ]
    own = Account(fills, services.exchange.last_known.calendar)

    earned = earned_by(own, declared, {}, date(2026, 8, 21))

    assert [(c.cash, c.bonus_units) for c in earned] == [(687.5, 5), (62.5, 0), (1250, 10)]
