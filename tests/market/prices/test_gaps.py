"""Missing days must not be taken for book closes."""

from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal

import pytest

from market.companies.announcements import Dividend
from market.prices import restatements
from market.values import Bar
from tests.fakes.open_data import dividend
from tests.market.prices.test_restatements import CALENDAR, MONDAY

WARNING = "no prices between"
FALL_ACROSS_A_GAP = {"2026-08-14": (500, 0), "2026-08-17": (500, 0), "2026-08-20": (455.4, -1)}


def declared(day, bonus=0, cash=0, year="2082/2083"):
    closed = MONDAY + timedelta(day)
    return Dividend("X", year, Decimal(bonus), Decimal(cash), None, closed, None)


def review(day, previous_close, *dividends, instrument="equity", close=100):
    """Of a close on Monday, and the next stored day. Gives the factors, and whether to warn."""
    bars = [
        Bar(MONDAY, Decimal(close)),
        Bar(MONDAY + timedelta(day), *[Decimal(previous_close)] * 2),
    ]
    found, gaps = restatements.review(bars, dividends, instrument, CALENDAR)
    return [round(float(factor), 4) for _, factor in found], bool(gaps)


@pytest.mark.parametrize(
    ("day", "previous"), [(2, 98), (2, 85), (3, 92), (3, 73), (9, 50), (40, 9)]
)
def test_a_fall_that_trading_could_explain_is_only_warned_of(day, previous):
    assert review(day, previous) == ([], True)


def test_a_fall_beyond_the_missing_days_limits_is_restated_and_still_warned_of():
    assert review(2, 60) == ([0.6], True)


def test_across_a_gap_a_bonus_has_its_recorded_factor_and_not_the_days_trading():
    assert review(3, 84, declared(2, bonus=25)) == ([0.8], False)
    assert review(3, 74, declared(2, bonus=25)) == ([0.8], True)


def test_across_a_gap_only_large_cash_restates():
    assert review(3, "8.6", declared(2, cash=15), instrument="mutual_fund", close=10) == (
        [0.85],
        False,
    )
    assert review(3, 92, declared(2, cash=5)) == ([], True)
    assert review(3, 100, declared(2, cash=25)) == ([], False)


def test_two_bonuses_on_one_day_add_up_unless_they_are_one_filed_twice():
    first = declared(1, bonus=15)

    assert review(1, 100, first, declared(1, bonus=10, year="2081/2082")) == ([0.8], False)
    assert review(1, 100, first, replace(first, fiscal_year="2081/2082")) == ([0.8696], False)


async def history(program, symbol="NABIL", start="2026-08-14", **more):
    return await program.call(
        "get_price_history", symbol=symbol, start=start, end="2026-08-20", **more
    )


async def test_missing_days_leave_the_return_as_printed(program, open_data):
    open_data.publish_prices("NABIL", FALL_ACROSS_A_GAP)

    answer = await history(program)

    assert (answer["return_percent"], answer["restated_on"]) == (-8.92, [])


async def test_the_day_after_a_gap_has_its_own_change(program, open_data):
    open_data.publish_prices("NABIL", FALL_ACROSS_A_GAP)

    assert (await history(program, start="2026-08-20"))["return_percent"] == -1


async def test_a_recorded_bonus_is_evidence(program, open_data):
    open_data.publish_prices("NABIL", FALL_ACROSS_A_GAP)
    open_data.publish("dividend/history.json", [dividend("NABIL", "2026-08-18", bonus="10")])
    await program.say("/dividends")

    answer = await history(program)

    assert (answer["return_percent"], answer["warnings"]) == (0.19, [])


async def test_days_on_which_no_other_price_moved_were_holidays(program, open_data):
    open_data.publish_prices("NABIL", FALL_ACROSS_A_GAP)
    for symbol in ("HBL", "NTC", "NBL"):
        open_data.publish_prices(symbol, {"2026-08-17": (200, 0), "2026-08-20": (202, 1)})
        await history(program, symbol)

    answer = await history(program)

    assert (answer["return_percent"], answer["restated_on"]) == (-1, ["2026-08-20"])


@pytest.mark.parametrize(
    "asked", ["/history NABIL 1m", "/chart NABIL 1m", "/history HBL vs NABIL 1m"]
)
async def test_every_reply_with_such_a_return_warns(program, open_data, asked):
    open_data.publish_prices("NABIL", FALL_ACROSS_A_GAP)
    open_data.publish_prices("HBL", {"2026-08-14": (204, 0)})

    assert WARNING in await program.say(asked)


@pytest.mark.usefixtures("real_market")
async def test_real_prices_without_tuesdays_and_wednesdays_keep_their_return(program):
    whole = await program.call("get_price_history", symbol="SAPDBL")
    year = (date(2025, 8, 22) + timedelta(n) for n in range(364))
    removed = ", ".join(f"'{day}'" for day in year if day.weekday() in (1, 2))
    program.sql(f"DELETE FROM prices WHERE day IN ({removed})")

    holed = await program.call("get_price_history", symbol="SAPDBL")

    assert whole["return_percent"] == holed["return_percent"] == -17.78
    assert whole["warnings"] == []
    assert any(WARNING in warning for warning in holed["warnings"])
