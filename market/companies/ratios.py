"""The ratios that follow from a company's reports, its dividends and its price."""

from collections.abc import Iterable, Sequence
from datetime import date
from decimal import Decimal

from market.companies.announcements import Dividend
from market.companies.reports import ANNUAL, period_of
from market.sambat import fiscal_year_of
from market.values import Report, percent_change, two_places

_MOST_APART = Decimal("1.5")
"""Bonus shares and mergers during a year can put EPS this far from profit over shares."""


def multiple(price: Decimal | None, per_share: Decimal | None) -> Decimal | None:
    """P/E or P/B. Neither means anything for a loss or a negative net worth."""
    return two_places(price / per_share) if price and per_share and per_share > 0 else None


def return_on_equity(report: Report) -> Decimal | None:
    """Annualised EPS on the closing book value, in percent. Reports give no average equity."""
    if report.eps is None or report.book_value is None or report.book_value <= 0:
        return None
    return two_places(100 * report.eps / report.book_value)


def of_the_same_months(reports: Iterable[Report], year: int, quarter: int) -> Report | None:
    """The report of that period. For a whole year, the other kind stands in if it is missing."""
    by_period = {period_of(report): report for report in reports}
    stand_in = {4: ANNUAL, ANNUAL: 4}.get(quarter, quarter)
    return by_period.get((year, quarter)) or by_period.get((year, stand_in))


def profit_growth(report: Report, earlier: Report | None) -> Decimal | None:
    """In percent. Growth from a loss has no percentage."""
    if report.profit is None or earlier is None or earlier.profit is None or earlier.profit <= 0:
        return None
    return percent_change(earlier.profit, report.profit)


def profit_of_the_quarter(report: Report, reports: Iterable[Report]) -> Decimal | None:
    """Of its three months alone. None for an annual report, or without the quarter before."""
    if report.profit is None or report.quarter == ANNUAL:
        return None
    if report.quarter == 1:
        return report.profit
    before = of_the_same_months(reports, report.year, report.quarter - 1)
    return None if before is None or before.profit is None else report.profit - before.profit


def conflicting_eps(report: Report, par: Decimal) -> Decimal | None:
    """The EPS that the report's profit and capital give, if that is far from the EPS it states.

    Companies type these figures in by hand, at times in thousands or without annualising.
    """
    if report.eps is None or report.profit is None or not report.paid_up_capital:
        return None
    implied = report.profit * 4 / min(report.quarter, 4) * par / report.paid_up_capital
    agrees = 1 / _MOST_APART <= implied / report.eps <= _MOST_APART
    return None if agrees or abs(implied - report.eps) < 1 else two_places(implied)


def cash_yield(
    dividends: Sequence[Dividend], par: Decimal, price: Decimal, today: date
) -> Decimal | None:
    """Of one company's dividends, newest first. None if none is for the last two fiscal years."""
    if not dividends or dividends[0].fiscal_year < str(fiscal_year_of(today) - 2):
        return None
    paid = (d.cash_per_unit(par) for d in dividends if d.fiscal_year == dividends[0].fiscal_year)
    known = [cash for cash in paid if cash is not None]
    return two_places(100 * sum(known) / price) if known else None
