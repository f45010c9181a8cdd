"""Whatever is ordered, filled, cancelled or left to expire, cash and units balance."""

from collections import Counter
from dataclasses import replace
from datetime import date
from decimal import Decimal
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from market.calendar import Calendar
from market.costs import Fill
from market.rules import load_rules
from portfolio.paper.account import STARTING_CASH, Account, Order, cash_to_reserve

CALENDAR = Calendar(load_rules(Path("nowhere")), {date(2026, 8, 28): "A holiday"})
PRICES = st.integers(1, 20_000).map(lambda tenths: Decimal(tenths) / 10)
WISHES = st.tuples(
    st.sampled_from(["buy", "sell"]),
    st.sampled_from(["A", "B"]),
    st.integers(10, 900),
    PRICES,
    st.one_of(st.sampled_from(["cancelled", "expired"]), PRICES, PRICES),
)


def place(account, day, side, symbol, quantity, limit):
    if side == "sell" and (quantity := min(quantity, account.free_units(symbol, day))) < 10:
        return None
    reserved = cash_to_reserve(Fill(side, Decimal(quantity), limit, day, "equity"), CALENDAR.rules)
    if reserved > account.free_cash(day):
        return None
    details = (symbol, "equity", side, quantity, limit, reserved, CALENDAR.opens_at(day), day)
    return Order(*details, id=len(account.orders))


@given(st.lists(st.lists(WISHES, max_size=6), min_size=4, max_size=10))
def test_cash_and_units_balance(days):
    orders, day, cash, units = [], date(2026, 8, 21), STARTING_CASH, Counter()
    account = Account(orders, CALENDAR)
    for wishes in days:
        day, fates = CALENDAR.next_trading_day(day), {}
        for *wish, fate in wishes:
            if order := place(account, day, *wish):
                orders.append(order)
                fates[order] = fate
        for order, fate in fates.items():
            if isinstance(fate, str):
                orders[order.id] = replace(order, status=fate)
                continue
            price = (min if order.side == "buy" else max)(fate, order.limit_price)
            done = orders[order.id] = account.filled(order, price, CALENDAR.closes_at(day))
            bought = order.quantity if order.side == "buy" else -order.quantity
            paid = bought * price + done.fees + done.tax
            cash, units[order.symbol] = cash - paid, units[order.symbol] + bought

            assert paid <= order.reserved
            assert done.fees >= 10
            assert done.tax >= 0
            assert account.cash - account.reserved - account.unsettled_cash(day) >= 0

        assert (account.cash, account.reserved) == (cash, 0)
        assert min(units.values(), default=0) >= 0
        assert {held.symbol: held.quantity for held in account.holdings()} == +units
