"""What an alert waits for.

A quote gives a reading on each of a few gauges, and an armed alert trips when one gauge reaches
its level. Every condition is put in that one form, so that an index finds just those that trip.
"""

from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from typing import Literal, TypeAlias

from market.rules import Rules
from market.values import Instrument, Quote

Condition: TypeAlias = Literal[
    "above", "below", "move", "limit", "year_high", "year_low", "disclosure"
]
Kind: TypeAlias = Literal["watch", Condition]
Readings: TypeAlias = dict[Condition, Decimal]

LEVELS = ("above", "below")
WITH_A_VALUE = (*LEVELS, "move")
_RETREAT = Decimal("0.01")
"""How far a price must go back from a level before crossing it is news again."""
_ANY_READING = Decimal(-(10**9))


@dataclass(frozen=True)
class Alert:
    """One user's condition on a symbol, and the level at which it trips."""

    symbol: str
    kind: Kind
    value: Decimal | None
    """A price, an index level, or the percent of a move."""
    priced_on: date
    """Prices were as on this day when the value was chosen. A later book close changes them."""
    from_day: date
    gauge: Condition | None = None
    """None once it has fired. The opposite of its kind while it waits for the price to retreat."""
    level: Decimal | None = None
    id: int = 0
    user_id: str = ""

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
        level = _ANY_READING if self.value is None else self.value
        return replace(self, gauge=self.kind, level=-level if self.kind == "below" else level)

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
        return replace(self.armed(), from_day=next_session)


def readings_of(quote: Quote, instrument: Instrument | None, rules: Rules) -> Readings:
    """A quote's value on each gauge. Gauges that watch for a fall are negated."""
    bar = quote.bar
    readings: Readings = {"above": bar.close, "below": -bar.close}
    if bar.change_percent is not None:
        readings["move"] = abs(bar.change_percent)
    if bar.previous_close:
        lower, upper = rules.price_limits(bar.previous_close, instrument, bar.day)
        if not lower < bar.close < upper:
            readings["limit"] = bar.close
    if quote.year_high and (high := bar.high or bar.close) >= quote.year_high:
        readings["year_high"] = high
    if quote.year_low and (low := bar.low or bar.close) <= quote.year_low:
        readings["year_low"] = -low
    return readings
