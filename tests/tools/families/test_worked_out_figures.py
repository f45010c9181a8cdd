"""Results hold the figures that people ask for next. NABIL closed at 612.30, up from 600."""

import pytest

from tests.fakes.open_data import dividend


@pytest.fixture
def declared(open_data):
    rows = [dividend("NABIL", "2026-08-31", "6", "14"), dividend("NBF2", "2026-08-31", cash="10")]
    open_data.publish("dividend/history.json", rows)


@pytest.mark.parametrize("tool", ["get_stock_price", "get_company_profile"])
async def test_a_price_comes_with_its_distance_from_the_52_week_range(program, tool):
    result = await program.call(tool, symbol="NABIL")

    assert (result["below_52_week_high"], result["below_52_week_high_percent"]) == (122.5, 16.67)
    assert result["above_52_week_low"] == pytest.approx(612.3 - result["low_52_weeks"])


@pytest.mark.usefixtures("declared")
async def test_a_dividend_has_its_total_and_its_rupees_at_the_securitys_own_par(program):
    listed = await program.call("get_announcements", kind="dividends")
    profile = await program.call("get_company_profile", symbol="NABIL")

    rows = {r["symbol"]: (r["total_percent"], r["cash_per_unit"]) for r in listed["announcements"]}
    assert (rows, listed["count"]) == ({"NABIL": (20, 14), "NBF2": (10, 1)}, 2)
    assert (profile["dividend_yield_percent"], profile["daily_limit_percent"]) == (2.29, 15)


@pytest.mark.usefixtures("declared")
async def test_with_no_percentage_a_payout_uses_the_latest_dividend(program):
    payout = await program.call("calculate_dividend", quantity=100, symbol="NABIL")
    unknown = await program.call("calculate_dividend", quantity=100, symbol="NTC")

    assert (payout["cash_after_tax"], payout["units_after"]) == (1300, 106)
    assert unknown["error"] == "no_dividend_known"


async def test_the_summary_counts_its_sectors(program):
    summary = await program.call("get_market_summary")

    moves = summary["sector_change_percent"].values()
    assert summary["sectors_up"] == sum(move > 0 for move in moves)
    assert (summary["sectors_known"], summary["daily_limit_percent"]) == (13, 15)


async def test_the_summary_counts_shares_at_the_daily_limit(program, nepse):
    nepse.trade("NABIL", price=690)

    summary = await program.call("get_market_summary")

    assert (summary["shares_at_upper_limit"], summary["shares_at_lower_limit"]) == (1, 0)


async def test_a_screeners_rows_have_names(program):
    matches = (await program.call("screen_stocks"))["matches"]

    assert {match["symbol"]: match["name"] for match in matches}["NBL"] == "Nepal Bank Limited"


async def test_a_period_has_its_change_in_rupees(program, nepse):
    nepse.past["NABIL"] = {"2026-08-19": (500, 500), "2026-08-20": (600, 500)}

    history = await program.call(
        "get_price_history", symbol="NABIL", start="2026-08-19", invested=10_000
    )

    assert (history["change"], history["invested_now_worth"]) == (112.3, 12_246)
    assert history["lowest_close_date"] == "2026-08-19"


async def test_a_sambat_month_is_measured_from_the_close_before_it(program, nepse):
    nepse.past["NABIL"] = {"2026-07-16": (500, 500), "2026-08-14": (550, 500)}

    history = await program.call("get_price_history", symbol="NABIL", bikram_sambat_month="2083-04")
    refusal = await program.call("get_price_history", symbol="NABIL", bikram_sambat_month="2083-13")

    assert (history["change"], refusal["error"]) == (50, "bad_date")


async def test_a_holding_has_its_gain_in_percent(program):
    await program.say("/received ipo 10 NABIL 500 2026-01-05")
    await program.say("/received ipo 10 HBL 300 2026-01-05")

    portfolio = await program.call("get_portfolio")

    gains = {h["symbol"]: h["unrealised_gain_percent"] for h in portfolio["holdings"]}
    assert gains == {"NABIL": 22.46, "HBL": -33}
    assert (portfolio["unrealised_gain_percent"], portfolio["todays_gain_percent"]) == (1.66, 1.16)
    assert (portfolio["holdings_in_gain"], portfolio["holdings_in_loss"]) == (1, 1)


async def test_a_bare_amount_has_the_fees_of_a_trade_of_that_worth(program):
    bare = await program.call("calculate_trade", side="buy", amount=50_000)
    full = await program.call("calculate_trade", side="buy", quantity=100, price=500)
    both = await program.call("calculate_trade", side="buy", amount=50_000, quantity=100)

    assert bare["total_fees"] == full["total_fees"] == 212.5
    assert (bare["quantity"], bare["price"], both["error"]) == (None, None, "bad_arguments")


async def test_a_sale_at_the_latest_price_says_what_waiting_would_save(program):
    sale = await program.call(
        "calculate_trade", side="sell", symbol="NABIL", quantity=100, average_cost=500, held_days=9
    )

    assert (sale["price"], sale["latest_price_date"]) == (612.3, "2026-08-21")
    assert sale["tax_saved_if_long_term"] == pytest.approx(sale["taxable_gain"] * 0.025, abs=0.01)


async def test_an_alert_can_be_set_in_percent_from_the_price(program):
    await program.call(
        "change_watchlist", yes=True, action="add", symbol="NTC", percent_from_price=-5
    )

    assert "836" in await program.say("/watchlist")


async def test_a_practice_order_can_be_sized_by_a_budget_at_the_latest_price(program):
    await program.call("place_paper_order", yes=True, side="buy", symbol="NTC", budget=17_600)

    [order] = (await program.call("find_orders"))["orders"]

    assert (order["quantity"], order["limit_price"]) == (19, 880)


async def test_missing_data_is_not_reported_as_nothing_announced(program, open_data):
    open_data.publish("dividend/history.json", [])

    refusal = await program.call("get_announcements", kind="dividends")

    assert refusal["error"] == "no_announcement_data"
    assert "cannot say whether there are any" in refusal["message"]
