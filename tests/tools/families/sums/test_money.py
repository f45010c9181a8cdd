"""The calculators, the portfolio's figures, undoing, and the fiscal year's report."""

import io

import pytest
from openpyxl import load_workbook

from tests.fakes.open_data import dividend
from tests.harness import text_of

SALE = {"side": "sell", "quantity": 100, "price": 600, "average_cost": 500}


async def test_a_sale_is_itemised_with_each_rate(program):
    assert (await program.say("/net 100 NABIL 600 wacc 500 days 200")).splitlines()[:6] == [
        "You receive Rs 58,791.20",
        "100 units × Rs 600.00 = Rs 60,000.00",
        "Commission at 0.33%: 198.00",
        "SEBON fee at 0.015%: 9.00",
        "DP charge: 25.00",
        "Tax at 10% on a gain of 9,768.00: 976.80",
    ]


@pytest.mark.parametrize(
    ("more", "percent", "warning"),
    [
        ({"date": "2020-01-05", "held_days": 10}, 5, None),
        ({"date": "2026-07-16", "held_days": 100}, 7.5, None),
        ({"date": "2026-07-17", "held_days": 400}, 7.5, None),
        ({"held_days": 365}, 10, "close to day 365"),
        ({"held_days": 366}, 7.5, "close to day 365"),
        ({}, 10, "short-term rate"),
        ({"date": "2026-09-22", "held_days": 400}, 3.75, "unconfirmed"),
        ({"date": "2026-09-22", "institution": True}, 10, None),
    ],
)
async def test_the_tax_follows_the_date_and_says_what_is_in_doubt(program, more, percent, warning):
    bill = await program.call("calculate_trade", **SALE | more)

    assert bill["tax_percent"] == percent
    assert [warning in text for text in bill["warnings"]] == [True] * bool(warning)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("/cost 10 50", "You pay Rs 535.08"),
        ("/cost 1000 NBF2 9.5", "Commission at 0.15%: 14.25"),
        ("/cost 50 debenture 1000", "Commission at 0.1%: 50.00"),
        ("/cost 10 500 2015-01-01", "only from 2016-07-24"),
        ("/afford २ लाख 545", "365 "),
        ("/afford 5000 545", "needs at least 10 units"),
        ("/afford 900 fund 9.5", "needs at least 100 units"),
        ("/afford 500 545", "does not cover one unit"),
        ("/net 100 400 wacc 500 days 9", "No tax, as it is 10,175.00 below the cost at WACC"),
        ("/net 100 600", "before capital gains tax"),
        ("/payout 100 bonus 10", "\nTax at 5% on the bonus at par: 50.00"),
        ("/payout 100 dividend 10", "Rs 950.00\nTax at 5% on 1,000.00: 50.00"),
        ("/payout 100 cash dividend 5 bonus 10", "on that and on the bonus at par: 75.00"),
        ("/payout 100 10% bonus", "Tax that you must pay in: Rs 50.00\nBonus units: 10"),
        (
            "/payout 1000 NBF2 cash 15 price 10.89",
            "Cash after tax: Rs 1,425.00\nRestated price: 9.39",
        ),
        (
            "/payout 101 rights 50 price 522",
            "Rights units: 50\nMoney needed: Rs 5,000.00\nRestated price: 381.33",
        ),
    ],
)
async def test_the_calculators_answer_typed_lines(program, line, words):
    assert words in await program.say(line)


async def test_the_portfolio_shows_cost_gains_and_what_a_sale_would_net(program):
    await program.say("/received ipo 100 NABIL 500 2025-01-05")
    await program.say("/received bonus 20 NABIL 2025-09-01")
    await program.say("/sold 20 NABIL 600 2026-03-01")

    portfolio = await program.call("get_portfolio")

    [holding] = portfolio["holdings"]
    assert (holding["quantity"], holding["wacc"], holding["invested"]) == (100, 433.3333, 41666.66)
    assert (holding["unrealised_gain"], holding["todays_gain"]) == (19563.34, 1230)
    assert (holding["days_to_long_term"], holding["allocation_percent"]) == (12, 100)
    # 61,230 less fees of 236.24, less tax on 17,660.43: 80 units at 7.5% and 20 at 10%.
    assert holding["sale_would_net"] == 59580.92
    assert portfolio["realised_gain"] == 3433.5


