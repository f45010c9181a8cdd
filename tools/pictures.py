"""The charts that go with a result. The user sees one, and the model only its caption."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from pydantic import BaseModel, Field

from market.board import Board, Stamp
from market.prices.restatements import Adjusted
from market.prices.series import Series
from market.values import Bar
from messaging import charts
from messaging.charts.shapes import Candle, Candles, Chart, Comparison, Frame, HeatMap, Line, Share
from messaging.replies import Card, File
from messaging.words import Words
from tools.chart_indicators import DailyIndicators
from tools.dated import footer
from tools.periods import name_of

_MOST_CANDLES = 140


class Picture(BaseModel):
    """A chart in a result. The user gets the image, and the model is only told of it."""

    shown_to_the_user: str
    png: bytes = Field(exclude=True)

    def card(self, words: Words, stamp: Stamp, warnings: Sequence[str] = ()) -> Card:
        return Card(
            lines=(self.shown_to_the_user, *warnings),
            footer=footer(words, [stamp]),
            file=File(name="chart.png", content=self.png),
        )


async def of_series(
    words: Words, loaded: Sequence[Series], stamp: Stamp, indicators: DailyIndicators | None = None
) -> Picture:
    """Several series are compared as lines. One is drawn as candles, with any indicators."""
    if len(loaded) > 1:
        return await _drawn(_comparison(words, loaded, *footer(words, [stamp])))
    chart = _candles(words, loaded, *footer(words, [stamp]))
    if indicators:
        shown = indicators.on([candle.day for candle in chart.candles])
        chart = replace(chart, indicators=shown, band_label=words("indicators.bands"))
    return await _drawn(chart)


async def of_sectors(words: Words, board: Board, index: Bar, stamp: Stamp) -> Picture:
    tiles = tuple(
        Share(
            words(f"sectors.{name}"),
            None if change is None else float(change),
            words.percent(change),
        )
        for name, change in board.sector_changes().items()
    )
    value, change = words.show(index.close), words.percent(index.change_percent)
    on_day = words("chart.on_day", change=change, day=str(index.day))
    subtitle = f"{words('indices.nepse')} {value} ({on_day})"
    frame = Frame(words("chart.sectors"), subtitle, *footer(words, [stamp]))
    return await _drawn(HeatMap(frame, tiles))


async def _drawn(chart: Chart) -> Picture:
    caption = f"{chart.frame.title} · {chart.frame.subtitle}"
    return Picture(shown_to_the_user=caption, png=await charts.draw(chart))


def _candles(words: Words, loaded: Sequence[Series], footer: str) -> Candles:
    [series] = loaded
    groupings = {
        "daily": lambda day: day.bar.day,
        "weekly": lambda day: day.bar.day.toordinal() // 7,  # weeks that begin on Sunday
        "monthly": lambda day: (day.bar.day.year, day.bar.day.month),
    }
    for name, key in groupings.items():
        candles = tuple(_candle(list(days)) for _, days in groupby(series.days, key))
        subtitle = words(f"chart.{name}", change=_change_and_period(words, series))
        if len(candles) <= _MOST_CANDLES:
            break
    title = f"{name_of(series.of, words)}  {words.show(series.days[-1].bar.close)}"
    marks = tuple(series.book_closes)
    labels = words("chart.book_close"), words("chart.volume")
    return Candles(Frame(title, subtitle, footer), candles, marks, *labels)


def _change_and_period(words: Words, series: Series) -> str:
    change, first, last = words.percent(series.return_percent), series.days[0], series.days[-1]
    if first is last:
        return words("chart.on_day", change=change, day=str(last.bar.day))
    return words("chart.over", change=change, first=str(first.bar.day), last=str(last.bar.day))


def _candle(days: list[Adjusted]) -> Candle:
    first, last = days[0], days[-1]
    return Candle(
        day=last.bar.day,
        open=float((first.bar.open or first.bar.previous_close or first.bar.close) * first.factor),
        high=float(max((day.bar.high or day.bar.close) * day.factor for day in days)),
        low=float(min((day.bar.low or day.bar.close) * day.factor for day in days)),
        close=float(last.close),
        volume=sum(day.bar.volume or 0 for day in days),
    )


def _comparison(words: Words, loaded: Sequence[Series], footer: str) -> Comparison:
    first = loaded[0].days[0].bar.day

    def label(series: Series) -> str:
        name, begins = name_of(series.of, words), series.days[0].bar.day
        if begins > first:
            return f"{name} {_change_and_period(words, series)}"
        return f"{name} {words.percent(series.return_percent)}"

    lines = tuple(
        Line(
            label(series),
            tuple(
                (d.bar.day, float(d.close / series.days[0].close - 1) * 100) for d in series.days
            ),
        )
        for series in loaded
    )
    since = words("history.since", day=first)
    marks = tuple(
        next(point for point in line.points if point[0] >= day)
        for series, line in zip(loaded, lines, strict=True)
        for day in series.book_closes
    )
    frame = Frame(words("chart.comparison"), since, footer)
    return Comparison(frame, lines, marks, words("chart.book_close"))
