"""The dividends and bonus shares that practice holdings have earned."""

from collections.abc import Mapping, Sequence
from datetime import date
from decimal import Decimal

from market.companies.announcements import Dividend
from portfolio.entries import Entry
from portfolio.paper.account import Account
from portfolio.reconciliation.timeline import Timeline
from portfolio.valuing.entitlements import Entitlement, earnings_of


def earned_by(
    account: Account, declared: Sequence[Dividend], pars: Mapping[str, Decimal], today: date
) -> list[Entitlement]:
    """By the same rules as real holdings, newest first."""
    fills = [order for order in account.orders if order.status == "filled"]
    calendar, earned = account.calendar, []
    for symbol, instrument in {order.symbol: order.instrument for order in fills}.items():
        trades = [
            Entry(symbol, order.side, order.session, Decimal(order.quantity))
            for order in fills
            if order.symbol == symbol
        ]
        par = pars.get(symbol) or calendar.rules.par_of(symbol, instrument)
        own = (dividend for dividend in declared if dividend.symbol == symbol)
        earned += earnings_of(Timeline(symbol, trades), own, par, calendar, today).expected
    return sorted(earned, key=lambda one: one.book_close, reverse=True)
