"""Pictures of the market."""

from collections.abc import Sequence
from decimal import Decimal
from itertools import groupby
from typing import Annotated

from pydantic import Field

from market.board import Stamp
from market.indices import INDICES
from market.restatements import Adjusted
from market.series import Series
from messaging import charts
from messaging.charts.shapes import Candle, Candles, Chart, Comparison, Frame, HeatMap, Line, Share
from messaging.replies import Card, File
from messaging.words import Words
from tools.arguments import Day, known_board
from tools.context import Public
from tools.dated import Dated, footer
from tools.definition import Risk, tool
from tools.families.history import doubts
from tools.periods import Others, Period, Span, Subject, load_all, name_of, stamp_of
from tools.results import PublicRefusal

_MOST_CANDLES = 140


class Picture(Dated):
    shown_to_the_user: str
    percent_changes: dict[str, Decimal | None]
    warnings: list[str]
    png: bytes = Field(exclude=True)

    def card(self, words: Words) -> Card:
        return Card(
            lines=(self.shown_to_the_user, *self.warnings),
            footer=footer(words, self.stamps()),
            file=File(name="chart.png", content=self.png),
        )


@tool(Risk.LOW)
async def show_chart(
    context: Public,
    symbol: Annotated[
        Subject | None, Field(description="Leave it out for the sector heat map")
    ] = None,
    start: Day | None = None,
    end: Day | None = None,
    period: Period = "6m",
    compare_with: Others | None = None,
) -> Picture:
    """Sends the user a chart: adjusted candles with volume, a comparison, or the sectors' day.

    Use it when they ask for a chart, graph or heat map. Do not use it to get figures to quote; you
    cannot see the picture. It needs a symbol or index for candles, `compare_with` too for a
    comparison, and nothing for the heat map.
    """
    words, warnings = context.words, []
    chart: Chart
    if symbol is None:
        chart, changes, stamp = await _sectors(context)
    else:
        span = Span(start, end, period)
        loaded = await load_all(context, [symbol, *(compare_with or ())], span)
        stamp, warnings = stamp_of(context, loaded[0], span), doubts(context, loaded)
        changes = {name_of(series.of, words): series.return_percent for series in loaded}
        chart = (_comparison if compare_with else _candles)(words, loaded, *footer(words, [stamp]))
    return Picture(
        shown_to_the_user=f"{chart.frame.title} · {chart.frame.subtitle}",
        percent_changes=changes,
        warnings=warnings,
        png=await charts.draw(chart),
        stamp=stamp,
    )


def _candles(words: Words, loaded: Sequence[Series], footer: str) -> Candles:
    [series] = loaded
    groupings = {
        "daily": lambda day: day.bar.day,
        "weekly": lambda day: day.bar.day.toordinal() // 7,  # weeks that begin on Sunday
        "monthly": lambda day: (day.bar.day.year, day.bar.day.month),
    }
    for name, key in groupings.items():
        candles = tuple(_candle(list(days)) for _, days in groupby(series.days, key))
        subtitle = words(f"chart.{name}", change=words.percent(series.return_percent))
        if len(candles) <= _MOST_CANDLES:
            break
    title = f"{name_of(series.of, words)}  {words.show(series.days[-1].bar.close)}"
    marks = tuple(restatement.day for restatement in series.restatements)
    labels = words("chart.book_close"), words("chart.volume")
    return Candles(Frame(title, subtitle, footer), candles, marks, *labels)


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
    lines = tuple(
        Line(
            f"{name_of(series.of, words)} {words.percent(series.return_percent)}",
            tuple(
                (d.bar.day, float(d.close / series.days[0].close - 1) * 100) for d in series.days
            ),
        )
        for series in loaded
    )
    since = words("history.since", day=loaded[0].days[0].bar.day)
    return Comparison(Frame(words("chart.comparison"), since, footer), lines)


async def _sectors(context: Public) -> tuple[HeatMap, dict[str, Decimal | None], Stamp]:
    board, words = await known_board(context), context.words
    main = board.quotes.get(INDICES["nepse"].symbol)
    if main is None:
        raise PublicRefusal("no_price", symbol="NEPSE")
    changes = {words(f"sectors.{name}"): change for name, change in board.sector_changes().items()}
    tiles = tuple(
        Share(name, None if change is None else float(change), words.percent(change))
        for name, change in changes.items()
    )
    stamp = board.stamp(main, context.now)
    value, change = words.show(main.bar.close), words.percent(main.bar.change_percent)
    subtitle = f"{words('indices.nepse')} {value} ({change})"
    return (
        HeatMap(Frame(words("chart.sectors"), subtitle, *footer(words, [stamp])), tiles),
        changes,
        stamp,
    )
