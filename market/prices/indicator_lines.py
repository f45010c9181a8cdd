"""Indicators for every day of a series of adjusted closes, oldest first, as TA-Lib defines them.

Each line is as long as the series, and is None until there are enough closes.
"""

from collections.abc import Sequence
from itertools import pairwise
from math import fsum, sqrt
from typing import NamedTuple, TypeAlias

Values: TypeAlias = list[float | None]

RSI_DAYS = 14
_BAND_DAYS, _BAND_DEVIATIONS = 20, 2
_FAST, _SLOW, _SIGNAL = 12, 26, 9


class Bands(NamedTuple):
    """Bollinger bands: the 20-day average, and two standard deviations on each side of it."""

    lower: Values
    middle: Values
    upper: Values


class Macd(NamedTuple):
    """The 12-day exponential average less the 26-day one, and the 9-day average of that."""

    line: Values
    signal: Values


class Strength(NamedTuple):
    """Wilder's smoothed daily gain and loss, from which the RSI follows."""

    gain: float
    loss: float

    def after(self, move: float) -> "Strength":
        gain, loss = max(move, 0), max(-move, 0)
        return Strength(
            self.gain + (gain - self.gain) / RSI_DAYS, self.loss + (loss - self.loss) / RSI_DAYS
        )

    @property
    def rsi(self) -> float | None:
        """A price that never moved has none, where TA-Lib says 0."""
        return 100 * self.gain / (self.gain + self.loss) if self.gain + self.loss else None


def simple_average(closes: Sequence[float], days: int) -> Values:
    return _padded([fsum(window) / days for window in _windows(closes, days)], closes)


def exponential_average(closes: Sequence[float], days: int) -> Values:
    return _padded(_smoothed(closes, days, 2 / (days + 1)), closes)


def bollinger_bands(closes: Sequence[float]) -> Bands:
    lower, middle, upper = [], [], []
    for window in _windows(closes, _BAND_DAYS):
        mean = fsum(window) / _BAND_DAYS
        reach = _BAND_DEVIATIONS * sqrt(fsum((close - mean) ** 2 for close in window) / _BAND_DAYS)
        lower.append(mean - reach)
        middle.append(mean)
        upper.append(mean + reach)
    return Bands(_padded(lower, closes), _padded(middle, closes), _padded(upper, closes))


def strengths(closes: Sequence[float]) -> list[Strength]:
    """One for each close from the fifteenth."""
    moves = [after - before for before, after in pairwise(closes)]
    gains = _smoothed([max(move, 0) for move in moves], RSI_DAYS, 1 / RSI_DAYS)
    losses = _smoothed([max(-move, 0) for move in moves], RSI_DAYS, 1 / RSI_DAYS)
    return list(map(Strength, gains, losses))


def rsi(closes: Sequence[float]) -> Values:
    return _padded([strength.rsi for strength in strengths(closes)], closes)


def macd(closes: Sequence[float]) -> Macd:
    # Both averages begin on the same day, and the line only once it has a signal.
    fast = _smoothed(closes[_SLOW - _FAST :], _FAST, 2 / (_FAST + 1))
    slow = _smoothed(closes, _SLOW, 2 / (_SLOW + 1))
    line = [one - other for one, other in zip(fast, slow, strict=True)]
    signal = _smoothed(line, _SIGNAL, 2 / (_SIGNAL + 1))
    return Macd(_padded(line[_SIGNAL - 1 :], closes), _padded(signal, closes))


def _windows(closes: Sequence[float], days: int) -> list[Sequence[float]]:
    return [closes[end - days : end] for end in range(days, len(closes) + 1)]


def _smoothed(values: Sequence[float], days: int, weight: float) -> list[float]:
    """Begins with the plain average of the first `days`."""
    if len(values) < days:
        return []
    smoothed = [fsum(values[:days]) / days]
    for value in values[days:]:
        smoothed.append(smoothed[-1] + weight * (value - smoothed[-1]))
    return smoothed


def _padded(values: Sequence[float | None], closes: Sequence[float]) -> Values:
    return [*[None] * (len(closes) - len(values)), *values]
