"""Adjusted prices, and the indicators built on them."""

from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path

import numpy as np
import pytest
import talib
from hypothesis import given
from hypothesis import strategies as st

from market.calendar import Calendar
from market.companies.announcements import Dividend
from market.prices import indicators, restatements
from market.rules import load_rules
from market.values import Bar
from tests.shared import shared_json

CALENDAR = Calendar(load_rules(Path("nowhere")), {})
MONDAY = date(2026, 8, 3)


def factors(steps, instrument="equity", bonus_on=None):
    """Each step is a day's offset, its close, and the previous close that the data gives."""
    bars = [
        Bar(MONDAY + timedelta(n), Decimal(close), Decimal(before)) for n, close, before in steps
    ]
    book_close = None if bonus_on is None else MONDAY + timedelta(bonus_on)
    dividends = [Dividend("X", "2082/2083", Decimal(25), None, None, book_close, None)]
    found = restatements.find(bars, dividends, instrument, CALENDAR)
    return {(day - MONDAY).days: float(factor) for day, factor in found}


def test_a_restated_previous_close_gives_the_factor():
    assert factors([(0, 100, 100), (1, 62, 60)]) == {1: 0.6}
    assert factors([(0, 100, 100), (1, 98, 98)]) == {1: 0.98}


def test_a_missing_day_or_a_wrong_close_is_not_a_restatement():
    assert factors([(0, 100, 100), (2, 95, 96)]) == {}
    assert factors([(0, 100, 100), (1, 104, 105)]) == {}
    assert factors([(0, 100, 100), (1, 100, 96), (2, 104, "104.17")]) == {}
    assert factors([(0, 100, 100), (60, 70, 71)]) == {}
    assert factors([(0, 100, 100), (1, 90, 90)], "debenture") == {}


def test_a_bonus_that_the_data_hides_comes_from_the_dividend_record():
    assert factors([(0, 100, 100), (1, 81, 100)], bonus_on=1) == {1: 0.8}


def test_a_bonus_is_not_counted_twice_when_its_recorded_date_is_off():
    assert factors([(0, 100, 100), (1, 81, 80), (2, 82, 81)], bonus_on=2) == {1: 0.8}


@given(
    st.lists(st.integers(1000, 90_000), min_size=50, max_size=260).filter(lambda c: len(set(c)) > 1)
)
def test_the_indicators_agree_with_ta_lib(paisa):
    closes = [Decimal(amount) / 100 for amount in paisa]
    theirs = np.array(closes, dtype=float)

    assert float(indicators.relative_strength(closes)) == pytest.approx(
        talib.RSI(theirs)[-1], abs=0.006
    )
    assert float(indicators.moving_average(closes, 50)) == pytest.approx(
        talib.SMA(theirs, 50)[-1], abs=0.006
    )
    deepest = 100 * np.max(1 - theirs / np.maximum.accumulate(theirs))
    assert float(indicators.max_drawdown(closes)) == pytest.approx(deepest, abs=0.006)


def test_too_short_a_series_has_no_indicator():
    closes = [Decimal(n) for n in range(1, 15)]

    assert indicators.moving_average(closes, 20) is indicators.relative_strength(closes) is None


@pytest.mark.usefixtures("real_market")
async def test_nabil_rose_on_the_day_that_its_price_fell_by_a_fifth(program):
    for start in ("2022-01-02", "2021-12-30"):
        day = await program.call("get_price_history", symbol="NABIL", start=start, end="2022-01-02")

        assert (day["end_close"], day["return_percent"]) == (1144, 5.41)


@pytest.mark.usefixtures("real_market")
async def test_the_adjustment_matches_the_exchanges_notices(program):
    notices = [e for e in shared_json("worked-examples.json") if e["kind"] == "price_adjustment"]
    checked = 0
    async with program.terminal() as session:
        for notice in notices:
            day, given_close = date.fromisoformat(notice["date"]), float(notice["input"]["close"])
            last_before = "SELECT max(day) FROM prices WHERE symbol = ? AND close = ?"
            last_before += " AND day <= ? AND day > ?"
            symbol, week = notice["input"]["symbol"], timedelta(7)
            [(start,)] = program.sql(
                last_before, symbol, round(given_close * 1e4), str(day), str(day - week)
            )
            if start:
                asked = {"symbol": symbol, "start": start, "end": str(day + week)}
                history = (await session.call("get_price_history", asked))[0].payload
                expected = float(notice["expected"]["adjusted_price"])
                assert history["adjusted_start_close"] == pytest.approx(
                    expected, rel=1e-4, abs=0.011
                )
                checked += 1
    assert checked == len(notices)
