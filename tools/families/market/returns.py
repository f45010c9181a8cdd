"""How a security or an index has done over a period."""

import datetime as dt
from collections.abc import Iterator
from decimal import Decimal
from typing import Annotated

from pydantic import BaseModel, Field

from market import facts
from market.prices.indicators import max_drawdown, moving_average, relative_strength
from market.prices.restatements import unexplained_falls
from market.prices.series import Series
from market.sambat import month_ends
from market.symbols.indices import Index
from market.values import percent_change, two_places
from messaging.replies import Button, Card
from messaging.words import Words
from tools import chart_indicators, pictures
from tools.arguments import Amount, Day
from tools.buttons import command_button
from tools.chart_indicators import IndicatorNames, IndicatorValue
from tools.context import Public
from tools.dated import Dated, footer
from tools.definition import Risk, tool
from tools.periods import Others, Period, Span, Subject, load_all, name_of, stamp_of
from tools.pictures import Picture
from tools.results import PublicRefusal

_CHART_PERIODS = ("1m", "6m", "1y", "5y")


class Rival(BaseModel):
    """The return of a security or an index that the main one is compared with."""

    symbol: str
    start_date: dt.date
    end_date: dt.date
    return_percent: Annotated[Decimal | None, facts.percent("return", "signed")]
    change: Annotated[Decimal | None, facts.money("return", "signed")] = None
    end_close: Annotated[Decimal | None, facts.money("price")] = None
    invested_now_worth: Annotated[Decimal | None, facts.money("value")] = None
    restated_on: list[dt.date] = Field([])


