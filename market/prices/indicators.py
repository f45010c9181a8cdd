"""Sums over a series of adjusted closes, oldest first. Each is None if the series is too short."""

from collections.abc import Sequence
from decimal import Decimal
from itertools import accumulate, pairwise

from market.values import two_places


def moving_average(closes: Sequence[Decimal], days: int) -> Decimal | None:
    return two_places(sum(closes[-days:], Decimal(0)) / days) if len(closes) >= days else None


def relative_strength(closes: Sequence[Decimal], days: int = 14) -> Decimal | None:
    """Wilder's RSI. A price that never moved has none."""
    moves = [after - before for before, after in pairwise(closes)]
    if len(moves) < days:
        return None
    none = Decimal(0)
    gain = sum((max(move, none) for move in moves[:days]), none) / days
    loss = sum((max(-move, none) for move in moves[:days]), none) / days
    for move in moves[days:]:
        gain = (gain * (days - 1) + max(move, none)) / days
        loss = (loss * (days - 1) + max(-move, none)) / days
    return two_places(100 * gain / (gain + loss)) if gain + loss else None


def max_drawdown(closes: Sequence[Decimal]) -> Decimal:
    """The deepest fall from an earlier peak, in percent."""
    peaks = accumulate(closes, max)
    return two_places(
        max(100 * (1 - close / peak) for close, peak in zip(closes, peaks, strict=True))
    )
