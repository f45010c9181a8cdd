"""The indicators that a price chart can show, and their latest values."""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import Decimal
from typing import Annotated

from pydantic import BaseModel, Field

from market import facts
from market.prices import indicator_lines, series
from market.prices.indicator_lines import Values
from market.prices.series import Series
from market.values import two_places
from messaging.charts.shapes import Curve, Indicators
from messaging.words import Words
from tools.context import Public
from tools.results import PublicRefusal

MOST_AVERAGES = 3
LONGEST_AVERAGE = 200
_WARM_UP_PER_DAY = timedelta(days=8)
"""For each day of an average. By then an exponential one no longer depends on where it began."""
_SHORTEST_WARM_UP = 50

IndicatorNames = Annotated[
    list[Annotated[str, Field(pattern=r"^(?:[se]ma[0-9]{1,4}|bollinger|rsi|macd)$")]],
    Field(max_length=12, description="Such as sma50, ema20, bollinger, rsi, macd; for one symbol"),
]


class IndicatorValue(BaseModel):
    """One line of an indicator on the period's last day. None if there are too few prices."""

    line: str
    value: Annotated[Decimal | None, facts.Measure("indicator", None)]


@dataclass(frozen=True)
class DailyIndicators:
    """The lines that were asked for, by their labels, with a value for each of `days`."""

    days: Sequence[date] = ()
    averages: dict[str, Values] = field(default_factory=dict)
    bands: dict[str, Values] = field(default_factory=dict)
    rsi: dict[str, Values] = field(default_factory=dict)
    macd: dict[str, Values] = field(default_factory=dict)

    def latest(self) -> Iterator[IndicatorValue]:
        for label, values in (self.averages | self.bands | self.rsi | self.macd).items():
            last = values[-1]
            value = None if last is None else two_places(Decimal(last)) + 0  # never -0.00
            yield IndicatorValue(line=label, value=value)

    @property
    def macd_histogram(self) -> Decimal | None:
        """The latest MACD less its signal line."""
        line, signal = [values[-1] for values in self.macd.values()] or (None, None)
        return None if line is None or signal is None else two_places(Decimal(line - signal)) + 0

    def on(self, days: Sequence[date]) -> Indicators:
        """The lines at the close of each candle."""
        places = {day: place for place, day in enumerate(self.days)}

        def curves(lines: dict[str, Values]) -> tuple[Curve, ...]:
            return tuple(
                Curve(label, tuple(values[places[day]] for day in days))
                for label, values in lines.items()
            )

        return Indicators(*map(curves, (self.averages, self.bands, self.rsi, self.macd)))


async def work_out(context: Public, shown: Series, names: Sequence[str]) -> DailyIndicators:
    lengths = {name: int(name[3:]) for name in names if name[3:].isdigit()}
    if len(lengths) > MOST_AVERAGES or not all(2 <= n <= LONGEST_AVERAGE for n in lengths.values()):
        raise PublicRefusal("bad_averages", most=MOST_AVERAGES, longest=LONGEST_AVERAGE)
    board, first, last = context.exchange.last_known, shown.days[0].bar, shown.days[-1].bar
    warm_up = _WARM_UP_PER_DAY * max([_SHORTEST_WARM_UP, *lengths.values()])
    if lengths:
        shown = await series.load(context.database, board, shown.of, first.day, last, warm_up)
    return await asyncio.to_thread(_lines, context.words, shown, names, lengths)


def _lines(
    words: Words, history: Series, names: Sequence[str], lengths: dict[str, int]
) -> DailyIndicators:
    days = [*history.earlier, *history.days]
    closes, lines = [float(day.close) for day in days], DailyIndicators([d.bar.day for d in days])
    averages = {"sma": indicator_lines.simple_average, "ema": indicator_lines.exponential_average}
    for name, length in lengths.items():
        lines.averages[f"{name[:3].upper()} {length}"] = averages[name[:3]](closes, length)
    if "bollinger" in names:
        bands = indicator_lines.bollinger_bands(closes)._asdict()
        lines.bands.update({words(f"indicators.{side}"): band for side, band in bands.items()})
    if "rsi" in names:
        lines.rsi["RSI 14"] = indicator_lines.rsi(closes)
    if "macd" in names:
        line, signal = indicator_lines.macd(closes)
        lines.macd.update({"MACD": line, words("indicators.signal"): signal})
    return lines
