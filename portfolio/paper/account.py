"""A practice account. Only orders are stored.

Cash and units are worked out from them and from the declared dividends.
So cash is released by the one change of status that closes an order, and cannot be refunded twice.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from decimal import Decimal
from typing import Literal, TypeAlias

from market import costs
from market.calendar import Calendar
from market.costs import Fill
from market.rules import Rules
from market.values import Instrument, four_places, two_places
from portfolio.positions import Lot, Position

STARTING_CASH = Decimal(1_000_000)

Side: TypeAlias = Literal["buy", "sell"]
Status: TypeAlias = Literal["open", "filled", "cancelled", "expired"]

_ZERO = Decimal(0)
_NO_SHARE = Decimal("Infinity")
"""As the day's units, it leaves a fill no share of the DP charge."""


@dataclass(frozen=True)
class Order:
    """A practice limit order, and its fill if it has one."""

    symbol: str
    instrument: Instrument
    side: Side
    quantity: int
    limit_price: Decimal
    reserved: Decimal
    placed_at: datetime
    session: date
    """The one trading day on which it can fill."""
    status: Status = "open"
    closed_at: datetime | None = None
    fill_price: Decimal | None = None
    fees: Decimal | None = None
    tax: Decimal | None = None
    id: int = 0
    user_id: str = ""

    @property
    def cash_moved(self) -> Decimal:
        """The cash that the order moved into the account, so negative for a purchase."""
        amount = self.quantity * (self.fill_price or _ZERO)
        return (amount if self.side == "sell" else -amount) - (self.fees or 0) - (self.tax or 0)

    @property
    def units_moved(self) -> int:
        """The units that its fill brings in, so negative for a sale."""
        return self.quantity if self.side == "buy" else -self.quantity

    def as_of(self, now: datetime, calendar: Calendar) -> "Order":
        """The order at this time. It expires at the close even if the bot is not running."""
        closes = calendar.closes_at(self.session)
        over = self.status == "open" and now >= closes
        return replace(self, status="expired", closed_at=closes) if over else self

    def would_take(self, price: Decimal) -> bool:
        return price <= self.limit_price if self.side == "buy" else price >= self.limit_price


@dataclass(frozen=True)
class Credit:
    """What one book close gave a practice holding. Its cash and tax move on that day."""

    symbol: str
    book_close: date
    cash: Decimal
    """Before tax."""
    tax: Decimal
    """On the cash, and on the bonus shares at par."""
    bonus_units: int
    par: Decimal
    listed_on: date | None
    """When the bonus shares joined the holding. None while they are still to come."""


def cash_to_reserve(fill: Fill, rules: Rules) -> Decimal:
    """The most that it can cost. A lower price may fall in a slab with a higher commission."""
    bill = costs.bill(fill, rules)
    dearest = costs.bill(replace(fill, quantity=Decimal(1), price=Decimal(1)), rules)
    commission = max(bill.commission, bill.amount * dearest.commission_percent / 100)
    fees = two_places(commission + bill.sebon_fee + bill.dp_charge)
    return bill.amount + fees if fill.side == "buy" else max(fees - bill.amount, _ZERO)


@dataclass(frozen=True)
class Account:
    """A practice account's cash and holdings, worked out from its orders and dividends."""

    orders: Sequence[Order]
    calendar: Calendar
    credits: Sequence[Credit] = ()

    def _with(self, status: Status) -> list[Order]:
        return [order for order in self.orders if order.status == status]

    def _unsettled(self, side: Side, day: date) -> list[Order]:
        return [
            order
            for order in self._with("filled")
            if order.side == side and self.calendar.settlement_day(order.session) > day
        ]

    @property
    def cash(self) -> Decimal:
        """All cash, including what is reserved and what has yet to settle."""
        traded = sum((order.cash_moved for order in self._with("filled")), STARTING_CASH)
        return sum((credit.cash - credit.tax for credit in self.credits), traded)

    @property
    def reserved(self) -> Decimal:
        return sum((order.reserved for order in self._with("open")), _ZERO)

    def unsettled_cash(self, day: date) -> Decimal:
        return sum((max(o.cash_moved, _ZERO) for o in self._unsettled("sell", day)), _ZERO)

    def free_cash(self, day: date) -> Decimal:
        return max(self.cash - self.reserved - self.unsettled_cash(day), _ZERO)

    def free_units(self, symbol: str, day: date) -> int:
        """The units that have settled by the day, and are not already on offer."""
        offered = [order for order in self._with("open") if order.side == "sell"]
        tied = sum(o.quantity for o in offered + self._unsettled("buy", day) if o.symbol == symbol)
        return max(int(self.position(symbol).quantity) - tied, 0)

    def position(self, symbol: str) -> Position:
        position = Position(symbol, "equity", _ZERO)
        fills = [order for order in self._with("filled") if order.symbol == symbol]
        # Within a day, bonus shares come first. Only settled units are sold, so sales are next.
        events: list[tuple[date, int, Order | Credit]] = [
            (credit.listed_on, 0, credit)
            for credit in self.credits
            if credit.symbol == symbol and credit.bonus_units and credit.listed_on
        ]
        events += ((order.session, 1 if order.side == "sell" else 2, order) for order in fills)
        for day, _, event in sorted(events, key=lambda each: each[:2]):
            if isinstance(event, Credit):
                position.par = event.par
                position.add_bonus(Lot(Decimal(event.bonus_units), day))
            elif event.side == "buy":
                units = Decimal(event.quantity)
                position.add([Lot(units, day)], four_places(-event.cash_moved / units) * units)
            elif position.quantity:  # a bonus may be corrected downwards after it was sold
                position.take(min(Decimal(event.quantity), position.quantity))
        return position

    def pending_bonus(self) -> Counter[str]:
        """Each security's bonus shares that are earned and not yet listed."""
        pending = Counter[str]()
        for credit in self.credits:
            if credit.bonus_units and not credit.listed_on:
                pending[credit.symbol] += credit.bonus_units
        return pending

    def holdings(self) -> list[Position]:
        positions = map(self.position, sorted({order.symbol for order in self._with("filled")}))
        return [position for position in positions if position.quantity]

    def filled(self, order: Order, price: Decimal, now: datetime) -> Order:
        """The first fill of a security, side and day pays that day's whole DP charge."""
        same_day = [
            other
            for other in self._with("filled")
            if (other.symbol, other.session) == (order.symbol, order.session)
        ]
        charged = any(other.side == order.side for other in same_day)
        units, rules = Decimal(order.quantity), self.calendar.rules
        share = _NO_SHARE if charged else None
        fill = Fill(order.side, units, price, order.session, order.instrument, share)
        bill, tax = costs.bill(fill, rules), _ZERO
        if order.side == "sell":
            settled = [o for o in self.orders if not (o in same_day and o.side == "buy")]
            position = replace(self, orders=settled).position(order.symbol)
            tax = two_places(position.sale(fill, rules).tax or _ZERO)
        fees = two_places(abs(bill.settled - bill.amount))
        return replace(order, status="filled", closed_at=now, fill_price=price, fees=fees, tax=tax)
