"""Securities that have stopped trading or were never listed, and totals that need explaining."""

from datetime import date, timedelta
from decimal import Decimal

import pytest

from market.board import Board
from market.companies.untraded import no_longer_traded
from market.values import Bar, Quote, Security
from tests.fakes.open_data import dividend
from tests.harness import text_of
from tests.portfolio.books import RULES
from tests.shared import shared

LATEST = date(2020, 8, 20)


@pytest.mark.parametrize(
    ("status", "pause", "stopped"),
    [
        ("delisted", 1, True),
        (None, 180, False),
        (None, 181, True),
        ("suspended", 30, False),
        ("suspended", 400, True),
        ("active", 400, False),
        ("active", 731, True),
    ],
)
def test_a_pause_is_measured_to_the_markets_latest_day(status, pause, stopped):
    board, last = Board(RULES), LATEST - timedelta(days=pause)
    board.list_securities([Security("BUSY", "Busy"), Security("X", "X", status=status)])
    board.post(
        Quote(symbol, Bar(day, Decimal(100)), source="nepse")
        for symbol, day in (("BUSY", LATEST), ("X", last))
    )

    assert no_longer_traded(board) == ({"X": last} if stopped else {})


async def send(program, folder):
    for path in sorted(shared(folder).iterdir()):
        if path.suffix != ".json":
            await program.send(path)
    return await program.call("get_portfolio")


@pytest.mark.usefixtures("real_market")
class TestOnTheRealMarket:
    async def test_old_prices_are_no_part_of_the_market_value(self, program):
        portfolio = await send(program, "faults/dead-symbol-valued")

        ebl = await program.call("get_stock_price", symbol="EBL")
        assert portfolio["market_value"] == 10 * ebl["price"]
        assert portfolio["no_longer_traded"] == ["LBL", "RRHP"]
        assert "market value: LBL since 2023-07-13" in await program.say("/portfolio")

    async def test_an_old_price_is_never_taken_for_todays(self, program):
        for line in (
            "/price {}",
            "/company {}",
            "/paper buy 10 {} 173",
            "/cost 10 {}",
            "/watch {}",
        ):
            for symbol in ("LBL", "RRHP"):
                assert f"{symbol} is no longer" in await program.say(line.format(symbol)), line
        assert program.count("paper_orders") == 0
        assert "2,000.00" in await program.say("/cost 10 LBL 200")

    async def test_a_holding_that_is_partly_priced_gains_on_that_part(self, program):
        portfolio = await send(program, "faults/one-buy-erases-cost")

        [ebl] = portfolio["holdings"]
        assert (ebl["wacc"], ebl["invested"], ebl["units_of_unknown_cost"]) == (650, 650_000, 10)
        assert portfolio["unrealised_gain"] == pytest.approx(1000 * (ebl["price"] - 650))
        assert portfolio["value_of_unknown_cost"] == pytest.approx(10 * ebl["price"])
        assert "Wacc Report" not in await program.say("/portfolio")

    @pytest.mark.parametrize(
        ("folder", "field", "right"),
        [
            ("merger-invested", "invested", 2000),
            ("same-fill-two-files", "quantity", 20),
            ("open-ended-fund-par", "wacc", None),
        ],
    )
    async def test_files_give_the_right_figure(self, program, folder, field, right):
        [holding] = (await send(program, f"faults/{folder}"))["holdings"]

        assert holding[field] == right

    async def test_files_that_were_stored_with_no_references_are_not_doubled(self, program):
        before = await send(program, "investor-files")
        program.sql("update ledger set reference = ''")

        assert await program.call("get_portfolio") == before
        assert await send(program, "investor-files") == before

    async def test_the_totals_show_how_they_add_up(self, program):
        portfolio = await send(program, "investor-files")

        worth = portfolio["market_value"] + portfolio["pending_bonus_value"]
        assert portfolio["value_with_pending_bonus"] == pytest.approx(worth)
        assert portfolio["unrealised_gain"] == pytest.approx(worth - portfolio["invested"])
        after_tax = portfolio["realised_taxable_gain"] - portfolio["tax_on_sales"]
        assert portfolio["realised_gain"] == pytest.approx(after_tax, abs=0.01)
        report = await program.call("get_tax_report", fiscal_year=2082)
        assert f"2082/83: +{report['total']['gains']:,.2f}" in await program.say("/portfolio")
        assert "After tax and against the cash paid" in await program.say("/report 2082")


async def test_an_open_ended_fund_can_be_typed_in_parts_of_a_unit(program):
    assert "an open-ended fund" in await program.say("/bought 95.24 NIBLSF 10.5")
    assert "has 95.24 free" in await program.say("/sold 95.5 NIBLSF 11")
    assert "You now hold 90 " in await program.say("/sold 5.24 niblsf 11")
    assert "whole number" in await program.say("/bought 10.5 NABIL 500")


async def test_any_other_symbol_is_recorded_once_a_button_confirms_it(program):
    async with program.terminal("me") as session:
        asked = await session.say("/bought 10 NABLI 500")
        assert program.count("ledger") == 0
        buttons = {b.label: b.action for reply in asked.replies for b in reply.post.buttons}
        assert "NABIL" in buttons

        card = await session.tap(buttons["Record as NABLI"])
        assert "NABLI is not on NEPSE's list" in text_of(card)
        await session.approve(card)

    assert "You now hold 4 " in await program.say("/sold 6 NABLI 510")


async def test_a_sale_dated_past_the_nepali_calendar_leaves_the_portfolio_readable(program):
    await program.say("/bought 20 NABIL 500")
    assert "Recorded" in await program.say("/sold 10 NABIL 600 2049-01-04")

    assert "Realised, after tax" in await program.say("/portfolio")


async def test_the_value_that_the_gain_is_measured_from_is_shown(program, open_data):
    open_data.publish("dividend/history.json", [dividend("NABIL", "2026-08-10", bonus="10")])
    await program.say("/dividends")
    await program.say("/received ipo 100 NABIL 600 2026-01-05")

    card = await program.say("/portfolio")

    assert "Market value: Rs 61,230.00" in card
    assert "With the bonus, which the gain counts: Rs 67,353.00" in card
    assert "Unrealised gain: +7,353.00" in card
