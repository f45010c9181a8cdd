"""The demo market's made-up financial reports. Each depends only on its symbol and its quarter."""

from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal
from random import Random

from market.companies import reports
from market.sambat import fiscal_year_of, fiscal_year_start, month_ends
from market.values import Profile, Report, two_places

_YEARS = 3
_FILED_AFTER = timedelta(days=25)
_AUDITED_AFTER = timedelta(days=150)


def with_reports(profile: Profile, symbol: str, today: date) -> Profile:
    """Adds reports that end at the profile's own EPS and book value, and the promoters' share."""
    this_year = fiscal_year_of(today)
    periods = [
        (year, quarter)
        for year in range(this_year - _YEARS, this_year + 1)
        for quarter in range(1, reports.ANNUAL + 1)
        if _filed_on(year, quarter) <= today
    ]
    filed = tuple(
        _report(profile, symbol, *period, age=len(periods) - number)
        for number, period in enumerate(periods, start=1)
    )
    promoters = Decimal(Random(f"{symbol} promoters").choice((51, 60, 70)))
    latest = reports.name_of(filed[-1])
    return replace(profile, reports=filed, report=latest, promoter_percent=promoters)


def _filed_on(year: int, quarter: int) -> date:
    if quarter == reports.ANNUAL:
        return fiscal_year_start(year + 1) + _AUDITED_AFTER
    later_years, month = divmod(3 * quarter + 2, 12)  # the first quarter ends with the sixth month
    return month_ends(year + later_years, month + 1)[1] + _FILED_AFTER


def _report(profile: Profile, symbol: str, year: int, quarter: int, age: int) -> Report:
    """`age` counts the reports that came after it."""
    swing = Random(f"{symbol} {year} {quarter}").randrange(-8, 9) if age else 0
    eps = two_places((profile.eps or Decimal(0)) * (100 - 2 * age + swing) / 100)
    book_value = two_places((profile.book_value or Decimal(0)) * (100 - age) / 100)
    profit = eps * (profile.listed_shares or 0) * min(quarter, 4) / 4
    capital, filed_on = profile.paid_up_capital, _filed_on(year, quarter)
    return Report(year, quarter, eps, book_value, profit, capital, filed_on, "demo")