class PriceHistory(Dated):
    """How a security or an index did over a period."""

    symbol: str
    start_date: dt.date
    start_close: Annotated[Decimal, facts.money("start_price")]
    end_close: Annotated[Decimal, facts.money("price")]
    """These two are as printed on the day. All that follows is adjusted."""
    adjusted_start_close: Annotated[Decimal, facts.money("start_price")]
    return_percent: Annotated[Decimal | None, facts.percent("return", "signed")]
    highest_close: Annotated[Decimal, facts.money("high")]
    lowest_close: Annotated[Decimal, facts.money("low")]
    max_drawdown_percent: Annotated[Decimal, facts.percent("drawdown", "down")]
    average_20: Annotated[Decimal | None, facts.money("moving_average", period="20")]
    average_50: Annotated[Decimal | None, facts.money("moving_average", period="50")]
    average_200: Annotated[Decimal | None, facts.money("moving_average", period="200")]
    rsi_14: Annotated[Decimal | None, facts.number("rsi")]
    restated_on: list[dt.date]
    warnings: list[str]
    compared: list[Rival]
    chart: Picture | None
    change: Annotated[Decimal | None, facts.money("return", "signed")] = None
    """In rupees or index points, over the same days as the return."""
    highest_close_date: Annotated[dt.date | None, facts.day("high")] = None
    lowest_close_date: Annotated[dt.date | None, facts.day("low")] = None
    below_highest_close_percent: Annotated[Decimal | None, facts.percent("distance")] = None
    above_lowest_close_percent: Annotated[Decimal | None, facts.percent("distance")] = None
    invested_now_worth: Annotated[Decimal | None, facts.money("value")] = None
    """What the sum given as `invested` came to by the end, before fees and cash dividends."""
    book_closes: Annotated[list[dt.date], facts.day("book_close")] = Field([])
    """All in the period, whether or not they restated the price."""
    indicators: list[IndicatorValue] = Field([])
    macd_histogram: Annotated[Decimal | None, facts.Measure("macd_histogram", None)] = Field(
        None, exclude_if=lambda value: value is None
    )
    """Above 0 when the MACD is above its signal line."""
    indicator_names: str = Field("", exclude=True)
    """As a command gives them."""
    late_starts: list[str] = Field([], exclude=True)
    """Those of the warnings that say that prices begin later than was asked for."""
    subjects: str = Field("", exclude=True)
    """The securities and indices, as a command names them."""
    period: str = Field("", exclude=True)
    """As a command gives it."""

    def labels(self, words: Words) -> tuple[str, ...]:
        if self.chart:  # its caption says all this
            return ()
        return (*self.late_starts, *[words("history.no_dividends")] * self._is_a_period)

    @property
    def _is_a_period(self) -> bool:
        return self.start_date != self.stamp.day

    def card(self, words: Words) -> Card:
        if self.chart:
            return self.chart.card(
                words, self.stamp, [*self._indicators(words), *self._notes(words)]
            )
        change = words.percent(self.return_percent)
        if not self._is_a_period:
            lines = [words("history.one_day", close=self.end_close, change=change)]
        elif self.compared:
            lines = [words("history.since", day=self.start_date), f"{self.symbol}: {change}"]
        else:
            start, end = words.show(self.adjusted_start_close), words.show(self.end_close)
            lines = [
                words("history.since", day=self.start_date),
                f"{start} → {end} ({change})",
                words("history.range", low=self.lowest_close, high=self.highest_close),
                words("history.drawdown", percent=self.max_drawdown_percent),
                words("history.averages", short=self.average_50, long=self.average_200),
                words("history.rsi", rsi=self.rsi_14),
            ]
        for rival in self.compared:
            line = f"{rival.symbol}: {words.percent(rival.return_percent)}"
            if abs(rival.start_date - self.start_date) + abs(
                rival.end_date - self.stamp.day
            ) > dt.timedelta(7):
                line += f" ({rival.start_date} → {rival.end_date})"
            lines.append(line)
        return Card(
            title=" · ".join([self.symbol, *(rival.symbol for rival in self.compared)]),
            lines=(*lines, *self._indicators(words), *self._notes(words)),
            footer=footer(words, self.stamps()),
        )

    def next_buttons(self, words: Words) -> tuple[Button, ...]:
        if self.chart:
            periods = tuple(
                Button.running(words(f"chart_periods.{period}"), self._chart_line(period))
                for period in _CHART_PERIODS
                if period != self.period
            )
            if self.compared or self.indicators:
                return periods
            usual = f"{self._chart_line(self.period)} ma rsi macd"
            return (*periods, Button.running(words("indicators.button"), usual))
        chart = command_button(words, "chart", f"{self.subjects} {self.period}")
        return (*[chart] * self._is_a_period, command_button(words, "sources"))

    def _chart_line(self, period: str) -> str:
        return f"chart {self.subjects} {period} {self.indicator_names}".strip()

    def _indicators(self, words: Words) -> Iterator[str]:
        for one in self.indicators:
            key = "indicators.too_few" if one.value is None else "indicators.value"
            yield words(key, line=one.line, value=one.value)
        if self.indicators:
            yield words("indicators.daily")

    def _notes(self, words: Words) -> list[str]:
        if not self._is_a_period:
            return self.warnings
        notes = []
        everyone: list[PriceHistory | Rival] = [self, *self.compared]
        counts = [f"{one.symbol} {len(one.restated_on)}" for one in everyone if one.restated_on]
        if counts and self.compared:
            notes.append(words("history.each_adjusted", counts=counts))
        elif counts:
            notes.append(words("history.adjusted", count=len(self.restated_on)))
        return [*notes, words("history.no_dividends"), *self.warnings]


