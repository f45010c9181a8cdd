"""Decides whether an alert tripped on a real price move, or only because of a book close."""

from dataclasses import dataclass, replace
from datetime import timedelta
from math import prod

from market.prices.baselines import Baseline
from market.prices.gaps import Gap
from market.prices.series import Series
from market.rules import Rules
from market.values import Instrument, Quote, percent_change, two_places
from portfolio.alerts.conditions import LEVELS, Alert, readings_of

YEAR = timedelta(weeks=52)


@dataclass(frozen=True)
class Ruling:
    """Whether a tripped alert fires, and the alert as it should now be stored."""

    alert: Alert
    """As it now stands."""
    fires: bool = False
    restated_from: Alert | None = None
    """Set if its price was lowered to follow a book close."""
    gaps: tuple[Gap, ...] = ()
    """Missing days that may hide a book close, which would make its notice misleading."""


def judge(
    alert: Alert,
    quote: Quote,
    series: Series,
    instrument: Instrument | None,
    rules: Rules,
    baseline: Baseline | None = None,
) -> Ruling:
    """The series ends with the quote, and goes back a year, or to `priced_on` if earlier."""
    readings = readings_of(comparable(quote, series), instrument, rules, baseline)
    before, gaps = None, _gaps_that_matter(alert, quote, series)
    factors = [r.factor for r in series.restatements if r.day > alert.priced_on]
    if alert.kind in LEVELS and alert.value and factors:
        value = two_places(prod(factors, start=alert.value))
        before, alert = alert, alert.restated(value, quote.bar.day)
    if alert.peak and factors:
        peak = max(two_places(prod(factors, start=alert.peak)), quote.bar.close)
        before, alert = alert, alert.trailing_from(peak, quote.bar.day)
    if not alert.is_reached(readings):
        return Ruling(alert, False, before, gaps)
    if alert.state == "waiting":
        return Ruling(alert.armed(), False, before, gaps)
    fires = alert.kind != "year_low" or _is_lowest(quote, series)
    return Ruling(alert.fired() if fires else alert, fires, before, gaps)


def _gaps_that_matter(alert: Alert, quote: Quote, series: Series) -> tuple[Gap, ...]:
    """The gaps in the prices that could hide a book close from this alert.

    Those since its level was chosen count, or those of the last year for a 52-week low.
    """
    if alert.kind not in (*LEVELS, "trailing", "year_low"):
        return ()
    since = quote.bar.day - YEAR if alert.kind == "year_low" else alert.priced_on
    return tuple(gap for gap in series.gaps if gap.after > since)


def comparable(quote: Quote, series: Series) -> Quote:
    """The quote, with its change measured from the restated close on the day of a book close.

    A source may still measure it from the old price.
    """
    bar = quote.bar
    if len(series.days) < 2 or all(r.day != bar.day for r in series.restatements):
        return quote
    previous = two_places(series.days[-2].close)
    change = percent_change(previous, bar.close)
    return replace(quote, bar=bar._replace(previous_close=previous, change_percent=change))


def _is_lowest(quote: Quote, series: Series) -> bool:
    """NEPSE's 52-week low is as printed, so a restated price can fall under it with no loss."""
    bar = quote.bar
    year = [day for day in series.days[:-1] if bar.day - day.bar.day < YEAR]
    return all(day.factor == 1 for day in year) or all(
        (bar.low or bar.close) <= (day.bar.low or day.bar.close) * day.factor for day in year
    )
