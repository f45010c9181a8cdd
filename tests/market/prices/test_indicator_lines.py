"""The indicators against TA-Lib, on every day of a series."""

import random
from itertools import accumulate

import numpy as np
import pytest
import talib

from market.prices import indicator_lines as lines


def walk(days):
    chance = random.Random(days)
    steps = (chance.choice([1, chance.uniform(0.9, 1.1)]) for _ in range(days - 2))
    return [500.0, *accumulate(steps, lambda price, step: price * step, initial=510.0)]


@pytest.mark.parametrize("days", [2, 14, 15, 19, 20, 26, 33, 34, 35, 200, 1500])
def test_every_indicator_equals_ta_libs_and_begins_on_the_same_day(days):
    closes = walk(days)
    given = np.array(closes)
    pairs = [
        *((lines.simple_average(closes, n), talib.SMA(given, n)) for n in (2, 20, 200)),
        *((lines.exponential_average(closes, n), talib.EMA(given, n)) for n in (2, 20, 200)),
        (lines.rsi(closes), talib.RSI(given, 14)),
        *zip(lines.bollinger_bands(closes), talib.BBANDS(given, 20, 2, 2)[::-1], strict=True),
        *zip(lines.macd(closes), talib.MACD(given, 12, 26, 9)[:2], strict=True),
    ]

    for ours, theirs in pairs:
        np.testing.assert_allclose(np.array(ours, dtype=float), theirs, atol=1e-6)


def test_a_price_that_never_moved_has_no_rsi():
    assert lines.rsi([100.0] * 20) == [None] * 20