@tool(Risk.LOW)
async def get_price_history(
    context: Public,
    symbol: Subject,
    start: Day | None = None,
    end: Day | None = None,
    period: Period = "1y",
    compare_with: Others | None = None,
    chart: bool = False,
    bikram_sambat_month: Annotated[
        str,
        Field(
            pattern=r"^[0-9]{4}-[0-9]{1,2}$",
            description="Instead of start and end: a whole month, such as 2083-04 for Shrawan",
        ),
    ]
    | None = None,
    invested: Annotated[
        Amount | None,
        Field(description="Rupees put in at the start, to get their worth at the end"),
    ] = None,
    indicators: IndicatorNames | None = None,
) -> PriceHistory:
    """Return, range, drawdown, moving averages and RSI of a security or index over a period.

    Use it for past performance, for comparisons, and for the price on a past date (give that date
    as both start and end). With `chart` the user is also sent a picture, which you cannot see. Do
    not use it for the latest price. It needs a symbol; `period` counts back from the end and
    applies only when there is no start. Figures are adjusted for bonus shares, rights and large
    cash dividends, except start_close and end_close, which are as printed. The return leaves out
    ordinary cash dividends. `indicators` gives their last values, and draws them on the chart.
    """
    if bikram_sambat_month:
        if start or end:
            raise PublicRefusal("bad_arguments", problem="give a month, or start and end, not both")
        try:
            start, end = month_ends(*map(int, bikram_sambat_month.split("-")))
        except ValueError as error:
            raise PublicRefusal("bad_date", typed=bikram_sambat_month) from error
    if indicators and compare_with:
        raise PublicRefusal("indicators_for_one")
    span, words = Span(start, end, period), context.words
    main, *rivals = await load_all(context, [symbol, *(compare_with or ())], span)
    stamp = stamp_of(context, main, span)
    lines = await chart_indicators.work_out(context, main, indicators) if indicators else None
    closes = [day.close for day in main.days]
    with_earlier = [day.close for day in (*main.earlier, *main.days)]
    late_starts = _late_starts(context, span, main, rivals)
    doubts = [doubt for series in (main, *rivals) for doubt in _doubts(context, series)]
    return PriceHistory(
        symbol=name_of(main.of, words),
        start_date=main.days[0].bar.day,
        start_close=main.days[0].bar.close,
        end_close=main.days[-1].bar.close,
        adjusted_start_close=two_places(closes[0]),
        return_percent=main.return_percent,
        highest_close=two_places(max(closes)),
        lowest_close=two_places(min(closes)),
        max_drawdown_percent=max_drawdown(closes),
        average_20=moving_average(with_earlier, 20),
        average_50=moving_average(with_earlier, 50),
        average_200=moving_average(with_earlier, 200),
        rsi_14=relative_strength(with_earlier),
        restated_on=[restatement.day for restatement in main.restatements],
        warnings=[*late_starts, *doubts],
        late_starts=late_starts,
        compared=[
            Rival(
                symbol=name_of(rival.of, words),
                start_date=rival.days[0].bar.day,
                end_date=rival.days[-1].bar.day,
                return_percent=rival.return_percent,
                change=rival.change,
                end_close=rival.days[-1].bar.close,
                invested_now_worth=_worth(invested, rival),
                restated_on=[restatement.day for restatement in rival.restatements],
            )
            for rival in rivals
        ],
        chart=await pictures.of_series(words, [main, *rivals], stamp, lines) if chart else None,
        change=main.change,
        highest_close_date=main.days[closes.index(max(closes))].bar.day,
        lowest_close_date=main.days[closes.index(min(closes))].bar.day,
        below_highest_close_percent=-percent_change(max(closes), closes[-1]),
        above_lowest_close_percent=percent_change(min(closes), closes[-1]),
        invested_now_worth=_worth(invested, main),
        book_closes=main.book_closes,
        indicators=list(lines.latest()) if lines else [],
        macd_histogram=lines.macd_histogram if lines else None,
        indicator_names=" ".join(indicators or ()),
        stamp=stamp,
        subjects=",".join(_typed_name(series) for series in (main, *rivals)),
        period=f"{main.days[0].bar.day} {main.days[-1].bar.day}" if start or end else period,
    )


def _typed_name(series: Series) -> str:
    return series.of.name if isinstance(series.of, Index) else series.of.symbol


def _worth(invested: Decimal | None, series: Series) -> Decimal | None:
    if invested is None or series.ends is None:
        return None
    first, last = series.ends
    return two_places(invested * last / first)


def _late_starts(context: Public, span: Span, main: Series, rivals: list[Series]) -> list[str]:
    """Warns of each series that begins late. A rival is late if it begins after the main one."""
    words, calendar = context.words, context.exchange.last_known.calendar
    asked = [(main, span.first_day(main.days[-1].bar.day))]
    asked += [(rival, main.days[0].bar.day) for rival in rivals]
    return [
        words("history.begins_late", symbol=name_of(one.of, words), day=one.days[0].bar.day)
        for one, start in asked
        if calendar.previous_trading_day(one.days[0].bar.day) >= start
    ]


def _doubts(context: Public, series: Series) -> Iterator[str]:
    words, calendar = context.words, context.exchange.last_known.calendar
    symbol, gaps = name_of(series.of, words), series.gaps
    if gaps:
        last = gaps[-1]
        yield words(
            "market.gap", symbol=symbol, count=len(gaps), before=last.before, after=last.after
        )
    days = [*series.earlier[-1:] * (len(series.days) == 1), *series.days]
    # A fall across a gap took several days, so it need not have passed the daily limit.
    after_gaps = {gap.after for gap in gaps}
    if falls := [day for day in unexplained_falls(days, calendar) if day not in after_gaps]:
        yield words("history.unexplained", symbol=symbol, count=len(falls), day=falls[-1])