async def test_a_back_dated_entry_recomputes_what_follows(program):
    await program.say("/received ipo 100 NABIL 500 2025-01-05")
    await program.say("/sold 100 NABIL 600 2026-03-01")

    await program.say("/received rights 100 NABIL 100 2025-06-01")

    assert await program.holdings() == {"NABIL": (100, 300)}


async def test_a_bonus_is_pending_and_no_loss_until_it_is_listed(program, open_data):
    open_data.publish("dividend/history.json", [dividend("NABIL", "2026-08-10", bonus="25")])
    await program.say("/dividends")
    await program.say("/received ipo 100 NABIL 750 2026-01-05")
    await program.say("/received ipo 10 NABIL 612.3 2026-08-10")

    [before] = (await program.call("get_portfolio"))["holdings"]
    await program.say("/received bonus 25 NABIL")
    [after] = (await program.call("get_portfolio"))["holdings"]

    assert (before["quantity"], before["pending_bonus_units"]) == (110, 25)
    assert (after["quantity"], after["pending_bonus_units"]) == (135, 0)
    assert before["unrealised_gain"] == after["unrealised_gain"] == 1537.5


async def test_a_merger_moves_the_holding_and_cannot_take_more_than_is_held(program):
    await program.say("/received ipo 100 GONE 100 2020-01-05")

    assert "has 100 free" in await program.say("/received merger 101 GONE 43 NABIL")
    await program.say("/received merger 100 GONE 40 NABIL")

    assert await program.holdings() == {"NABIL": (40, 250)}


async def test_undo_takes_back_one_change_unless_a_sale_depends_on_it(program):
    for line in ("/bought 10 NABIL 610", "/bought 5 NTC 8800 today", "/sold 10 NABIL 610"):
        await program.say(line)
    assert "2. bought 5 NTC at Rs 8,800.00" in await program.say("/ledger")

    assert "Undo that sale first" in await program.send(text="/undo 1")
    await program.send(text="/undo 2")
    await program.send(text="/undo")

    assert (await program.holdings()).keys() == {"NABIL"}


async def test_an_old_undo_card_cannot_take_back_a_newer_change(program):
    await program.say("/bought 10 NABIL 610")
    async with program.terminal() as session:
        old = (await session.say("/undo")).replies[0].post.buttons[0]
        await program.send(text="/undo")
        await program.say("/bought 5 NTC 880")

        assert "Things have changed" in text_of(await session.tap(old.action))
    assert program.count("ledger") == 1


async def test_the_report_splits_at_shrawan_and_no_text_becomes_a_formula(program):
    account = "account =SUM(1+1)"
    for line in (
        "received ipo 200 NABIL 500 2026-01-05",
        "sold 100 NABIL 600 2026-07-16",
        "sold 100 NABIL 400 2026-07-17",
    ):
        await program.say(f"/{line} {account}")
    await program.say("/received dividend 1000 NTC 2026-02-01 account new:aama")

    async with program.terminal() as session:
        outcome, _ = await session.call("get_tax_report", {"fiscal_year": 2082})
    later = await program.call("get_tax_report")

    total = outcome.payload["total"]
    assert (total["gains"], total["gains_tax"], total["dividends"], total["dividend_tax"]) == (
        9768,
        732.6,
        1000,
        50,
    )
    assert (later["fiscal_year"], later["total"]["losses"], later["total"]["gains_tax"]) == (
        "2083/84",
        10175,
        0,
    )
    book = load_workbook(io.BytesIO(outcome.card.file.content))
    assert [cell.value for cell in book["Sales"][2]][::6] == ["=sum(1+1)", 732.6]
    assert {cell.data_type for sheet in book for row in sheet for cell in row} <= {"s", "n", "d"}


async def test_the_report_says_how_much_of_the_dividend_tax_is_on_bonus_shares(program):
    await program.say("/received dividend 1000 NABIL")
    await program.say("/received bonus 20 NABIL")

    report = await program.call("get_tax_report")

    assert report["total"]["dividend_tax"] == 150
    assert "includes Rs 100.00 on bonus shares" in report["warnings"][0]


async def test_the_report_and_the_allocation_arrive_as_files(bot):
    for number in range(12):
        await bot.command(f"bought 10 NABIL 610 account new:relative {number}")

    *_, report = await bot.command("report")
    *_, chart = await bot.command("allocation")

    assert (report.file[:2], chart.file[:4]) == (b"PK", b"\x89PNG")
