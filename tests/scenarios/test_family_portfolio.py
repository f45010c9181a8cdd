"""Opening holdings, one holding's return, allotments and a long portfolio, as a user meets them."""

from datetime import date
from decimal import Decimal

import pytest

from portfolio import ledger
from portfolio.entries import Entry
from tests.fakes.anthropic import calls, says
from tests.fakes.nepse import Company
from tests.fakes.open_data import offering
from tests.harness import ASHA, EVERYWHERE


@pytest.fixture
async def allotted(program, open_data):
    notice = offering("Snow Rivers Limited", "4th - 8th Bhadra, 2083", "IPO to the general public")
    open_data.publish("ipo/upcoming.json", [notice])
    await program.say("/allotted snow")


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("record_event", {"kind": "holding"}),
        ("record_trade", {"side": "buy", "already_held": True}),
    ],
)
async def test_the_model_records_an_opening_holding(bot, program, chat, model, tool, arguments):
    terms = {"symbol": "NABIL", "quantity": 100, "price": 900}
    model.will(calls(tool, **terms, **arguments), says("Please check the card."))

    shown = await bot.say("Some years back I got NABIL. Please note that I have 100 at WACC 900")
    assert program.count("ledger") == 0
    await bot.tap(next(part for part in shown if "Approve" in part.buttons), "Approve")

    user = chat.user(ASHA)
    [holding] = (await program.call("get_portfolio", user=user))["holdings"]
    assert (holding["quantity"], holding["wacc"], holding["invested"]) == (100, 900, 90_000)
    assert abs(holding["todays_gain"]) < 2000  # a purchase of today would have lost 28,770
    [returns] = await bot.command("performance")
    [deadlines] = await bot.command("deadlines")
    assert "NABIL" in returns.text
    assert "NABIL" not in deadlines.text


@pytest.mark.usefixtures("allotted")
async def test_the_portfolio_names_an_allotment_and_leaves_it_out_of_the_total(program):
    line = "Snow Rivers Limited: 10 units, Rs 1,000.00"
    assert line in await program.say("/portfolio")
    await program.say("/bought 10 NABIL 612 account new:aama")

    assert line in await program.say("/portfolio")
    assert line not in await program.say("/portfolio aama")
    assert (await program.call("get_portfolio"))["market_value"] == 6123


@pytest.mark.usefixtures("allotted")
async def test_a_word_after_ipo_chooses_the_list_and_is_no_name(program):
    checklist = await program.say("/checklist")

    for words in ("applied", "Results", "mero", "snow status"):
        assert await program.say(f"/ipo {words}") == checklist
    assert await program.say("/ipo upcoming") == await program.say("/ipo")


async def test_a_symbol_measures_that_holding_alone(program):
    await program.say("/received ipo 10 NABIL 100 2026-08-03")
    await program.say("/received ipo 10 NTC 200 2026-08-03")

    for asked in ("NABIL", "nabil 1y", "NABIL account main", "NABIL main", "main nabil"):
        shown = await program.say(f"/performance {asked}")
        assert "+5,123.00" in shown
        assert "NTC" not in shown
    assert "no record of your holding HBL" in await program.say("/performance HBL")


@EVERYWHERE
async def test_thirty_holdings_are_one_message_in_each_language(bot, program, chat, nepse, clock):
    symbols = [f"HYDRO{letter}{n}" for letter in "ABC" for n in range(10)]
    for number, symbol in enumerate(symbols, 2000):
        nepse.companies[symbol] = Company(number, symbol, f"{symbol} Limited", 1234.5, 1111.1)
    clock.set("2026-08-21 18:00")
    await bot.restart()
    bought = [Entry(s, "buy", date(2026, 8, 3), Decimal(1250), Decimal(987)) for s in symbols]
    async with program.assistant() as assistant, assistant.services.database.write() as tx:
        await ledger.add(tx, chat.user(ASHA), bought, program.clock())

    for language in ("en", "ne", "ne-Latn"):
        await bot.command(f"language {language}")
        [card] = await bot.command("portfolio")
        assert all(f"{symbol}: 1,250 = " in card.text for symbol in symbols)


async def test_the_model_may_give_one_holdings_return_under_its_name(program, model):
    await program.say("/received ipo 10 NABIL 100 2026-08-03")
    answer = "NABIL's total return is 512.3%, and NABIL is worth Rs 6,123 to you now."
    model.will(calls("get_performance", symbol="NABIL"), says(answer))

    assert answer in await program.say("Explain how well that Nabil allotment has worked out")
