"""The dividends and bonus shares that practice holdings have earned."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import date, timedelta
from decimal import Decimal

from market.calendar import Calendar
from market.companies.announcements import Dividend
from portfolio.entries import Entry
from portfolio.paper.account import Account, Credit, Order
from portfolio.reconciliation.timeline import Timeline
from portfolio.valuing.bonuses import listing_day
from portfolio.valuing.entitlements import earnings_of


def earned_by(
    account: Account, declared: Sequence[Dividend], pars: Mapping[str, Decimal], today: date
) -> list[Credit]:
    """By the same rules as real holdings, newest first."""
    fills: defaultdict[str, list[Order]] = defaultdict(list)
    for order in account.orders:
        if order.status == "filled":
            fills[order.symbol].append(order)
    calendar, earned = account.calendar, list[Credit]()
    for symbol, own in fills.items():
        par = pars.get(symbol) or calendar.rules.par_of(symbol, own[0].instrument)
        earned += _credits(own, [d for d in declared if d.symbol == symbol], par, calendar, today)
    return sorted(earned, key=lambda one: one.book_close, reverse=True)


def _credits(
    fills: Sequence[Order],
    declared: Sequence[Dividend],
    par: Decimal,
    calendar: Calendar,
    today: date,
) -> Iterator[Credit]:
    """One security's, oldest first, since a bonus earns at the book closes that follow it."""
    symbol, bonus_units = fills[0].symbol, 0
    for day in sorted({dividend.book_close for dividend in declared if dividend.book_close}):
        held = bonus_units + sum(order.units_moved for order in fills if order.session < day)
        if held <= 0:
            continue
        paying = [dividend for dividend in declared if dividend.book_close == day]
        holding = Timeline(symbol, [Entry(symbol, "buy", day - timedelta(days=1), Decimal(held))])
        for due in earnings_of(holding, paying, par, calendar, today).expected:
            listed = max(listing_day(max(paying, key=lambda d: d.bonus_percent or 0), day), day)
            bonus_units += due.bonus_units
            listed_on = listed if listed <= today else None
            yield Credit(symbol, day, due.cash, due.tax, due.bonus_units, par, listed_on)
