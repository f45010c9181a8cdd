"""What an alert waits for.

A quote gives a reading on each of a few gauges, and an armed alert trips when one gauge reaches
its level. Every condition is put in that one form, so that an index finds just those that trip.
"""

from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from typing import Literal, TypeAlias

from market.prices.baselines import Baseline
from market.rules import Rules
from market.values import Instrument, Quote, two_places

Condition: TypeAlias = Literal[
    "above", "below", "move", "limit", "year_high", "year_low", "disclosure",
    "fall", "rise", "trailing", "volume", "rsi_above", "rsi_below",
]  # fmt: skip
Kind: TypeAlias = Literal["watch", Condition]
Readings: TypeAlias = dict[Condition, Decimal]

LEVELS = ("above", "below")
MOVES = ("move", "fall", "rise")
RSI_LEVELS = ("rsi_above", "rsi_below")
FROM_HISTORY = ("volume", *RSI_LEVELS)
WITH_A_VALUE = (*LEVELS, *MOVES, "trailing", *FROM_HISTORY)
HOLDINGS = "*"
"""The symbol of an alert on any of a user's holdings."""
_RSI_RETREAT = 2
_RETREAT = Decimal("0.01")
"""How far a price must go back from a level before crossing it is news again."""
_ANY_READING = Decimal(-(10**9))


@dataclass(frozen=True)
class Alert:
    """One user's condition on a symbol, and the level at which it trips."""

    symbol: str
    kind: Kind
    value: Decimal | None
    """A price, an index level, a percent, an RSI, or a multiple of the usual volume."""
    priced_on: date
    """Prices were as on this day when the value was chosen. A later book close changes them."""
    from_day: date
    gauge: Condition | None = None
    """None once it has fired. The opposite of its kind while it waits for the price to retreat."""
    level: Decimal | None = None
    id: int = 0
    user_id: str = ""
    peak: Decimal | None = None
    """A trailing stop's highest price since it was set, in the prices of `priced_on`."""
    parent_id: int | None = None
    """The alert on all holdings that this one carries out for one of them."""

    @property
    def stop(self) -> Decimal | None:
        """The price at which a trailing stop now fires."""
        return two_places(self.peak * (1 - self.value / 100)) if self.peak and self.value else None

    @property
    def state(self) -> Literal["armed", "waiting", "fired"]:
        if self.gauge is None:
            return "fired"
        return "armed" if self.gauge == self.kind else "waiting"

    def is_reached(self, readings: Readings) -> bool:
        reading = readings.get(self.gauge) if self.gauge else None
        return reading is not None and self.level is not None and reading >= self.level

    def armed(self) -> "Alert":
        if self.kind == "watch":
            return self
        if self.stop is not None:
            return replace(self, gauge=self.kind, level=-self.stop)
        level = _ANY_READING if self.value is None else self.value
        falls = self.kind in ("below", "rsi_below")
        return replace(self, gauge=self.kind, level=-level if falls else level)

    def trailing_from(self, peak: Decimal, day: date) -> "Alert":
        return replace(self, peak=peak, priced_on=day).armed()

    def fired(self) -> "Alert":
        return replace(self, gauge=None, level=None)

    def restated(self, value: Decimal, day: date) -> "Alert":
        """The alert moved to a restated price. One that was held off stays held off."""
        moved = replace(self, value=value, priced_on=day)
        return moved.held_off(day) if self.state == "waiting" else moved.armed()

    def held_off(self, next_session: date) -> "Alert":
        """The alert set to wait, since its condition already holds and it would fire at once."""
        if self.kind == "above" and self.value:
            return replace(self, gauge="below", level=-self.value * (1 - _RETREAT))
        if self.kind == "below" and self.value:
            return replace(self, gauge="above", level=self.value * (1 + _RETREAT))
        if self.kind == "rsi_above" and self.value:
            return replace(self, gauge="rsi_below", level=_RSI_RETREAT - self.value)
        if self.kind == "rsi_below" and self.value:
            return replace(self, gauge="rsi_above", level=self.value + _RSI_RETREAT)
        return replace(self.armed(), from_day=next_session)


def readings_of(
    quote: Quote, instrument: Instrument | None, rules: Rules, baseline: Baseline | None = None
) -> Readings:
    """A quote's value on each gauge. Gauges that watch for a fall are negated."""
    bar = quote.bar
    readings: Readings = {"above": bar.close, "below": -bar.close, "trailing": -bar.close}
    if bar.change_percent is not None:
        readings["move"] = abs(bar.change_percent)
        readings["fall" if bar.change_percent < 0 else "rise"] = readings["move"]
    if baseline and (rsi := baseline.rsi(bar)) is not None:
        readings["rsi_above"], readings["rsi_below"] = rsi, -rsi
    if baseline and (ratio := baseline.volume_ratio(bar)) is not None:
        readings["volume"] = ratio
    if bar.previous_close:
        lower, upper = rules.price_limits(bar.previous_close, instrument, bar.day)
        if not lower < bar.close < upper:
            readings["limit"] = bar.close
    if quote.year_high and (high := bar.high or bar.close) >= quote.year_high:
        readings["year_high"] = high
    if quote.year_low and (low := bar.low or bar.close) <= quote.year_low:
        readings["year_low"] = -low
    return readings
