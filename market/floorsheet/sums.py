"""Reduces a day's trades to the sums that are kept. It takes long, so it runs in a child process.

Rows are in the form that the database holds, so that storing them needs no further work.
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from heapq import nlargest
from typing import TypeAlias

from market.datasets.reading import BadShape
from market.floorsheet.values import UNIDENTIFIED, Trade

LARGEST_KEPT = 3
"""Of each day's trades, for each security and for each broker."""

Row: TypeAlias = tuple[str | int, ...]


@dataclass(frozen=True)
class DaySums:
    """All that is kept of one day. Each list has its table's columns, in their order."""

    day: date
    trades: int
    repeated: int
    """Lines that were left out because they repeat a contract."""
    unidentified: int
    """Trades in securities whose symbols are unknown."""
    by_security: list[Row]
    by_broker: list[Row]
    by_security_and_broker: list[Row]
    largest: list[Row]
    digest: str
    """The same for any two copies of a day that have the same sums."""


def sum_day(day: date, lines: Iterable[Trade]) -> DaySums:
    lines = list(lines)
    trades = _distinct(day, lines)
    of_security: defaultdict[str, list[Trade]] = defaultdict(list)
    of_broker: defaultdict[int, list[Trade]] = defaultdict(list)
    for trade in trades:
        of_security[trade.symbol].append(trade)
        for broker in {trade.buyer, trade.seller}:
            of_broker[broker].append(trade)

    key = day.isoformat()
    by_security: list[Row] = [
        (key, symbol, len(its), sum(t.quantity for t in its), sum(map(_stored_amount, its)))
        for symbol, its in sorted(of_security.items())
    ]
    by_both: list[Row] = [
        (key, symbol, *sides)
        for symbol, its in sorted(of_security.items())
        for sides in _sides(its)
    ]
    kept = {
        trade
        for its in (*of_security.values(), *of_broker.values())
        for trade in nlargest(LARGEST_KEPT, its, key=lambda t: (t.amount, -t.contract))
    }
    return DaySums(
        day,
        trades=len(trades),
        repeated=len(lines) - len(trades),
        unidentified=sum(trade.symbol.startswith(UNIDENTIFIED) for trade in trades),
        by_security=by_security,
        by_broker=[(key, *sides) for sides in _sides(trades)],
        by_security_and_broker=by_both,
        largest=sorted(
            (key, t.symbol, t.contract, t.buyer, t.seller, t.quantity, _stored_amount(t))
            for t in kept
        ),
        digest=hashlib.sha256(repr((by_security, by_both)).encode()).hexdigest(),
    )


def _distinct(day: date, lines: list[Trade]) -> list[Trade]:
    """A contract's number begins with its date."""
    if not lines:
        raise BadShape("it has no trades")
    trades: dict[int, Trade] = {}
    prefix = f"{day:%Y%m%d}"
    for trade in lines:
        if not str(trade.contract).startswith(prefix):
            raise BadShape(f"contract {trade.contract} is not of {day}")
        if trades.setdefault(trade.contract, trade) != trade:
            raise BadShape(f"contract {trade.contract} is there twice, with different figures")
    return list(trades.values())


def _sides(trades: Iterable[Trade]) -> list[Row]:
    """Each broker's number, the units and amount that it bought, and those that it sold."""
    sums: defaultdict[int, list[int]] = defaultdict(lambda: [0, 0, 0, 0])
    for trade in trades:
        amount, buyer, seller = _stored_amount(trade), sums[trade.buyer], sums[trade.seller]
        buyer[0] += trade.quantity
        buyer[1] += amount
        seller[2] += trade.quantity
        seller[3] += amount
    return [(broker, *sides) for broker, sides in sorted(sums.items())]


def _stored_amount(trade: Trade) -> int:
    return round(trade.amount.scaleb(4))
