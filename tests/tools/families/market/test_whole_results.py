"""On the real data, the widest results reach the model whole, and say when dividends are old."""

import pytest

from tools.results import dumps

pytestmark = pytest.mark.usefixtures("real_market")

OLD = "The dividend data is old"


async def test_the_widest_screen_reaches_the_model_with_all_ten_rows(program):
    figures = ["rsi", "volume_ratio", "yield_percent", "return_1y_percent"]
    figures += [f"from_average_{days}_percent" for days in (20, 50, 200)]
    widest = {"where": [{"figure": figure, "min": -1000} for figure in figures]}
    limit = program.settings.limits.result_characters

    async with program.terminal("me") as session:
        outcome, _ = await session.call("screen_stocks", widest)

    assert len(outcome.payload["matches"]) == 10
    assert limit < len(dumps(outcome.payload)) < 1.75 * limit
    assert outcome.payload_within(limit) == outcome.payload


async def test_only_a_screen_by_dividends_warns_that_they_are_old(program):
    by_yield = await program.call("screen_stocks", sort_by="yield_percent")
    by_price = await program.call("screen_stocks", sort_by="price")

    assert OLD in by_yield["warnings"][0]
    assert by_price["warnings"] == []


async def test_declared_dividends_are_known_only_for_years_that_the_data_covers(program):
    await program.call(
        "record_trade",
        side="buy",
        symbol="NABIL",
        quantity=10,
        price=500,
        date="2024-01-02",
        yes=True,
    )

    covered = await program.call("get_tax_report", fiscal_year=2081)
    later = await program.call("get_tax_report", fiscal_year=2083)

    assert covered["dividend_details"]["declared_are_known"] is True
    assert later["dividend_details"]["declared_are_known"] is False
    assert later["dividend_details"]["declared_known_until"] == "2026-04-02"
    assert OLD in await program.say("/report 2083")
