"""NABIL closed at 612.30 on Friday 21 August, and the market next opens on Monday the 24th."""

import asyncio
from collections import Counter

import pytest

from bots.terminal.session import Session
from tests.fakes.anthropic import calls, says

MONDAY = {"previous": 612.3}


async def account(watch):
    outcome, _ = await Session(watch.assistant, "me").call("find_orders", {})
    return outcome.payload


async def test_an_order_placed_after_hours_fills_at_the_next_sessions_own_price(watch, program):
    placed = await watch.say("/paper buy 100 NABIL 615")

    assert "Open for 2026-08-24" in placed
    assert await watch.hears("2026-08-21 16:30") == []
    assert await watch.hears("2026-08-24 11:05", NABIL=MONDAY | {"price": 615.1}) == []
    await watch.stop()
    [filled] = await watch.hears("2026-08-24 11:10", NABIL=610)

    # 61,000, with 0.33% commission, 0.015% for SEBON and Rs 25 for the depository.
    assert "Filled at 610.00" in filled
    assert "Paid Rs 61,235.45, with Rs 235.45 in fees" in filled
    assert "PRACTICE" in placed
    assert "PRACTICE" in filled
    assert (await account(watch))["free_cash"] == 938_764.55
    assert program.count("ledger") == 0


async def test_an_order_does_not_fill_at_the_price_that_its_owner_saw(watch):
    await watch.at("2026-08-24 11:05", NABIL=MONDAY | {"price": 600})
    await watch.say("/paper buy 10 NABIL 610")

    assert await watch.hears("2026-08-24 11:06") == []
    assert "Filled at 605.00" in (await watch.hears("2026-08-24 11:07", NABIL=605))[0]


async def test_an_order_placed_on_stale_data_waits_for_the_next_day(watch, clock, nepse):
    await watch.at("2026-08-24 11:05", NABIL=MONDAY | {"price": 600})
    clock.set("2026-08-24 12:00")

    assert "Open for 2026-08-25" in await watch.say("/paper buy 10 NABIL 610")
    assert await watch.hears("2026-08-24 12:01", NABIL=600) == []


async def test_an_order_expires_at_the_close_even_if_the_bot_was_down(watch):
    await watch.say("/paper buy 10 NABIL 600")
    await watch.stop()

    [expired] = await watch.hears("2026-08-25 11:05", NABIL=590)

    assert "Expired unfilled on 2026-08-24" in expired
    assert (await account(watch))["free_cash"] == 1_000_000


async def test_units_settle_before_they_are_sold_and_so_does_their_cash(watch):
    await watch.say("/paper buy 100 NABIL 615")
    await watch.at("2026-08-24 11:05", NABIL=MONDAY | {"price": 610})
    await watch.at("2026-08-25 11:05", NABIL={"previous": 610, "price": 640})
    assert "0 of them are free" in await watch.say("/paper sell 100 NABIL 640")
    await watch.at("2026-08-26 11:05", NABIL={"previous": 640, "price": 640})
    assert "100 of them are free" in await watch.say("/paper sell 101 NABIL 640")

    await watch.say("/paper sell 100 NABIL 640")
    [sold] = await watch.hears("2026-08-26 11:10", NABIL=650)

    # 65,000 less 249.25 in fees, and 10% of what that leaves over the 61,235.45 paid.
    assert "Received Rs 64,399.22, after Rs 249.25 in fees and Rs 351.53 in tax" in sold
    assert (await account(watch))["unsettled_cash"] == 64_399.22
    await watch.at("2026-08-31 11:05", NABIL=650)
    assert (await account(watch))["free_cash"] == 1_003_163.77


@pytest.mark.parametrize(
    ("order", "reason"),
    [
        ("buy 9 NABIL 610", "at least 10 units"),
        ("buy 99 NBF2 9.87", "at least 100 units"),
        ("buy 10 NABIL 610.05", "steps of Rs 0.10"),
        ("buy 10 NABIL 704.2", "from 520.50 to 704.10"),
        ("buy 10 NABIL 520.4", "from 520.50 to 704.10"),
        ("buy 10 HBL 200", "suspended"),
        ("buy 10 GONE 200", "no longer listed"),
        ("sell 10 NABIL 610", "no short selling"),
        ("buy 820 NABIL 610", "up to Rs 5,00,000"),
        ("cancel 7", "no practice order ORD-7"),
    ],
)
async def test_an_order_against_the_rules_is_refused_with_the_reason(
    watch, program, nepse, order, reason
):
    nepse.trade("HBL", status="S")

    assert reason in await watch.say(f"/paper {order}")
    assert program.count("paper_orders") == 0


async def test_cash_that_is_reserved_cannot_be_spent_again(watch):
    await watch.say("/paper buy 800 NABIL 610")
    await watch.say("/paper buy 800 NABIL 610")

    assert "That needs Rs" in await watch.say("/paper buy 100 NABIL 610")


async def test_racing_cancellations_refund_once_and_only_for_the_owner(watch):
    await watch.say("/paper buy 100 NABIL 610")
    assert "no practice order" in await watch.say("/paper cancel ORD-1001", user="other")

    answers = await asyncio.gather(*(watch.say("/paper cancel ORD-1001") for _ in range(10)))

    assert sum("already been cancelled" in answer for answer in answers) == 9
    assert (await account(watch))["free_cash"] == 1_000_000


async def test_cancelled_orders_count_towards_a_cap_that_rolls(watch, program, clock):
    program.limits["order_rupees_per_day"] = 10_000
    await watch.say("/paper buy 10 NABIL 610")
    await watch.say("/paper cancel ORD-1001")
    clock.advance(hours=23)

    assert "There is room at 2026-08-22 16:00:00" in await watch.say("/paper buy 10 NABIL 610")
    clock.advance(hours=1)
    assert "ORD-1002" in await watch.say("/paper buy 10 NABIL 610")


@pytest.mark.slow
async def test_400_orders_just_under_the_limit_stop_exactly_at_the_rolling_cap(program, nepse):
    nepse.trade("NABIL", price=500)
    program.limits |= {"order_rupees": 5000, "order_rupees_per_day": 100_000}
    program.limits |= {"pending_cards": 400, "approved_actions": 400, "tool_seconds": 200}
    order = {"side": "buy", "symbol": "NABIL", "quantity": 10, "limit_price": 499.9}
    async with program.terminal() as session:
        cards = [(await session.call("place_paper_order", order))[1] for _ in range(400)]

        outcomes = await asyncio.gather(*map(session.approve, cards))

    errors = Counter(outcome.payload.get("error") for outcome in outcomes)
    assert errors == {None: 100_000 // 4999, "limit_orders": 380}
    assert program.count("paper_orders") == 20


async def test_even_a_typed_order_needs_its_card_and_the_model_cannot_drop_the_label(
    bot, program, model
):
    [card] = await bot.command("paper buy 10 NABIL 610")
    assert program.count("paper_orders") == 0
    await bot.tap(card, "Approve")
    model.will(calls("find_orders"), says("You have an order for 10 NABIL."))

    [answer] = await bot.say("what orders do I have?")

    assert "ORD-1001" in card.text
    assert "PRACTICE: virtual money" in answer.text
