"""Sums with a figure left out. NABIL closed at 612.30 today, 21 August 2026."""

import pytest

from tests.harness import ASHA


@pytest.mark.parametrize(
    ("short", "full"),
    [
        ("/cost 100 NABIL", "/cost 100 NABIL 612.3"),
        ("/afford 2 lakh nabil bank", "/afford 2 lakh NABIL 612.3"),
        ("/net 100 NABIL", "/net 100 612.3"),
        ("/net 100 NABIL wacc 500 days 9", "/net 100 612.3 wacc 500 days 9"),
    ],
)
async def test_with_no_price_the_latest_is_used_and_dated(program, short, full):
    answer, basis, *rest, stamp = (await program.say(short)).splitlines()

    assert [answer, *rest] == (await program.say(full)).splitlines()
    assert basis == "At the latest price of NABIL"
    assert stamp.startswith("Close of 2026-08-21")


@pytest.mark.parametrize("line", ["/cost 100", "/cost 100 NABIL 2024-01-15", "/net NABIL wacc 5"])
async def test_the_latest_price_does_not_stand_in_for_another_days_or_an_unnamed_one(program, line):
    assert (await program.say(line)).startswith(("At what price", "How many units"))


async def test_a_sale_from_a_holding_is_taxed_by_its_own_cost_and_the_age_of_each_lot(program):
    await program.say("/received ipo 60 NABIL 500 2024-01-04")
    await program.say("/received ipo 60 NABIL 500 2026-01-05")

    answer = await program.say("/net 100 NABIL 600")

    # 59,768 after fees. Of the 100 units, 60 pay 7.5% and 40 pay 10%.
    assert answer.startswith("You receive Rs 58,937.72\nFrom your NABIL in “main”, at WACC 500.00")
    assert "Tax at 8.5% on a gain of 9,768.00: 830.28" in answer
    assert "120 units × Rs 600.00" in await program.say("/net NABIL at 600")
    assert "You hold at most 120" in await program.say("/net 121 NABIL")


async def test_a_whole_holding_nets_what_the_portfolio_says(program):
    assert "You have no NABIL recorded" in await program.say("/net NABIL")
    await program.say("/bought 100 NABIL 500 2026-01-05")

    [holding] = (await program.call("get_portfolio"))["holdings"]

    assert f"You receive Rs {holding['sale_would_net']:,.2f}" in await program.say("/net NABIL")


async def test_with_two_holders_it_asks_whose(program):
    for account, price in (("aama", 400), ("buwa", 500)):
        await program.say(f"/received ipo 10 NABIL {price} account new:{account}")

    assert "From which account?" in await program.say("/net 10 NABIL")
    assert "“aama”, at WACC 400.00" in await program.say("/net 10 NABIL account aama")


async def test_a_group_never_sees_the_holding(bot, chat):
    await bot.command("received ipo 100 NABIL 437")

    [public] = await bot.command("net 100 NABIL", group=True)
    shown = await bot.command("net NABIL", group=True)

    assert "before capital gains tax" in public.text
    assert [message.chat for message in shown if "437" in message.text] == [chat.direct(ASHA)]
