"""Sets a pictured bill's fees and net amount against our own sums."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Literal, TypeAlias

from market import costs
from market.board import Board
from market.costs import Bill, Fill
from market.values import two_places
from portfolio.entries import Entry

Verdict: TypeAlias = Literal[
    "commission", "sebon_fee", "dp_charge", "net_agrees", "net_may_have_tax", "net_differs"
]

_FEES: tuple[Verdict, ...] = ("commission", "sebon_fee", "dp_charge")
_ZERO = Decimal(0)
_A_PAISA = Decimal("0.01")
_ROUNDING = Decimal("0.05")
"""In rupees. A bill rounds each fee, and may do so again on each row."""


def compare_bill(
    trades: Sequence[Entry], printed: Mapping[str, Decimal], board: Board
) -> Iterator[tuple[Verdict, Decimal, Decimal]]:
    """Each verdict with our figure and the bill's: a fee that differs, and then the net amount.

    The gains tax is taken as printed, since it rests on the broker's own record of the WACC.
    """
    bills = list(_bills(trades, board))
    slack = _ROUNDING + 2 * _A_PAISA * (len(trades) - 1)
    for fee in _FEES:
        ours = sum((getattr(bill, fee) for _, bill in bills), _ZERO)
        if fee in printed and abs(printed[fee] - ours) > slack:
            yield fee, two_places(ours), printed[fee]
    if (net := printed.get("net_amount")) is None:
        return
    payable = sum((b.settled if side == "buy" else -b.settled for side, b in bills), _ZERO)
    ours = two_places(abs(payable + printed.get("gains_tax", _ZERO)))
    if abs(net - ours) <= slack:
        yield "net_agrees", ours, net
    elif payable < 0 and net < ours and "gains_tax" not in printed:
        yield "net_may_have_tax", ours, net
    else:
        yield "net_differs", ours, net


def _bills(trades: Sequence[Entry], board: Board) -> Iterator[tuple[str, Bill]]:
    units = defaultdict[object, Decimal](Decimal)
    for trade in trades:
        units[trade.symbol, trade.kind, trade.day] += trade.quantity
    for trade in trades:
        listed, price = board.securities.get(trade.symbol), trade.price or _ZERO
        fill = Fill(
            "buy" if trade.kind == "buy" else "sell",
            trade.quantity,
            price,
            trade.day,
            costs.instrument_at(price, listed.instrument if listed else None),
            units[trade.symbol, trade.kind, trade.day],
        )
        yield fill.side, costs.bill(fill, board.calendar.rules)
