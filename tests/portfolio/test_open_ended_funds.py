"""Open-ended funds and debentures' interest in the ledger."""

from datetime import date
from decimal import Decimal

import pytest

from bots.terminal.session import user_id
from portfolio import ledger
from portfolio.entries import Entry

HISTORY = (
    "S.N,Scrip,Transaction Date,Credit Quantity,Debit Quantity,Balance After Transaction,"
    "History Description\n"
    "1,{symbol},2026-08-04,{units},-,{units},CA-Rearrangement 00001111 PUR 03-08-2026 CREDIT\n"
)


@pytest.fixture(autouse=True)
def _navs(open_data):
    open_data.publish_navs({"NMBSBFE": (11, "2026-08-20"), "SSIS": (12, "2026-08-22")})


async def test_units_stored_under_an_old_symbol_join_the_new_ones_and_can_be_sold(program):
    old = Entry("NMBSBF", "buy", date(2026, 3, 2), Decimal(100), Decimal(10), change=1)
    async with program.assistant() as assistant, assistant.services.database.write() as tx:
        await ledger.add(tx, user_id("me"), [old], program.clock())

    await program.say("/bought 100 NMBSBFE 10.5 2026-08-03")
    assert "You now hold 50 " in await program.say("/sold 150 nmbsbf 11")

    portfolio = await program.call("get_portfolio")
    [holding] = portfolio["holdings"]
    assert (holding["symbol"], holding["wacc"], holding["market_value"]) == ("NMBSBFE", 10.25, 550)
    assert portfolio["realised_taxable_gain"] == 112.5
    assert "NAV of Rs 11.00 on 2026-08-20" in portfolio["warnings"][0]


async def test_a_change_of_symbol_that_was_typed_as_a_merger_keeps_the_units(program):
    day, units = date(2026, 6, 1), Decimal(100)
    entries = [
        Entry("NMBSBF", "buy", date(2026, 3, 2), units, Decimal(10), change=1),
        Entry("NMBSBF", "merger_out", day, units, reference="same", change=2),
        Entry("NMBSBFE", "merger_in", day, units, reference="same", change=2),
    ]
    async with program.assistant() as assistant, assistant.services.database.write() as tx:
        await ledger.add(tx, user_id("me"), entries, program.clock())

    assert await program.holdings() == {"NMBSBFE": (100, 10)}


async def test_files_from_before_and_after_a_change_of_symbol_count_once(program, tmp_path):
    for symbol in ("NMBSBF", "NMBSBFE"):
        (path := tmp_path / f"{symbol}.csv").write_text(HISTORY.format(symbol=symbol, units=500))
        await program.send(path)

    assert (await program.call("get_portfolio"))["market_value"] == 5500


@pytest.mark.parametrize("credited", [95.23, 94])
async def test_an_instalment_is_not_added_to_the_historys_own_row(program, tmp_path, credited):
    await program.say("/sip NMBSBFE 1000 3")
    await program.say("/sip paid 10.5 2026-08-03")
    (path := tmp_path / "history.csv").write_text(HISTORY.format(symbol="NMBSBF", units=credited))

    await program.send(path)

    assert (await program.holdings())["NMBSBFE"] == (credited, 10.5)


async def test_a_typed_purchase_and_redemption_price_the_historys_rows(program, tmp_path):
    await program.say("/bought 500 NMBSBFE 10 2026-08-03")
    await program.say("/sold 200 NMBSBFE 11 2026-08-10")
    redeemed = "2,NMBSBF,2026-08-12,-,200,300,CA-Rearrangement 00001112 RED DEBIT\n"
    (path := tmp_path / "h.csv").write_text(HISTORY.format(symbol="NMBSBF", units=500) + redeemed)

    await program.send(path)

    assert await program.holdings() == {"NMBSBFE": (300, 10)}
    assert (await program.call("get_portfolio"))["realised_taxable_gain"] == 200


async def test_a_nav_of_a_closed_day_does_not_hide_the_shares_gain_of_the_day(program):
    program.clock.set("2026-08-22 18:00")
    await program.say("/received ipo 10 NABIL 100 2026-08-03")
    await program.say("/bought 100 SSIS 10 2026-08-03")

    portfolio = await program.call("get_portfolio")

    assert (portfolio["market_value"], portfolio["todays_gain"]) == (7323, 123)


async def test_no_broker_is_to_be_paid_for_them(program):
    await program.say("/bought 100 NMBSBFE 11")
    assert "NMBSBFE" not in await program.say("/deadlines")
    await program.say("/bought 10 NABIL 612")
    assert "NABIL" in await program.say("/deadlines")


async def test_interest_is_kept_apart_from_dividends_and_their_tax(program):
    await program.call(
        "record_event", yes=True, kind="holding", symbol="=PBD88", quantity=25, price=1000
    )

    assert "interest of Rs 1,250.00" in await program.say("/received byaj 1250 PBD88")
    assert "not a debenture" in await program.say("/received interest 50 NABIL")

    portfolio, report = await program.call("get_portfolio"), await program.call("get_tax_report")
    assert (portfolio["interest_before_tax"], portfolio["dividends_before_tax"]) == (1250, 0)
    assert (report["interest_before_tax"], report["total"]["dividend_tax"]) == (1250, 0)
    assert "interest of Rs 1,250.00" in await program.say("/ledger PBD88")
